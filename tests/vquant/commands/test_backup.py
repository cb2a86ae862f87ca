import asyncio
import json
import sqlite3
import zipfile

import pytest

from tests.support.messages import MessagesServer, say, use
from tests.support.processes import python
from tests.support.services import query
from tests.support.site import Site
from tests.support.visitor import Visitor

pytestmark = pytest.mark.timeout(600)
PRICES = b"date,close\n2024-01-02,10.5\n2024-01-03,11.25\n"


def vquant(home, *arguments, **environment):
    return python("-m", "vquant", *arguments, check=False, VQUANT_HOME=str(home), **environment)


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, target, changes):
    with zipfile.ZipFile(target, "w") as archive:
        for name, data in (contents(path) | changes).items():
            archive.writestr(name, data)
    return target


@pytest.fixture(scope="module")
def model():
    def script(request):
        if len(request["messages"]) == 1:
            return say(use("read_file", name="prices.csv"), use("simulate_paths", symbol="NVDA"))
        return say("Naïve \0 📈 paths:\n\n![Paths](figure:E2.1)")

    with MessagesServer(script) as server:
        yield {"ANTHROPIC_BASE_URL": server.url, "ANTHROPIC_API_KEY": "key", "VQUANT_PROVIDERS": "sample"}


@pytest.fixture(scope="module")
def laptop(tmp_path_factory, model):
    """A backup taken while the site runs, with the visitor's cookies, their session's path and its figure."""
    home = tmp_path_factory.mktemp("laptop")
    with Site(home, **model) as site:
        visitor = Visitor(site).create_admin()
        session, run_id = visitor.ask("Simulate it", {"files": ("prices.csv", PRICES)})
        asyncio.run(visitor.watch(run_id))
        figure = visitor.http.get(f"{session}evidence/E2/figures/1").content
        assert figure.startswith(b"\x89PNG")
        assert vquant(home, "backup", home / "backup.zip").stderr == ""
    return home / "backup.zip", dict(visitor.http.cookies), session, figure


def test_a_laptop_moves_to_postgresql_and_s3_and_back_with_nothing_changed(laptop, model, postgres, s3, home, tmp_path):
    backup, cookies, session, figure = laptop
    team = {"DATABASE_URL": postgres.new_database(), **s3.new_bucket()}
    assert vquant(home, "restore", backup, **team).stderr == ""
    assert vquant(home, "backup", tmp_path / "team.zip", **team).stderr == ""
    assert vquant(tmp_path, "restore", tmp_path / "team.zip").stderr == ""
    assert vquant(tmp_path, "backup", tmp_path / "again.zip").stderr == ""
    assert contents(backup) == contents(tmp_path / "again.zip")
    with sqlite3.connect(backup.parent / "vquant.sqlite3") as database:
        [(spent,)] = database.execute("SELECT sum(cost_usd) FROM agent_ledgerentry")
    assert float(query(team["DATABASE_URL"], "SELECT sum(cost_usd) FROM agent_ledgerentry")[0][0]) == pytest.approx(
        spent
    )

    with Site(home, **model, **team) as site:
        visitor = Visitor(site, cookies=cookies)
        assert "Naïve" in visitor.http.get(session).text
        assert visitor.http.get(f"{session}evidence/E2/figures/1").content == figure
        later, run_id = visitor.ask("Again", {"files": ("prices.csv", PRICES)})
        assert 'data-status="done"' in asyncio.run(visitor.watch(run_id)).frames[-1]
        assert query(team["DATABASE_URL"], "SELECT count(*) FROM agent_toolcall WHERE NOT failed") == [(4,)]
        bucket = team["VQUANT_STORAGE"].split("/")[2]
        assert s3.client().list_objects_v2(Bucket=bucket, Prefix=f"vquant{later}")["KeyCount"] >= 2
        for path in (session, later):
            visitor.post(f"{path}delete/")
        assert s3.client().list_objects_v2(Bucket=bucket)["KeyCount"] == 0


def test_a_backup_is_for_its_owners_eyes_only(laptop):
    assert laptop[0].stat().st_mode & 0o077 == 0


def test_a_restore_never_overwrites_data(laptop):
    refused = vquant(laptop[0].parent, "restore", laptop[0])
    assert refused.returncode == 1 and "already holds data" in refused.stderr


def test_a_damaged_or_newer_backup_restores_nothing(laptop, home, tmp_path):
    backup = laptop[0]
    manifest = json.loads(contents(backup)["manifest.json"])
    newer = json.dumps(manifest | {"migrations": [["agent", "9999_future"]]})
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:2_000])
    for path, cause in (
        (tmp_path / "cut.zip", "is damaged"),
        (rewritten(backup, tmp_path / "newer.zip", {"manifest.json": newer}), "newer VQuant"),
        (rewritten(backup, tmp_path / "short.zip", {"tables/agent_event.jsonl": b""}), "agent_event has 0 rows"),
    ):
        refused = vquant(home, "restore", path)
        assert refused.returncode == 1 and cause in refused.stderr
    with sqlite3.connect(home / "vquant.sqlite3") as database:
        assert database.execute("SELECT name FROM sqlite_master WHERE name LIKE 'a%'").fetchall() == []


def test_a_backup_of_an_earlier_schema_is_migrated_after_it_is_restored(home, tmp_path):
    code = (
        "from vquant.startup import *; setup_django(); call_command('migrate', 'auth', '0001');"
        "connection.cursor().execute(\"INSERT INTO auth_group (name) VALUES ('analysts')\")"
    )
    python("-c", code)
    assert vquant(home, "backup", tmp_path / "old.zip").stderr == ""
    assert vquant(tmp_path, "restore", tmp_path / "old.zip").stderr == ""
    with sqlite3.connect(tmp_path / "vquant.sqlite3") as database:
        assert database.execute("SELECT name, (SELECT count(*) FROM agent_run) FROM auth_group").fetchall() == [
            ("analysts", 0)
        ]
