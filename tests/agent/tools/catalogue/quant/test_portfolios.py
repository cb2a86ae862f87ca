from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from agent.analysis.portfolio.rebalancing import trades_to
from agent.analysis.portfolio.results import Held, Snapshot
from agent.evidence.result import ToolError
from agent.market.files.saved import SavedPortfolio
from agent.market.files.transactions import Transaction
from agent.market.routing import Market
from agent.tools.toolbox import new_context
from tests.support.market import by_key
from tests.support.transactions import closes, plain

LINES = ["2022-12-29,Deposit,,,,1500", "2022-12-29,Buy,a.csv,10,100,-1000", "2023-06-30,Deposit,,,,400"]
FILES = {
    "t.csv": plain(*LINES),
    "a.csv": closes({"2022-12-29": 100, "2022-12-30": 110, "2023-06-30": 130, "2023-12-29": 152}),
    "b.csv": closes({"2022-12-29": 20, "2022-12-30": 20, "2023-06-30": 24, "2023-12-29": 25}),
}
TWR = 1800 / 1500 * 2420 / 2200 - 1


def test_performance_against_a_benchmark(run):
    result = run("portfolio_performance", FILES, portfolio="t.csv", benchmark="b.csv", currency="USD")
    expected = {"value": 2420, "twr": TWR, "gain": 520, "cash": 900, "excess_return": TWR - 0.25}
    assert {field: result.values[field] for field in expected} == approx(expected)
    assert by_key(result)["a.csv"]["contribution"] == approx(TWR) and len(result.figures) == 2


def test_each_year_runs_from_the_close_before_it(run):
    years = by_key(run("portfolio_performance", FILES, portfolio="t.csv", by="year"))
    assert [years[year]["gain"] for year in ("2022", "2023")] == approx([100, 420])
    assert years["2023"]["twr"] == approx(1800 / 1600 * 1.1 - 1)


def test_nothing_after_a_pinned_date_is_used(run):
    context = new_context(Market(date(2022, 12, 31)), attachments=FILES)
    values = run("portfolio_performance", context=context, portfolio="t.csv").values
    assert (values["value"], values["net_deposits"], values["end"]) == (1600, 1500, "2022-12-30")


def test_a_line_that_was_not_understood_puts_the_figures_in_doubt(run):
    result = run("portfolio_performance", FILES | {"t.csv": plain(*LINES, "2023-01-03,Gift,,,,9")}, portfolio="t.csv")
    assert "Line 5 is left out" in result.doubt("twr")


def test_a_saved_portfolio_is_taken_by_its_name(run):
    context = new_context(attachments=FILES)
    bought = Transaction(date(2022, 12, 29), "buy", "a.csv", 10, 100, -1000)
    context.portfolios = {"Main account": SavedPortfolio("Main account", "EUR", transactions=[bought])}
    values = run("portfolio_performance", context=context, portfolio="main account").values
    assert (values["value"], values["twr"], values["currency"]) == (1520, approx(0.52), "EUR")


def test_positions_have_no_past(run):
    with pytest.raises(ToolError, match="lists positions, not transactions"):
        run("portfolio_performance", {"p.csv": b"Symbol,Quantity\nNVDA,1"}, portfolio="p.csv")


def test_a_tool_that_takes_positions_takes_what_transactions_leave_held(run):
    trades = plain(
        "2016-01-04,Buy,NVDA,10,32.37,", "2016-01-04,Buy,MSFT,20,54.80,", "2016-01-04,Buy,AMZN,1,636.99,",
        "2017-06-01,Sell,AMZN,1,995.95,",
    )  # fmt: skip
    files = {"t.csv": trades, "p.csv": b"Symbol,Quantity\nNVDA,10\nMSFT,20"}
    context = new_context(Market(date(2019, 12, 31)), attachments=files)
    ours, theirs = (run("value_at_risk", context=context, symbols=[name], paths=1_000).values for name in files)
    assert (ours["var"], ours["portfolio_value"]) == approx((theirs["var"], 10 * 235.30 + 20 * 157.70), rel=1e-5)


def test_the_trades_that_reach_target_weights(run):
    terms = {"portfolio": "t.csv", "targets": {"a.csv": 40, "b.csv": 50, "cash": 10}, "cash_added": 80}
    exact = run("rebalancing_trades", FILES, **terms, whole_shares=False)
    assert [row["amount"] for row in exact.rows] == approx([1000 - 1520, 1250])
    whole = run("rebalancing_trades", FILES, **terms)
    assert [(row["key"], row["quantity"]) for row in whole.rows] == [("a.csv", -4), ("b.csv", 50)]
    assert (exact.values["cash_after"], whole.values["cash_after"]) == approx((250, 338))


def test_a_file_of_positions_is_rebalanced_at_its_own_prices(run):
    files = {"p.csv": b"Symbol,Quantity,Market value\nKO,10,$600\nPEP,2.5,$400\nCash,,$200"}
    result = run("rebalancing_trades", files, portfolio="p.csv", targets={"ko": 1})
    assert [(row["key"], row["quantity"]) for row in result.rows] == [("PEP", -2.5), ("KO", 10)]


@pytest.mark.parametrize(
    ("targets", "message"),
    [({"a.csv": 0.5}, "add up to 0.5"), ({"a.csv": 2, "b.csv": -1}, "negative"), ({"NOPE": 1}, "NOPE has no price")],
)
def test_targets_that_cannot_be_reached_are_refused(run, targets, message):
    with pytest.raises(ToolError, match=message):
        run("rebalancing_trades", FILES, portfolio="t.csv", targets=targets)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.floats(0.1, 500), st.floats(1, 900), st.integers(1, 9)), min_size=1, max_size=6),
    st.floats(0, 999),
)
def test_whole_shares_never_overspend_or_oversell_and_come_within_a_share(holdings, cash):
    held = [Held(f"S{n}", quantity, price, quantity * price) for n, (quantity, price, _) in enumerate(holdings)]
    targets = {f"S{n}": each[2] / sum(part for *_, part in holdings) for n, each in enumerate(holdings)}
    found = trades_to(new_context(), Snapshot("USD", None, cash + sum(each.value for each in held), held), targets)
    assert found.cash_after == approx(cash - sum(trade.amount for trade in found.trades), abs=1e-4)
    assert found.cash_after >= -1e-4
    for trade in found.trades:
        assert trade.held + trade.quantity >= -1e-8
        assert abs(trade.weight_after - trade.target_weight) * found.value <= trade.price + 1e-6
