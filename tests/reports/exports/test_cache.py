import diskcache

from reports.exports import export, forget
from reports.markdown import read_markdown
from tests.support.sharing import cached_exports


def test_files_that_another_release_cached_do_not_outlive_a_deletion(home):
    with diskcache.Cache(home / "cache/exports") as cache:
        cache.set("key", b"a private report", tag="as that release tagged it")
    forget(read_markdown("Deleted"))
    assert cached_exports(home) == 0
    export(read_markdown("Kept"), "html")
    forget(read_markdown("Deleted"))
    assert cached_exports(home) == 1
