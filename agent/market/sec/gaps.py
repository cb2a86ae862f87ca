"""Statements with the gaps in company facts filled from the filings themselves.

The list of filings is asked for only when a report may be missing or a main line is, so most requests do without it.
"""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date, timedelta
from itertools import islice
from typing import Any

from agent.evidence.result import Result, Source, ToolError
from agent.market.sec.books import Books
from agent.market.sec.client import Edgar
from agent.market.sec.companies import Company
from agent.market.sec.company_kinds import GENERAL
from agent.market.sec.debt import debt
from agent.market.sec.facts import ANNUAL_FORMS, days_between
from agent.market.sec.filings import Filer
from agent.market.sec.period_lines import PeriodLines
from agent.market.sec.predecessors import with_predecessor
from agent.market.sec.printed_lines import printed_lines
from agent.market.sec.statements import statement
from agent.market.sec.tagged_reports import INLINE_TAGS_SINCE, TaggedReport, TaggedReports, forms_for
from sandbox.vocabulary.notes import Note

MAIN_LINES = (
    "revenue",
    "net_income",
    "total_assets",
    "cash",
    "total_debt",
    "operating_cash_flow",
    "capital_expenditure",
)
# Days from the end of one period until the report on the next may be out, and until a foreign filer's year is late.
NEXT_QUARTER_OUT, NEXT_YEAR_OUT, NEXT_YEAR_OVERDUE = 91 + 10, 365 + 15, 365 + 135
MOST_LATE_REPORTS = 4


def whole_statement(
    edgar: Edgar, company: Company, books: Books, kind: str, period: str, limit: int, source: Source
) -> Result:
    books, notes = with_predecessor(edgar, company, books)
    books, late_notes = _with_late_reports(edgar, company, books, period)
    result = statement(books, company, kind, period, limit, source)
    if _lacks_a_main_line(result, books) and (reports := _reports_behind(edgar, company, period)):
        lines = [line for report in reports for line in printed_lines(report, kind)]
        result = statement(Books(books.facts.with_printed(lines)), company, kind, period, limit, source)
    result.notes += [*late_notes, *notes]
    return result


def _with_late_reports(edgar: Edgar, company: Company, books: Books, period: str) -> tuple[Books, list[str]]:
    ends = [end for year in books.years for quarter, end in year.ends.items() if period != "annual" or quarter == 4]
    if not ends:
        return books, []
    yearly = period == "annual" or all(set(year.ends) == {4} for year in books.years[-2:])
    age = days_between(max(ends), (edgar.as_of or date.today()).isoformat())
    if age < (NEXT_YEAR_OUT if yearly else NEXT_QUARTER_OUT):
        return books, []
    try:
        reports = TaggedReports(Filer(edgar, company), forms_for("annual" if yearly else "quarter"))
        reports.earliest_end = (date.fromisoformat(max(ends)) + timedelta(30)).isoformat()
        late = list(islice(reports, MOST_LATE_REPORTS))
    except ToolError:
        text = f"A later report is overdue in the SEC's company facts: the latest period here ended on {max(ends)}."
        return books, [Note(text, "stale")] if age > NEXT_YEAR_OVERDUE else []
    notes: list[str] = []
    if unread := [filing for filing, _ in reports.failures if not late or filing.filed > late[0].filing.filed]:
        text = f"These are not the latest figures: the {unread[0].form} filed {unread[0].filed} is overdue"
        notes.append(Note(f"{text} in the SEC's company facts, and could not be read.", "stale"))
    facts = books.facts
    for report in late:
        facts = facts.joined(_as_company_facts(report))
        notes.append(f"The SEC's company facts lack the {report.name}, so it was read from the filing itself.")
    return (Books(facts) if late else books), notes


def _lacks_a_main_line(result: Result, books: Books) -> bool:
    """In the latest period. A company that pays no interest may have no debt, and a lender spends little on plant."""
    row = result.rows[0]
    lacking = {name for name in MAIN_LINES if name in row and (row[name] is None or name in row.get("doubtful", {}))}
    latest = PeriodLines(books, books.years[-1], max(books.years[-1].ends), is_quarter=False)
    if "total_debt" in row and debt(latest).is_pieced_together:
        lacking.add("total_debt")
    pays_interest = any(latest.each("interest_expense", "interest_paid"))
    if books.company_kind != GENERAL:
        lacking.discard("capital_expenditure")
    elif row.get("total_debt") is None and not pays_interest and latest("current_liabilities"):
        lacking.discard("total_debt")
    return bool(lacking) and row["period_end"] > INLINE_TAGS_SINCE


def _reports_behind(edgar: Edgar, company: Company, period: str) -> list[TaggedReport]:
    """The latest annual report and, unless years were asked for, the latest quarterly one."""
    kinds: Iterable[set[str]] = [ANNUAL_FORMS] if period == "annual" else [ANNUAL_FORMS, {"10-Q"}]
    try:
        filer = Filer(edgar, company)
        return [report for forms in kinds for report in islice(TaggedReports(filer, forms), 1)]
    except ToolError:
        return []


def _as_company_facts(report: TaggedReport) -> dict[str, Any]:
    """The report's company-wide numbers, as the SEC will list them. Of two roundings of one, the finer is kept."""
    filing, named = report.filing, report.period((report.end, 0))
    labels = {"accn": filing.accession, "form": filing.form, "filed": filing.filed, "fy": named and named.year}
    labels["fp"] = "FY" if report.quarter == 4 else f"Q{report.quarter}"
    numbers = [number for number in report.tags.numbers if not number.dimensions and number.value is not None]
    finest = {(n.concept, n.unit, n.start, n.end): n for n in sorted(numbers, key=lambda n: -n.precision)}
    facts: dict[str, Any] = {}
    for (concept, unit, start, end), number in finest.items():
        taxonomy, _, name = concept.partition(":")
        units = facts.setdefault(taxonomy, {}).setdefault(name, {"units": {}})["units"]
        units.setdefault(unit, []).append({"start": start, "end": end, "val": number.value, **labels})
    return facts
