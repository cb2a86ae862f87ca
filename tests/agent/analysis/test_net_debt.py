import pytest

from agent.analyst.sections.common import net_debt_bridge
from agent.checking.reading import read
from tests.support.analyst import ask
from tests.support.market import run
from tests.support.mirror import on_recordings
from tests.support.statements import Steady, context_with

ADJUSTMENTS = {"long_term_investments": 250, "lease_liabilities": 70, "preferred_stock": 20, "minority_interest": 10}
PERPETUITY = {"symbol": "X", "growth": 0, "terminal_growth": 0, "discount_rate": 0.1}


def test_key_metrics_hold_both_net_debts_and_the_lines_between():
    values = context_with(Steady(**ADJUSTMENTS)).run("get_key_metrics", {"symbol": "X"}).result.values
    assert (values["net_debt"], values["adjusted_net_debt"]) == (400 - 100, 400 - 100 - 250 + 70 + 20 + 10)
    assert (values["enterprise_value"], values["adjusted_enterprise_value"]) == (2_000 + 300, 2_000 + 150)
    assert ADJUSTMENTS.items() <= values.items()


@pytest.mark.parametrize(
    ("lines", "given", "deducted"),
    [(ADJUSTMENTS, {}, 150), (ADJUSTMENTS, {"net_debt": 500}, 500), ({}, {}, 300)],
    ids=["adjusted", "given", "statements stored before there were such lines"],
)
def test_a_dcf_deducts_adjusted_net_debt_unless_it_is_given_an_amount(lines, given, deducted):
    context = context_with(Steady(**lines))
    values = context.run("value_dcf", PERPETUITY | given).result.values
    assert values["value_per_share"] == pytest.approx((120 / 0.1 - deducted) / 50)
    assert values["net_debt"] == given.get("net_debt", 300)
    table = context.store.get(values["sensitivity"]).result
    assert table.rows[2]["growth_0_0pct"] == pytest.approx(values["value_per_share"])


def test_a_doubtful_adjustment_marks_the_value_and_not_plain_net_debt():
    provider = Steady({("X", 2024, "lease_liabilities"): "Too large."}, **ADJUSTMENTS)
    values = context_with(provider).run("value_dcf", PERPETUITY).result.values
    assert set(values["doubtful"]) == {
        "lease_liabilities",
        "adjusted_net_debt",
        "equity_value",
        "value_per_share",
        "upside",
    }


def test_the_analysts_bridge_shows_each_step_as_a_verified_number():
    context = context_with(Steady(**ADJUSTMENTS))
    report = read(net_debt_bridge(context.run("value_dcf", PERPETUITY)), context.store.get)
    assert [(claim.value, claim.verdict) for claim in report.claims] == [
        (amount, "verified") for amount in (400, 100, 300, 250, 70, 20, 10, 150)
    ]
    assert "Less long-term investments" in report.text


@on_recordings
def test_apples_long_term_securities_turn_its_net_debt_into_net_cash(mirror):
    values = run("get_key_metrics", "2025-10-08", symbol="AAPL").values
    assert values["net_debt"] == (101_698 - 36_269 - 19_103) * 10**6
    assert values["adjusted_net_debt"] == values["net_debt"] - 77_614 * 10**6


def test_the_built_in_analyst_shows_the_bridge_with_no_flagged_number(mirror):
    answer = ask("DCF of AAPL")
    assert answer.doubtful == [] and "Adjusted net debt of" in answer.text
    assert "| Plus operating lease liabilities | [$11,534 million]" in answer.text
