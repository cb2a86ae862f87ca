"""A figure that failed a check marks what is worked out from it, and nothing else."""

import pytest

from agent.checking.reading import read
from tests.support.statements import Steady, context_with

WHY = "It cannot cost this much interest."


def doubting(line, year=2024):
    return context_with(Steady({("X", year, line): WHY}))


def marked(row):
    assert all(WHY in reason for reason in row.get("doubtful", {}).values())
    return set(row.get("doubtful", {}))


def test_doubtful_debt_marks_the_metrics_that_rest_on_it():
    values = doubting("total_debt").run("get_key_metrics", {"symbol": "X"}).result.values
    assert marked(values) >= {"net_debt", "debt_to_equity", "enterprise_value", "ev_to_ebitda", "ev_to_sales"}
    assert marked(values).isdisjoint({"revenue", "net_margin", "pe_ratio", "market_cap", "return_on_equity"})
    assert values["doubtful"]["net_debt"] == f"Total debt, FY2024: {WHY}"


def test_a_doubtful_share_count_marks_the_market_cap_and_not_the_pe():
    values = doubting("shares_diluted").run("get_key_metrics", {"symbol": "X"}).result.values
    assert marked(values) >= {"shares", "market_cap", "enterprise_value", "price_to_sales"}
    assert "pe_ratio" not in marked(values)


def test_sound_statements_give_no_mark():
    assert "doubtful" not in context_with(Steady()).run("get_key_metrics", {"symbol": "X"}).result.values


@pytest.mark.parametrize(
    ("tool", "line", "expected"),
    [
        ("get_financial_growth", "revenue", {"revenue_growth"}),
        ("get_ratios", "total_assets", {"return_on_assets", "asset_turnover"}),
        ("get_ratios", "net_income", set()),
    ],
)
def test_a_doubt_about_last_year_marks_only_what_reads_last_year(tool, line, expected):
    assert marked(doubting(line, 2023).run(tool, {"symbol": "X"}).result.rows[0]) == expected


def test_a_comparison_marks_the_company_and_the_median():
    result = doubting("ebitda").run("compare_companies", {"symbols": ["X", "Y"]}).result
    on_one_date = {"ltm_ebitda", "ltm_ev_to_ebitda", "cy_ebitda", "cy_ev_to_ebitda"}
    assert [marked(row) for row in result.rows] == [{"ev_to_ebitda", *on_one_date}, set()]
    assert marked(result.values) == {
        "median_ev_to_ebitda",
        "implied_price_ltm_ev_to_ebitda",
        "implied_price_cy_ev_to_ebitda",
    }


def test_a_dcf_is_doubtful_unless_the_doubtful_input_is_given():
    context = doubting("total_debt")
    values = context.run("value_dcf", {"symbol": "X"}).result.values
    assert marked(values) >= {"net_debt", "equity_value", "value_per_share", "upside"}
    assert "enterprise_value" not in marked(values)
    assert marked(context.store.get(values["sensitivity"]).result.values) == {"lowest", "highest"}
    values = context.run("value_dcf", {"symbol": "X", "net_debt": 0}).result.values
    assert not marked(values) and not context.store.get(values["sensitivity"]).result.has_doubts


@pytest.mark.parametrize(
    ("returned", "reference", "doubtful"),
    [
        ("{'half': sheet.total_debt.max() / 2}", "half", True),
        ("{'half': sheet.total_assets.max() / 10}", "half", False),
        ("sheet[sheet.cash > 0].reset_index()", "total_debt[FY2024]", True),
    ],
)
def test_python_is_doubtful_where_it_reads_a_doubtful_field(returned, reference, doubtful):
    context = doubting("total_debt")
    code = f"def main():\n    sheet = market.get_balance_sheet('X')\n    return {returned}"
    evidence = context.run("run_python", {"code": code})
    (claim,) = read(f"It is [200](ev:{evidence.id}.{reference}).", context.store.get).claims
    assert (claim.doubtful, WHY in claim.cited[0].doubt) == (doubtful, doubtful)
