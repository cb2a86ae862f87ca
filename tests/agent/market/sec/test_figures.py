"""Traps that the recorded companies do not show, on small sets of facts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.evidence.result import ToolError
from agent.market.sec.books import Books
from agent.market.sec.facts import Facts
from tests.support.market import run
from tests.support.sec import FILER, column, fact, serve_facts

OCF = "NetCashProvidedByUsedInOperatingActivities"
SHARES = "WeightedAverageNumberOfDilutedSharesOutstanding"
Y2021, Y2022, Y2023 = (f"{year}-01-01/{year}-12-31" for year in (2021, 2022, 2023))
QUARTER_ENDS = [("03-31", "05-01"), ("06-30", "08-01"), ("09-30", "11-01")]


def year_to_date(concept, values):
    return [
        fact(concept, f"2023-01-01/2023-{end}", value, f"2023-{filed}", "10-Q", fy=2023, fp=f"Q{quarter}")
        for quarter, ((end, filed), value) in enumerate(zip(QUARTER_ENDS, values, strict=True), 1)
    ]


def test_year_to_date_cash_flows_of_100_250_and_420_make_a_third_quarter_of_170(sec):
    serve_facts(sec, *year_to_date(OCF, [100, 250, 420]))
    flows = column(run("get_cash_flow", symbol=FILER, period="quarter"), "operating_cash_flow")
    assert flows == {"FY2023Q3": 170, "FY2023Q2": 150, "FY2023Q1": 100}


@given(st.lists(st.integers(-(10**12), 10**12), min_size=4, max_size=4))
def test_any_four_quarters_are_recovered_from_their_running_totals(quarters):
    totals = [sum(quarters[: n + 1]) for n in range(4)]
    entries = [entry for _, _, entry in [*year_to_date(OCF, totals[:3]), fact(OCF, Y2023, totals[3], "2024-02-20")]]
    books = Books(Facts({"facts": {"us-gaap": {OCF: {"units": {"USD": entries}}}}}, "9999"))
    assert [books.quarter("operating_cash_flow", books.years[0], q).value for q in (1, 2, 3, 4)] == quarters


def test_a_year_filed_after_the_as_of_date_is_withheld(sec):
    serve_facts(sec, fact("Revenues", Y2022, 10, "2023-02-20"), fact("Revenues", Y2023, 12, "2024-02-20"))
    assert column(run("get_income_statement", "2024-01-15", symbol=FILER), "revenue") == {"FY2022": 10}
    assert column(run("get_income_statement", "2024-02-20", symbol=FILER), "revenue") == {"FY2023": 12, "FY2022": 10}
    with pytest.raises(ToolError, match="filed by 2023-01-15"):
        run("get_income_statement", "2023-01-15", symbol=FILER)
    with pytest.raises(ToolError, match="withheld"):
        run("get_quote", "2024-01-15", symbol=FILER)


def test_a_restated_year_is_not_set_against_nine_months_that_were_never_restated(sec):
    restated = fact("Revenues", Y2023, 320, "2025-02-20")
    serve_facts(sec, *year_to_date("Revenues", [100, 200, 300]), fact("Revenues", Y2023, 410, "2024-02-20"), restated)
    result = run("get_income_statement", symbol=FILER, period="quarter")
    assert column(result, "revenue")["FY2023Q4"] == 110
    assert any("before a restatement" in note for note in result.notes)


def test_a_retailer_names_its_year_for_the_one_in_which_it_begins(sec):
    serve_facts(sec, fact("Revenues", "2023-01-30/2024-01-28", 5, "2024-03-13", fy=2023, fp="FY"))
    assert column(run("get_income_statement", symbol=FILER), "period_end") == {"FY2023": "2024-01-28"}


def test_a_year_that_runs_into_january_belongs_to_december(sec):
    years = [("2019-12-30/2021-01-03", "2021-02-22"), ("2021-01-04/2022-01-02", "2022-02-17")]
    serve_facts(sec, *(fact("Revenues", period, 5, filed) for period, filed in years))
    assert list(column(run("get_income_statement", symbol=FILER), "revenue")) == ["FY2021", "FY2020"]


def test_twelve_months_in_a_quarterly_report_are_not_a_fiscal_year(sec):
    trailing = fact(OCF, "2023-04-01/2024-03-31", 99, "2024-05-01", "10-Q")
    serve_facts(sec, fact(OCF, Y2023, 85, "2024-02-02"), trailing)
    assert column(run("get_cash_flow", symbol=FILER), "operating_cash_flow") == {"FY2023": 85}


@pytest.mark.parametrize(
    ("shares", "eps", "older_eps"), [(10, 40.0, 30.0), (100_000, 4.0, 3.0)], ids=["reverse split", "wrong scale"]
)
def test_a_changed_share_count_is_a_split_only_if_eps_changed_with_it(sec, shares, eps, older_eps):
    def per_share(period, count, earned, filed):
        earnings = fact("EarningsPerShareDiluted", period, earned, filed, unit="USD/shares")
        return fact("Revenues", period, 900, filed), fact(SHARES, period, count, filed, unit="shares"), earnings

    first = (*per_share(Y2021, 100, 3.0, "2023-02-20"), *per_share(Y2022, 100, 4.0, "2023-02-20"))
    serve_facts(sec, *first, *per_share(Y2022, shares, eps, "2024-02-20"))
    assert column(run("get_income_statement", symbol=FILER), "eps_diluted")["FY2021"] == older_eps


def test_a_banks_revenue_is_not_its_fees_alone(sec):
    lines = {"RevenueFromContractWithCustomerExcludingAssessedTax": 8, "InterestIncomeExpenseNet": 70}
    lines["NoninterestIncome"] = 30
    serve_facts(sec, *(fact(concept, Y2023, value, "2024-02-20") for concept, value in lines.items()))
    assert run("get_income_statement", symbol=FILER).rows[0]["revenue"] == 100


def test_a_later_filing_that_repeats_only_part_of_revenue_does_not_restate_it(sec):
    part = "RevenueFromContractWithCustomerExcludingAssessedTax"
    repeats = (fact(part, Y2022, 80, filed) for filed in ("2023-02-20", "2024-02-20"))
    serve_facts(sec, fact("Revenues", Y2022, 100, "2023-02-20"), *repeats)
    assert run("get_income_statement", symbol=FILER).rows[0]["revenue"] == 100


@pytest.mark.parametrize(
    ("now", "last_year", "total"),
    [
        ({"LongTermDebt": 100, "LongTermDebtCurrent": 10}, {}, 100),
        ({"LongTermDebt": 100, "LongTermDebtNoncurrent": 90}, {}, 100),
        ({"LongTermDebtNoncurrent": 90, "LongTermDebtCurrent": 10, "ShortTermBorrowings": 10}, {}, 100),
        ({"DebtLongtermAndShorttermCombinedAmount": 100, "LongTermDebt": 95, "DebtCurrent": 10}, {}, 100),
        ({"LongTermDebtNoncurrent": 90}, {"DebtCurrent": 10}, None),
        ({"DebtCurrent": 10}, {"LongTermDebtNoncurrent": 90}, None),
    ],
)
def test_total_debt_is_neither_doubled_nor_partial(sec, now, last_year, total):
    balances = [
        fact(concept, day, value, "2024-02-20")
        for day, lines in (("2023-12-31", now), ("2022-12-31", last_year))
        for concept, value in (lines | {"Assets": 500}).items()
    ]
    serve_facts(sec, *balances, *(fact("Revenues", year, 1, "2024-02-20") for year in (Y2022, Y2023)))
    assert run("get_balance_sheet", symbol=FILER).rows[0]["total_debt"] == total


def test_a_filer_with_no_statements_is_not_found(sec):
    serve_facts(sec)
    with pytest.raises(ToolError, match="Not found"):
        run("get_balance_sheet", symbol=FILER)
