"""What a reader is told of a portfolio's prices and where it came from, in a report and in a refresh."""

from datetime import date, timedelta

import pytest

from agent.bundles.refresh.differences import Recorded, refresh
from agent.bundles.refresh.wording import summary
from agent.checking.reading import read
from agent.market import cache
from agent.market.files.saved import Position, SavedPortfolio
from agent.market.files.transactions import Transaction
from agent.market.routing import Market
from agent.tools.catalogue.quant import running
from agent.tools.toolbox import new_context
from tests.support.analyst import ask
from tests.support.transactions import plain
from tests.support.yahoo import serve_chart

TODAY = date.today()
OLD = TODAY - timedelta(425)
BOUGHT = OLD - timedelta(50)
STALE = f"Stale prices: the holdings are valued as of {OLD}, so these figures are not today's."
SAVED = {
    "Held": SavedPortfolio("Held", "USD", [Position("ACME", BOUGHT, 10, currency="USD")]),
    "Traded": SavedPortfolio("Traded", "USD", (), [Transaction(BOUGHT, "buy", "ACME", 10, 100, -1000, 0, "USD")]),
}


@pytest.fixture
def serve(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "yahoo")

    def closes(until, symbol="ACME", last=100):
        days = [BOUGHT + timedelta(n) for n in range((until - BOUGHT).days + 1)]
        serve_chart(mirror, symbol, {str(day): 100 + n % 3 for n, day in enumerate(days)} | {str(until): last})

    return closes


def report_on(tool, arguments, as_of=None, portfolios=SAVED):
    context = new_context(Market(as_of), attachments={"held.csv": b"Symbol,Quantity\nACME,10\n"}, portfolios=portfolios)
    return read(f"![](table:{context.run(tool, arguments).id})", context.store.get)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("read_file", {"name": "Held"}),
        ("read_file", {"name": "Traded"}),
        ("portfolio_performance", {"portfolio": "Traded"}),
        ("rebalancing_trades", {"portfolio": "Held", "targets": {"ACME": 1}}),
        ("rebalancing_trades", {"portfolio": "held.csv", "targets": {"ACME": 1}}),
        ("value_at_risk", {"symbols": ["held.csv"]}),
    ],
)
def test_a_portfolio_valued_at_old_closes_says_so_once(serve, tool, arguments):
    serve(OLD)
    assert report_on(tool, arguments).notices == [STALE]


@pytest.mark.parametrize("name", SAVED)
def test_closes_of_the_day_asked_about_are_not_stale(serve, name):
    serve(OLD)
    assert report_on("read_file", {"name": name}, as_of=OLD + timedelta(3)).notices == []


def test_sample_prices_have_only_their_own_warning(monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sample")
    held = SavedPortfolio("Held", "USD", [Position("NVDA", date(2024, 1, 2), 10, currency="USD")])
    (notice,) = report_on("read_file", {"name": "Held"}, portfolios={"Held": held}).notices
    assert "sample data" in notice


def test_one_old_close_among_fresh_ones_is_named_but_not_in_the_warning(serve):
    serve(OLD)
    serve(TODAY - timedelta(1), "LIVE")
    both = SavedPortfolio("Both", "USD", [Position(symbol, BOUGHT, 10, currency="USD") for symbol in ("ACME", "LIVE")])
    report = report_on("read_file", {"name": "Both"}, portfolios={"Both": both})
    assert report.notices == [STALE.replace("the holdings", "some holdings")]
    assert any("days old for ACME." in note for each in report.datasets for note in each.notes)


def test_charts_and_sources_credit_a_saved_portfolio_as_one(serve, monkeypatch):
    serve(OLD)
    footnotes, call = set(), running.call_routine

    def watched(routine, request, **options):
        footnotes.add(request["footnote"])
        return call(routine, request, **options)

    monkeypatch.setattr(running, "call_routine", watched)
    report = report_on("portfolio_performance", {"portfolio": "Traded"})
    assert footnotes == {"Source: Yahoo Finance, Saved portfolio"}
    assert "Saved portfolio" in report.markdown and "Uploaded file" not in report.markdown
    assert any(each.upload for each in report.datasets)


def test_a_refresh_says_that_saved_holdings_were_not_repriced(serve, home):
    serve(OLD)
    context = new_context(portfolios=SAVED)
    held, risk = context.run("read_file", {"name": "Held"}), context.run("value_at_risk", {"symbols": ["Held"]})
    fields = ("net_asset_value", "expected_shortfall_amount", "expected_shortfall")
    references = [f"{held.id}.net_asset_value", *(f"{risk.id}.{field}" for field in fields)]
    claims = read(" and ".join(f"[](ev:{each})" for each in references), context.store.get).claims
    serve(OLD + timedelta(1), last=50)
    cache.store(home).clear()
    recorded = Recorded(context.store.items, [(claim.id, claim, "") for claim in claims], OLD)
    found = refresh(recorded, Market())
    assert [number.status for number in found.cited] == ["unchecked"] * 3 + ["moved"]
    (lack,) = found.unchecked
    assert f"not repriced. Their values and weights are still those of {OLD}" in lack.reason
    assert "could not be checked" in summary(found)
    assert "expected_shortfall_amount" not in {change.field for change in found.changes}


def test_a_risk_report_on_trades_has_no_notes_on_their_table(serve):
    serve(OLD)
    trades = plain(f"{BOUGHT},Buy,ACME,10,100,-1000,,USD,x").replace(b"Currency", "Currency,Примечание".encode())
    text = ask("Value at risk of my portfolio", attachments={"trades.csv": trades}).text
    assert "holdings that the transactions leave" in text
    assert "list of trades" not in text and "Примечание" not in text
