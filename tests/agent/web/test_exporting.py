import json

import pytest

from agent import runs
from reports.exports import FORMATS
from reports.sharing.downloads import attachment
from tests.support.exports import text_of
from tests.support.sharing import cached_exports, finished, visitor

pytestmark = pytest.mark.django_db(transaction=True)


def export(run, format):
    return visitor("owner").post(f"/runs/{run.id}/export/{format}/")


@pytest.mark.needs("chromium", "pdflatex", "pdftotext")
@pytest.mark.parametrize("format", FORMATS)
def test_each_format_downloads_with_its_author_and_firm(format, monkeypatch):
    monkeypatch.setenv("VQUANT_FIRM", "Ostra Partners")
    response = export(finished(), format)
    assert response["Content-Disposition"] == f'attachment; filename="nvidia-and-halvern{FORMATS[format].suffix}"'
    text = text_of(response.content, format)
    assert [words for words in ("NVIDIA and Halvern", "Ada Analyst", "Ostra Partners") if words not in text] == []


def test_an_unknown_format_is_not_found():
    assert export(finished(), "rtf").status_code == 404


def test_many_warnings_still_fit_through_a_proxy():
    header = attachment(b"", FORMATS["pdf"], "T", ["字 and\nmore " * 20] * 100)["Export-Warnings"]
    assert len(header) < 2_500
    *shown, rest = json.loads(header)
    assert rest == f"And {100 - len(shown)} more."


def test_deleting_a_session_drops_its_cached_exports(home):
    kept, deleted = finished("# Kept"), finished()
    export(kept, "html"), export(deleted, "html")
    assert cached_exports(home) == 2
    runs.delete_session(deleted.session)
    assert cached_exports(home) == 1
