"""A portfolio that moves to PostgreSQL in a backup, and is then imported into from several tabs at once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.portfolios import FIRST_HALF, HEADER, TRANSACTIONS
from tests.support.processes import vquant
from tests.support.site import Site
from tests.support.visitor import Visitor


@pytest.mark.timeout(600)
def test_a_restored_portfolio_takes_one_file_from_four_tabs_once(home, tmp_path, postgres):
    with Site(home) as site:
        visitor = Visitor(site).create_admin()
        preview = visitor.post("/portfolios/", typed=HEADER + FIRST_HALF).headers["location"]
        address = visitor.post(preview, name="Retirement").headers["location"]
        before = visitor.http.get(f"{address}download.csv").text
    database = {"DATABASE_URL": postgres.new_database()}
    vquant("backup", tmp_path / "backup.zip")
    vquant("restore", tmp_path / "backup.zip", **database)
    with Site(home, **database) as site, ThreadPoolExecutor(4) as tabs:
        visitor = Visitor(site, cookies=dict(visitor.http.cookies))
        assert (visitor.http.get(f"{address}download.csv").text, before.count("\n")) == (before, 4)
        previews = [visitor.post(f"{address}imports/", typed=TRANSACTIONS).headers["location"] for _ in range(4)]
        assert [reply.status_code for reply in tabs.map(visitor.post, previews)] == [302] * 4
        assert visitor.http.get(f"{address}download.csv").text.count("\n") == 6
