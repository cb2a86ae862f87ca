"""A statement with every line that the company prints, each under its own XBRL tag."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from agent.evidence.result import Result, Scope
from agent.market.sec.concepts import tagged_as
from agent.market.sec.filings import Filer
from agent.market.sec.inline import TaggedNumber
from agent.market.sec.tagged_reports import TaggedReport, TaggedReports, forms_for, span_of
from sandbox.vocabulary.measures import MEASURES
from sandbox.vocabulary.notes import Note
from sandbox.vocabulary.periods import Period

NET_INCOME = tagged_as("net_income", "group_profit")
# What each statement must hold, in printed order. One that runs over a page has these in successive tables.
LANDMARKS = {
    "income_statement": (tagged_as("revenue", "operating_income", "income_before_tax", "income_tax"), NET_INCOME),
    "balance_sheet": (
        tagged_as("total_assets"),
        ["us-gaap:LiabilitiesAndStockholdersEquity", "ifrs-full:EquityAndLiabilities", "ifrs-full:Equity"],
    ),
    "cash_flow": (tagged_as("operating_cash_flow", "cash_from_operations"), tagged_as("financing_cash_flow")),
}
COMPREHENSIVE_INCOME = {
    "us-gaap:ComprehensiveIncomeNetOfTax",
    "us-gaap:ComprehensiveIncomeNetOfTaxIncludingPortionAttributableToNoncontrollingInterest",
    "ifrs-full:ComprehensiveIncome",
}
TITLES = {"income_statement": "income statement", "balance_sheet": "balance sheet", "cash_flow": "cash flow statement"}
UNITS = {"shares": "shares", "pure": "fraction"}
MEASURE_OF = {concept: name for name in MEASURES for concept in tagged_as(name)}
MOST_REPORTS_WITH_NONE = 3

Column = tuple[TaggedReport, list[TaggedNumber]]


def statement_as_reported(filer: Filer, kind: str, period: str, limit: int) -> Result:
    """Each period as first filed, or as a later report repeats it where its own cannot be read."""
    reports = TaggedReports(filer, forms_for(period))
    columns: dict[Period, Column] = {}
    for read, report in enumerate(reports, 1):
        columns |= {when: (report, numbers) for when, numbers in _columns(report, kind, period).items()}
        newest = sorted(columns, reverse=True)[:limit]
        if len(newest) == limit:
            reports.earliest_end = columns[newest[-1]][1][-1].end
        elif not columns and read == MOST_REPORTS_WITH_NONE:
            break
    if not columns:
        raise reports.nothing_found(f"tagged {TITLES[kind]} for period={period}")
    shown = {when: columns[when] for when in sorted(columns, reverse=True)[:limit]}
    latest = next(iter(shown.values()))[0]
    result = Result(
        title=f"{filer.name} {TITLES[kind]} as reported",
        values={"symbol": filer.company.symbol, "period": period},
        keyed_by="period",
        source=latest.source,
        notes=reports.notes(latest, "statements", short=len(shown) < limit),
    )
    for when, (report, numbers) in shown.items():
        _add_row(result, when, report, numbers)
    result.rows = [row | {name: row.get(name) for name in result.columns} for row in result.rows]
    result.notes.append(
        Note("Lines are as first filed, with the signs of their tags: payments are positive.", "caveat")
    )
    if period == "quarter" and kind != "balance_sheet":
        text = "No fourth quarter is reported as such. A key that ends in YTD covers the year up to that quarter."
        result.notes.append(Note(text, "advice"))
    return result


def statement_numbers(report: TaggedReport, kind: str) -> list[TaggedNumber]:
    """The company-wide numbers of a printed statement, in order. It is the first that holds all its landmarks."""
    by_table = defaultdict(list)
    for number in report.tags.numbers:
        if not number.dimensions and number.table is not None:
            by_table[number.table].append(number)
    tables = list(by_table.values())
    opening, closing = LANDMARKS[kind]
    for first, table in enumerate(tables):
        last = next((at for at in range(first, min(first + 2, len(tables))) if _holds(tables[at], closing)), None)
        if last is not None and _holds(table, opening):
            following = tables[last + 1 : last + 2]
            last += kind == "income_statement" and any(_holds(each, COMPREHENSIVE_INCOME) for each in following)
            return [number for each in tables[first : last + 1] for number in each]
    return []


def _holds(table: list[TaggedNumber], concepts: Collection[str]) -> bool:
    return any(number.concept in concepts for number in table)


def _columns(report: TaggedReport, kind: str, period: str) -> dict[Period, list[TaggedNumber]]:
    numbers = [n for n in statement_numbers(report, kind) if n.unit.partition("/")[0] in (report.currency, *UNITS)]
    columns: dict[Period, list[TaggedNumber]] = defaultdict(list)
    for number in numbers:
        span = span_of(number)
        if span and (when := report.period(span)) and (span[1] == 0) == (kind == "balance_sheet"):
            columns[when].append(number)
    if kind == "balance_sheet":
        years = {Period(when.year): column for when, column in columns.items() if when.quarter == 4}
        return columns if period == "quarter" else years
    for column in columns.values():
        # A cash flow statement ends with the closing balance of cash.
        column += [number for number in numbers if number.start is None and number.end == column[0].end]
    if period == "annual":
        return {when: column for when, column in columns.items() if not when.quarter}
    wanted = (when for when in columns if when.is_quarter or (when.to_date and when.closing not in columns))
    return {when: columns[when] for when in wanted}


def _add_row(result: Result, when: Period, report: TaggedReport, numbers: list[TaggedNumber]) -> None:
    result.rows.append({"key": when.key})
    for number in numbers:
        name = number.concept.rpartition(":")[2].lower()
        if result.rows[-1].get(name) is None:
            result.rows[-1][name] = number.value
            result.origins.setdefault(when.key, {})[name] = report.origin(number)
            unit = UNITS.get(number.unit, number.unit.replace("/shares", "/share"))
            result.units.setdefault(name, unit)
            result.columns.setdefault(name, Scope(measure=MEASURE_OF.get(number.concept), label=number.label or None))
            result.cells.setdefault(when.key, {})[name] = Scope(period=when.key, end=number.end, unit=unit)
