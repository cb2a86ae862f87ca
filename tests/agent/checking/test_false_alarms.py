"""Right numbers that must not be flagged, each beside the mistake that looks like it."""

import pytest

from agent.evidence.result import Calculation
from sandbox.citable import make_citable
from tests.support.evidence import checked, make, statuses

AMOUNTS = ["revenue", "receivables", "cost_of_revenue", "income_tax", "net_income", "other_income"]


def accounts(key, *millions):
    return {"key": key} | {name: amount * 1e6 for name, amount in zip(AMOUNTS, millions, strict=True)}


SOURCES = [
    make(
        "E10",
        rows=[
            accounts("FY2025", 3650, 400, 2140, -187, -150, -12),
            accounts("FY2024", 3000, 380, 1990, 95, -100, 8),
            accounts("FY2025Q4", 910, 400, 500, 10, 5, 1),
        ],
        units=dict.fromkeys(AMOUNTS, "USD"),
    ),
    make(
        "E11",
        rows=[{"key": "HVC", "trade_value": -9980.0}, {"key": "OSTR", "trade_value": 9980.0}],
        values={"excess_return": -0.05, "total_return": -0.12},
        units={"trade_value": "USD", "excess_return": "fraction", "total_return": "fraction"},
    ),
]
CITED = {
    "sale": "[$9,980](ev:E11.trade_value[HVC])",
    "purchase": "[$9,980](ev:E11.trade_value[OSTR])",
    "benefit": "[$187 million](ev:E10.income_tax[FY2025])",
    "tax": "[$95 million](ev:E10.income_tax[FY2024])",
    "behind": "[5%](ev:E11.excess_return)",
    "deeper": "[50%](ev:E10.net_income[FY2025]/E10.net_income[FY2024]-1)",
    "cost": "[$2,140M](ev:E10.cost_of_revenue[FY2025])",
}


def verdicts(text):
    if "|" in text:
        text = "|" + " |" * (text.count("|") + 1) + "\n|" + "-|" * (text.count("|") + 1) + f"\n| {text} |"
    return statuses(text.format(**CITED), *SOURCES)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("Sell {sale} of it.", "Buy {sale} of it."),
        ("Buy {purchase} of it.", "Sell {purchase} of it."),
        ("Trim the holding by about {sale}.", "Sell the rest and buy {sale}."),
        ("That means a {sale} sale.", "After the sell-off the trade is {sale}."),
        ("HVC | Sell | {sale}", "HVC | Buy | {sale}"),
        ("OSTR | Buy | {purchase}", "OSTR | Sell | {purchase}"),
        ("Buy/sell | {purchase}", "Buy or sell | {sale}"),
        ("It booked a tax benefit of {benefit}.", "It booked a tax expense of {benefit}."),
        ("It had a {benefit} income tax benefit.", "It had a {tax} income tax benefit."),
        ("Income tax, net of a benefit, was {tax}.", "It booked a tax benefit of {tax}."),
        ("Income tax benefit | {benefit}", "Income tax expense (benefit) | {benefit}"),
        ("Other expense was [$12M](ev:E10.other_income[FY2025]).", "It earned [$12M](ev:E10.other_income[FY2025])."),
        ("It lagged the index by {behind}.", "It beat the index by {behind}."),
        ("It finished {behind} behind.", "Sales missed, and it returned [12%](ev:E11.total_return)."),
        ("The net loss grew {deeper}.", "The net loss fell {deeper}."),
        ("Losses increased by {deeper}.", "The net loss improved {deeper}."),
        ("Cost of revenue | ({cost})", "Revenue | ([$3,650M](ev:E10.revenue[FY2025]))"),
        ("COGS | ({cost})", "Amount | ({cost})"),
        ("Income tax | ({tax})", "Income tax expense (benefit) | ({tax})"),
        ("Cost of revenue | [($2,140M)](ev:E10.cost_of_revenue[FY2025])", "Cost of revenue | −{cost}"),
    ],
)
def test_words_and_parentheses_stand_for_a_sign_only_where_it_is_the_sources(right, wrong):
    assert (verdicts(right), verdicts(wrong)) == (["verified"], ["mismatch"])


@pytest.mark.parametrize(
    "text",
    [
        "![Growth of $1](figure:E7.1)",
        "The chart shows the growth of $10,000.",
        "Halvern: growth of €100",
        "What $1,000 invested then has become",
        "Costs take more of every $1.00 of sales.",
    ],
)
def test_a_round_sum_that_is_only_a_yardstick_is_no_claim(text):
    assert statuses(text) == []


@pytest.mark.parametrize(
    "text", ["Growth of $1 billion", "EPS growth of $1", "Growth of $1.50", "It had $12,000 invested.", "It paid $1."]
)
def test_a_sum_that_says_something_still_needs_a_source(text):
    assert statuses(text) == ["unsourced"]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("[40](ev:E10.receivables[FY2025Q4]/E10.revenue[FY2025Q4]*91) days", "verified"),
        ("[40](ev:91*E10.receivables[FY2025Q4]/E10.revenue[FY2025Q4]) days", "verified"),
        ("[40](ev:E10.receivables[FY2025Q4]/(E10.revenue[FY2025Q4]/90)) days", "verified"),
        ("[40](ev:365*E10.receivables[FY2025]/E10.revenue[FY2025]) days", "verified"),
        ("[10](ev:E10.receivables[FY2025]/E10.revenue[FY2025]*91) days", "assumed"),
        ("[33](ev:E10.receivables[FY2025Q4]/E10.revenue[FY2025Q4]*75) days", "assumed"),
        ("[$82.8B](ev:E10.revenue[FY2025Q4]*91)", "assumed"),
        ("[5.65](ev:E2.pe_ratio/(E2.growth*100))", "verified"),
        ("[5.7x](ev:E2.pe_ratio/E2.growth/100)", "verified"),
        ("[2.1](ev:E2.pe_ratio/((E10.revenue[FY2025]/E10.revenue[FY2024]-1)*100))", "verified"),
        ("[565](ev:E2.pe_ratio/(E2.growth*100))", "mismatch"),
        ("[0.60](ev:E2.pe_ratio/(E2.margin*100))", "assumed"),
    ],
)
def test_a_periods_days_and_a_pegs_hundred_are_no_assumptions(text, status):
    assert verdicts(text) == [status]


def test_a_python_table_shows_a_rate_with_no_stated_unit_as_a_percentage_unless_it_may_be_one_already():
    row = {"key": "HVC", "cagr": 0.0795, "net_margin": 12.5, "dividend_yield": 0.44, "return_to_risk": 0.61}
    citable = make_citable([row])
    result = make("E9", rows=citable.rows, units=citable.units, calculation=Calculation(code="..."))
    assert [claim.text for claim in checked("![](table:E9)", result).claims] == ["7.95%", "12.50", "0.440", "0.610"]
    assert make_citable({"cagr": 0.5, "units": {"cagr": "percent"}}).units == {"cagr": "percent"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[3,2 %](ev:E2.var) and [$2,94](ev:E1.eps_diluted[FY2025])", ["verified"] * 2),
        ("[50,3%](ev:E2.var) and [$50,75](ev:E2.price)", ["mismatch"] * 2),
        ("It fell ca. [12%](ev:E2.change_percent), as section 3.2 and Bollinger (20,2) show.", ["verified"]),
    ],
)
def test_decimal_commas_and_full_stops_do_not_split_a_number_from_its_digits_or_its_words(text, expected):
    assert statuses(text) == expected
