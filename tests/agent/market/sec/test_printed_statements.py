"""Our lines against printed statements, and what is read from them. Typed figures are in millions."""

import re
from types import SimpleNamespace

import pytest

from agent.market.sec.as_reported import statement_numbers
from agent.market.sec.documents import parse_html
from agent.market.sec.inline import read_tags
from sandbox.vocabulary.measures import STATEMENTS
from sandbox.vocabulary.notes import of_kind
from tests.support.inline import SEGMENT, Report, serve_reports, year
from tests.support.market import asked, run
from tests.support.mirror import on_recordings
from tests.support.sec import FILER, fact, filed_document, serve_facts, serve_filings

REPORTS = {
    "nvda-10-k-2025-02-26.html": ("10-K", "2025-02-26", "2025-01-26"),
    "nvda-10-k-fy2024.html": ("10-K", "2024-02-21", "2024-01-28"),
    "nvda-10-q-2025-08-27.html": ("10-Q", "2025-08-27", "2025-07-27"),
    "aapl-10-k-2024-11-01.html": ("10-K", "2024-11-01", "2024-09-28"),
    "aapl-10-k-fy2025.html": ("10-K", "2025-10-31", "2025-09-27"),
    "aapl-10-q-2025q2/aapl-20250329.htm": ("10-Q", "2025-05-02", "2025-03-29"),
    "trv-10-q-2023.html": ("10-Q", "2023-10-18", "2023-09-30"),
    "axp-10-q-2023.html": ("10-Q", "2023-10-20", "2023-09-30"),
    "rkt-10-k-2023.html": ("10-K", "2024-02-27", "2023-12-31"),
}


MILLION = 10**6
# Lines that a company may print only in the notes to its statements.
IN_THE_NOTES = {"lease_liabilities", "deferred_revenue", "long_term_investments"}
ALSO_IN_THE_NOTES = {
    "nvda": {"stock_based_compensation", "dividends_paid", "share_repurchases"},
    "aapl": {"stock_based_compensation"},
    "axp": {"cash"},
    "rkt": {"goodwill", "gross_profit", "cost_of_revenue"},
}


def serve_unlisted_report(sec, shared, name):
    """A filer whose company facts stop years before this report."""
    serve_filings(sec, ("0000000007-25-000001", *REPORTS[name], "main.htm"))
    sec.override("main.htm", filed_document(shared, name))
    old = ("2015-01-01/2015-12-31", "2016-02-01", "10-K"), ("2015-01-01/2015-03-31", "2015-05-01", "10-Q")
    serve_facts(sec, *(fact("Revenues", period, 1, filed, form) for period, filed, form in old))


@on_recordings
@pytest.mark.parametrize("name", REPORTS)
def test_each_line_is_a_printed_one_or_a_sum_of_printed_ones_that_its_note_lists(sec, shared, name):
    (form, filed, end), company = REPORTS[name], name.partition("-")[0]
    has_facts = company in ("nvda", "aapl")
    if not has_facts:
        serve_unlisted_report(sec, shared, name)
    report = SimpleNamespace(tags=read_tags({name: parse_html(filed_document(shared, name))}))
    on_the_face = [number for kind in STATEMENTS for number in statement_numbers(report, kind)]
    # One quarter's cash flow needs the report before, too.
    for kind in STATEMENTS if has_facts or form == "10-K" else STATEMENTS[:2]:
        arguments = {"symbol": company if has_facts else FILER, "period": "annual" if form == "10-K" else "quarter"}
        result = run(f"get_{kind}", filed, **arguments, limit=1)
        (row,) = result.rows
        # Rocket tags its segments' contribution margin as gross profit.
        doubted = {"gross_profit", "cost_of_revenue"} & set(row) if company == "rkt" else set()
        assert (row["period_end"], set(row.get("doubtful", ()))) == (end, doubted)
        assert len(result.origins[row["key"]]) >= 6
        for field, origin in result.origins[row["key"]].items():
            anywhere = field in IN_THE_NOTES | ALSO_IN_THE_NOTES.get(company, set())
            printed = {n.value for n in (report.tags.numbers if anywhere else on_the_face) if n.end == end}
            terms = re.findall(r"(−)? ?(-?[\d,]+) \(\w+, \S+ ([\d-]+)", origin.note or "")
            if row[field] not in printed:
                values = [(-1 if minus else 1, int(value.replace(",", "")), filing) for minus, value, filing in terms]
                assert values and sum(sign * value for sign, value, _ in values) == row[field], field
                newest = max(filing for *_, filing in values)
                assert {value for _, value, filing in values if filing == newest} <= printed, field


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("trv-10-q-2023.html", "insurer", {"premiums_earned": 9_718, "claims_incurred": 7_149, "net_income": 404}),
        ("axp-10-q-2023.html", "bank", {"net_interest_income": 3_442, "revenue": 15_381, "net_income": 2_451}),
    ],
)
def test_a_report_that_company_facts_lack_is_read_from_the_filing(sec, shared, name, kind, expected):
    serve_unlisted_report(sec, shared, name)
    result = run("get_income_statement", symbol=FILER, period="quarter", limit=1)
    assert {field: result.rows[0][field] / MILLION for field in expected} == expected
    assert (result.values["company_kind"], result.rows[0]["gross_profit"]) == (kind, None)


def annual_report():
    """A carmaker with a lender, whose debt is tagged by business and whose capital spending has its own concept."""
    report = Report("10-K", "2024-02-20", [year(2023)])
    report.table(report.row("Total revenues", [900]), report.row("Net income", [40], concept="us-gaap:NetIncomeLoss"))
    report.table(
        report.row(
            "Net cash from operating activities", [150], (), "us-gaap:NetCashProvidedByUsedInOperatingActivities"
        ),
        report.row("Purchases of plant and tooling", [70], concept="ex:PlantAndTooling"),
        report.row("Proceeds from sales of equipment", [5], concept="ex:Proceeds"),
        report.row("Net cash used in investing activities", [-65], concept="ex:Investing"),
        report.row("Net cash from financing activities", [9], (), "us-gaap:NetCashProvidedByUsedInFinancingActivities"),
    )
    report.periods = ["2023-12-31"]
    return report.table(
        report.row("Debt securities", [77], concept="ex:Securities"),
        report.row("Total assets", [2000], concept="us-gaap:Assets"),
        report.row("Cars", [30], {SEGMENT: "ex:CarsMember"}, "us-gaap:DebtCurrent"),
        report.row("Lending", [270], {SEGMENT: "ex:LendingMember"}, "us-gaap:DebtCurrent"),
        report.row("Total current liabilities", [600], concept="us-gaap:LiabilitiesCurrent"),
        report.row("Long-term debt (Note 9)", [800], concept="ex:AllLongTermDebt"),
        report.row("Total liabilities", [1500], concept="us-gaap:Liabilities"),
        report.row("Total liabilities and equity", [2000], concept="us-gaap:LiabilitiesAndStockholdersEquity"),
    )


def serve_year(sec, number, **balances):
    flows = {
        "Revenues": 900,
        "NetIncomeLoss": 40,
        "InterestExpense": 50,
        "NetCashProvidedByUsedInOperatingActivities": 150,
    }
    balances |= {"Assets": 2000, "Liabilities": 1500, "CashAndCashEquivalentsAtCarryingValue": 100}
    lines = [(year(number), flows), (f"{number}-12-31", balances)]
    filed = f"{number + 1}-02-20"
    serve_facts(
        sec, *(fact(name, when, value * MILLION, filed) for when, each in lines for name, value in each.items())
    )


def test_debt_that_is_pieced_together_is_set_against_the_printed_balance_sheet(sec):
    serve_year(sec, 2023, SeniorNotes=500, LineOfCredit=200)
    serve_reports(sec, annual_report())
    row = run("get_balance_sheet", "2024-03-01", symbol=FILER).rows[0]
    assert (row["total_debt"], row.get("doubtful")) == ((30 + 270 + 800) * MILLION, None)


def test_debt_that_fails_its_check_is_read_from_the_printed_balance_sheet(sec):
    serve_year(sec, 2023, LongTermDebtNoncurrent=4)
    serve_reports(sec, annual_report())
    result = run("get_balance_sheet", "2024-03-01", symbol=FILER)
    (row,) = result.rows
    assert [row[f"{side}_debt"] / MILLION for side in ("short_term", "long_term", "total")] == [300, 800, 1100]
    assert "doubtful" not in row
    assert "270,000,000 (“Lending”) + 800,000,000 (“Long-term debt" in result.origins["FY2023"]["total_debt"].note


def test_a_line_under_the_companys_own_concept_is_read_by_its_label(sec):
    serve_year(sec, 2023)
    serve_reports(sec, annual_report())
    result = run("get_cash_flow", "2024-03-01", symbol=FILER)
    assert result.rows[0]["free_cash_flow"] == (150 - 70) * MILLION
    assert result.origins["FY2023"]["capital_expenditure"].concept == "PlantAndTooling"


def test_a_whole_and_current_statement_needs_no_filing(sec):
    serve_year(sec, 2023, DebtCurrent=300, LongTermDebtNoncurrent=800)
    run("get_balance_sheet", "2024-03-01", symbol=FILER)
    assert not asked(sec, "submissions")


def test_a_late_report_counts_from_its_filing_date_and_is_named_if_it_cannot_be_read(sec):
    serve_year(sec, 2022, LongTermDebt=1100)
    serve_reports(sec, annual_report())
    assert run("get_income_statement", "2024-02-19", symbol=FILER).rows[0]["key"] == "FY2022"
    assert run("get_income_statement", "2024-02-20", symbol=FILER).rows[0]["key"] == "FY2023"
    serve_filings(sec, ("0000000008-24-000001", "20-F", "2024-04-18", "2023-12-31", "lost.htm"), cik=8)
    serve_facts(sec, fact("Revenues", year(2022), 900, "2023-04-18", "20-F"), cik=8)
    (note,) = of_kind(run("get_income_statement", "2024-05-01", symbol="CIK8").notes, "stale")
    assert "20-F filed 2024-04-18 is overdue" in note


def test_an_overdue_year_is_named_even_with_no_list_of_filings(sec):
    serve_year(sec, 2022)
    assert not of_kind(run("get_income_statement", "2024-02-01", symbol=FILER).notes, "stale")
    assert "overdue" in of_kind(run("get_income_statement", "2024-06-01", symbol=FILER).notes, "stale")[0]
