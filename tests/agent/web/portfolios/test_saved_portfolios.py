"""A saved portfolio on its pages, in tools, in a shared report and in the account's download."""

import csv
import io
import json
import zipfile
from datetime import date, timedelta
from uuid import uuid4

import pytest

from agent import publishing, runs
from agent.analyst.understanding.portfolios import portfolios_in
from agent.bundles.replay import replay
from agent.bundles.unpacking import open_bundle
from agent.evidence.result import ToolError
from agent.loop.portfolios import SavedPortfolios
from agent.monitoring.portfolios import changes
from agent.tools.toolbox import new_context
from agent.web.portfolios.forms import TransactionForm
from tests.support.accounts import browser_of, member
from tests.support.portfolios import HEADER, TRANSACTIONS, contents, keep
from tests.support.runs import answer
from tests.support.site import wait_until
from tests.support.yahoo import serve_chart

pytestmark = pytest.mark.django_db(transaction=True)
NAME = "Jones family, 2040"
TODAY = date.today()
THEN = TODAY - timedelta(60)


@pytest.fixture
def owner():
    return member("owner")


def tools_of(user):
    return new_context(portfolios=SavedPortfolios(user.id))


def panel(portfolio, name, query=""):
    """Its CSV, by each line's first cell."""
    client, address = browser_of(portfolio.owner), f"{portfolio.get_absolute_url()}panels/{name}.csv{query}"
    wait_until(lambda: "still being worked out" not in client.get(address).text, 120)
    reply = client.get(address)
    assert reply.status_code == 200, reply.text
    return {line[0]: line[1:] for line in csv.reader(io.StringIO(reply.content.decode("utf-8-sig"))) if line}


def serve(mirror, symbol, then, now, **details):
    serve_chart(mirror, symbol, {str(THEN): then, str(TODAY - timedelta(1)): now}, **details)


def test_positions_are_valued_at_the_latest_prices_through_splits_and_currencies(owner, mirror):
    day = str(THEN + timedelta(30))
    serve(mirror, "ACME", 25, 30, splits={day: (4, 1)}, dividends={day: 0.6})
    serve(mirror, "SHEL.L", 2000, 2500, currency="GBp")
    serve(mirror, "TSCO", 250, 260)
    serve(mirror, "GBPUSD=X", 1.2, 1.25)
    serve(mirror, "USDGBP=X", 1 / 1.2, 0.8, currency="GBP")
    lines = ["ACME,10,1000,800,USD", "SHEL.L,100,2000,1500,GBP", "TSCO,100,300,300,GBP", "Cash,,40,,GBP"]
    text = "Symbol,Quantity,Market value,Cost basis,Currency,As of\n" + "".join(f"{each},{THEN}\n" for each in lines)
    portfolio = keep(owner, text, currency="USD")
    read = tools_of(owner).run("read_file", {"name": "retirement"})
    held = {row["key"]: (row["quantity"], row["market_value"], row["unrealised_gain"]) for row in read.result.rows}
    assert held == {"ACME": (40, 1200, 400), "SHEL.L": (100, 2500, 1000), "TSCO": (100, 300, 0)}
    assert read.result.values["net_asset_value"] == pytest.approx(1200 + 1.25 * (2500 + 300 + 40))
    assert any("TSCO, which may be another company's ticker" in note for note in read.result.notes)
    assert float(panel(portfolio, "income")["Dividends in a year"][0]) == pytest.approx(40 * 0.6)

    changes.edit_position(portfolio, portfolio.imports.get().positions.get(symbol="TSCO").id, None)
    assert float(panel(portfolio, "holdings")["Value"][0]) == pytest.approx(1200 + 1.25 * 2540)


def test_returns_and_trades_are_those_worked_by_hand(owner, mirror):
    serve(mirror, "ACME", 100, 110)
    serve(mirror, "SPY", 400, 420)
    portfolio = keep(owner, f"{HEADER}{THEN},Deposit,,,,2000\n{THEN},Buy,ACME,10,100,-1000\n")
    returns = panel(portfolio, "returns")
    assert [float(returns[label][0]) for label in ("Time-weighted return", "SPY", "ACME")] == pytest.approx([0.05] * 3)
    assert float(returns["Money-weighted, yearly"][0]) == pytest.approx(1.05 ** (365 / 59) - 1)
    client, targets = browser_of(owner), f"{portfolio.get_absolute_url()}targets/"
    assert "add up to 120" in client.post(targets, {"targets": "ACME 60\nSPY 60"}).text
    client.post(targets, {"targets": "acme 0\nSPY, 80%"})
    trades = panel(portfolio, "trades")
    assert (trades["ACME"][:2], trades["SPY"][:2]) == (["-10", "-1100"], ["4", "1680"])


def test_only_its_owner_can_name_a_portfolio(owner):
    keep(owner, TRANSACTIONS, NAME)
    for tool, arguments in (("read_file", "name"), ("portfolio_performance", "portfolio"), ("correlation", "symbols")):
        with pytest.raises(ToolError) as refusal:
            tools_of(member(tool)).run(tool, {arguments: NAME})
        assert "Saved portfolios" not in str(refusal.value)
    assert tools_of(owner).run("correlation", {"symbols": NAME}).rows_by_key.keys() == {"MSFT", "NFLX"}


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How risky is retirement?", ["Retirement"]),
        ("NVDA revenue growth", []),
        ("Apple's price", []),
        ("Review MAIN", []),
        ("VaR of my growth portfolio", ["Growth"]),
        ('Risk report on "Apple"', ["Apple"]),
        ("Optimise a portfolio of NVDA and MSFT", []),
        ("How risky is my portfolio?", ["Apple", "Growth", "Main", "Retirement"]),
    ],
)
def test_which_portfolios_a_question_is_about(question, expected):
    assert portfolios_in(question, ["Apple", "Growth", "Main", "Retirement"], is_settled=False) == expected


def test_a_report_on_it_replays_and_is_shared_without_its_name(owner, tmp_path):
    portfolio = keep(owner, TRANSACTIONS, NAME)
    run = answer(f"Time-weighted return and value at risk of {NAME}", owner_id=owner.id)
    assert {"portfolio_performance", "value_at_risk"} <= {call.name for call in run.calls.filter(failed=False)}
    assert "Jones" in run.answer
    changes.delete(portfolio)
    (tmp_path / "bundle.zip").write_bytes(runs.bundle_of(run))
    replayed = replay(open_bundle(tmp_path / "bundle.zip"))
    assert replayed.identical and len(replayed.calculations) >= 2
    assert "saved portfolio" in browser_of(owner).get(f"/runs/{run.id}/share/").text
    share = publishing.publish(run)
    assert "jones" not in share.snapshot.lower() and share.title.startswith("Saved portfolio")


def test_the_accounts_download_has_its_portfolios_and_nobody_elses(owner):
    portfolio = keep(owner, TRANSACTIONS, "../Mine")
    keep(member("other"), name="Theirs")
    archive = zipfile.ZipFile(io.BytesIO(browser_of(owner).post("/accounts/export/").getvalue()))
    about, lines = [name for name in archive.namelist() if name.startswith("portfolios/")]
    assert (lines, json.loads(archive.read(about))["name"]) == ("portfolios/1-.._Mine/transactions.csv", "../Mine")
    assert contents(keep(owner, archive.read(lines), "Copy")) == contents(portfolio)


def test_stale_prices_are_marked_on_a_panel_and_in_its_download(owner, mirror):
    serve_chart(mirror, "ACME", {str(THEN - timedelta(1)): 25, str(THEN): 30})
    portfolio = keep(owner, "Symbol,Quantity\nACME,10\n")
    warning = f"Stale prices: the holdings are valued as of {THEN}"
    client, address = browser_of(owner), f"{portfolio.get_absolute_url()}panels/holdings"
    assert panel(portfolio, "holdings")["Value"] == ["300"]
    assert warning in client.get(f"{address}.csv").text and warning in client.get(f"{address}/").text


@pytest.mark.parametrize(("stored", "expected"), [(10, 12), (-10, -12), (None, -12)])
def test_a_fee_typed_as_positive_is_a_charge_unless_it_was_a_refund(stored, expected):
    initial = {"date": THEN, "kind": "fee", "amount": stored, "currency": "USD"}
    form = TransactionForm(initial | {"amount": 12, "token": uuid4()}, initial=initial)
    assert form.is_valid() and form.line().amount == expected
