"""The three statements as results: rows, the origin of every figure, and notes on what is derived or missing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from agent.evidence.result import Origin, Result, Row, Source
from agent.market.errors import NotFound
from agent.market.sec.client import filing_page
from agent.market.sec.companies import Company
from agent.market.sec.concepts import ANCHORS, PER_SHARE, SHARE_COUNTS
from agent.market.sec.debt import LAST_YEAR, Lookup
from agent.market.sec.fields import field
from agent.market.sec.figures import Books, Figure, total
from agent.market.sec.periods import FiscalYear
from agent.market.sec.splits import factor_since
from sandbox.vocabulary.measures import measures_in, units_of
from sandbox.vocabulary.notes import Note
from sandbox.vocabulary.periods import Period

Figures = dict[str, Figure | None]
# A period that has none of these is only mentioned in passing, as an opening balance is.
ESSENTIAL = {
    "income_statement": ("revenue", "operating_income", "eps_diluted", "income_before_tax"),
    "balance_sheet": ("total_assets",),
    "cash_flow": ("operating_cash_flow",),
}
NOT_TAGGED = "null, as the filings tag no standard figure for it"
METHODS = {
    ("income_statement", "quarter"): "Q4, where not reported, is the year minus nine months. That does not hold for "
    "EPS or share counts, which are then left empty.",
    ("cash_flow", "quarter"): "Cash flows are filed year-to-date: each quarter is the change from the one before.",
    (
        "income_statement",
        "ttm",
    ): "TTM is the last fiscal year plus this year to date, minus the same part of last year.",
    ("cash_flow", "ttm"): "TTM is the last fiscal year plus this year to date, minus the same part of last year.",
    ("balance_sheet", "ttm"): "Balances are those at the end of each twelve months.",
}


def statement(books: Books, company: Company, kind: str, period: str, limit: int, source: Source) -> Result:
    rows: list[Row] = []
    table: dict[str, Figures] = {}
    for key, year, quarter in _periods(books, period):
        figures = _figures(books, kind, period, year, quarter)
        if any(figures[name] for name in ESSENTIAL[kind]):
            table[key] = figures
            values = {name: figure.value if figure else None for name, figure in figures.items()}
            rows.append({"key": key, "period_end": year.ends[quarter], **values})
        if len(rows) == limit:
            break
    title = f"{company.symbol} {kind.replace('_', ' ')}"
    if not rows:
        advice = " Foreign filers often report only years: try the annual period." if period == "quarter" else ""
        by_then = f" filed by {source.as_of}" if source.as_of else ""
        raise NotFound(f"Not found: the SEC has no {period} figures for the {title}{by_then}.{advice}")

    currency = books.facts.currency
    origins = {
        key: {name: _origin(company, figure) for name, figure in figures.items() if figure}
        for key, figures in table.items()
    }
    result = Result(
        title=f"{title}, {period}",
        values={"symbol": company.symbol, "name": books.facts.name, "currency": currency},
        rows=rows,
        units=units_of(rows[0], currency),
        source=source.model_copy(update={"as_of": max(o.filed or "" for r in origins.values() for o in r.values())}),
        notes=[METHODS[kind, period]] if (kind, period) in METHODS else [],
        origins=origins,
    )
    if kind == "balance_sheet":
        _add_share_count(result, books)
    if kind == "income_statement" and books.splits:
        result.values["share_basis_since"] = books.splits[-1].first_filed
    if kind == "income_statement" and _is_foreign(books):
        result.values["foreign_filer"] = True
        result.notes.append(f"In {currency}. EPS and share counts are for ordinary shares, not for any ADR.")
    result.notes += _caveats(table, period)
    if period == "quarter" and kind != "balance_sheet":
        result.notes += _unreconciled(books, ESSENTIAL[kind][0], table)
    return result


def _periods(books: Books, period: str) -> Iterator[tuple[str, FiscalYear, int]]:
    for year in reversed(books.years):
        for quarter in sorted(year.ends, reverse=True):
            if period != "annual":
                yield Period(year.number, quarter, trailing=period == "ttm").key, year, quarter
            elif quarter == 4:
                yield Period(year.number).key, year, quarter


def _figures(books: Books, kind: str, period: str, year: FiscalYear, quarter: int) -> Figures:
    @cache
    def get(line: str) -> Figure | None:
        if line.startswith(LAST_YEAR):
            return books.reported(line.removeprefix(LAST_YEAR), (year.previous.end, 0)) if year.previous else None
        if kind == "balance_sheet":
            return books.reported(line, (year.ends[quarter], 0))
        return books.quarter(line, year, quarter) if period == "quarter" else books.trailing(line, year, quarter)

    figures = {line.name: field(line.name, get) for line in measures_in(kind)}
    if kind == "income_statement" and period == "ttm" and quarter < 4:
        figures |= {f"eps_{basis}": _trailing_eps(get, basis) for basis in ("basic", "diluted")}
    return figures


def _trailing_eps(get: Lookup, basis: str) -> Figure | None:
    earnings, shares = get("net_income_to_common") or field("net_income", get), get(f"shares_{basis}")
    if not (earnings and shares and shares.value > 0):
        added = get(f"eps_{basis}")
        return added and added.but("added up from filed EPS, which is approximate; no share counts are tagged")
    method = f"Twelve months' earnings of {earnings.value:,} over {shares.value:,} average shares"
    figure = replace(earnings, value=round(earnings.value / shares.value, 4), method=method)
    return figure.but("twelve months' earnings over their average share count; not a filed figure")


def _origin(company: Company, figure: Figure) -> Origin:
    first = figure.terms[0][1]
    note = figure.method
    if not note and len(figure.terms) > 1:
        note = " ".join(
            f"{'+' if sign > 0 else '−'} {f.value:,} ({f.concept.partition(':')[2]}, {f.form} {f.accession})"
            for sign, f in figure.terms
        ).removeprefix("+ ")
    return Origin(
        concept=first.concept.partition(":")[2],
        form=first.form,
        accession=first.accession,
        filed=first.filed,
        url=filing_page(company.cik, first.accession),
        note="; ".join(filter(None, [note, *dict.fromkeys(figure.caveats)])) or None,
    )


def _caveats(table: dict[str, Figures], period: str) -> list[str]:
    """One note for each caveat and set of periods, naming the fields that it touches."""
    touched: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key, figures in table.items():
        for name, figure in figures.items():
            explained = period == "quarter" and key.endswith("Q4") and name in (*PER_SHARE, *SHARE_COUNTS)
            missing = () if explained else (NOT_TAGGED,)
            for caveat in dict.fromkeys(figure.caveats if figure else missing):
                touched[caveat][name].append(key)
    notes: list[str] = []
    for caveat, fields in touched.items():
        by_periods = defaultdict(list)
        for name, keys in fields.items():
            by_periods[tuple(keys)].append(name)
        for periods, names in by_periods.items():
            some = ", ".join(periods) if len(periods) < 4 else f"{len(periods)} periods, the latest {periods[0]}"
            text = f"{', '.join(names)}{'' if len(periods) == len(table) else f' ({some})'}: {caveat}."
            notes.append(Note(text, "missing" if caveat == NOT_TAGGED else "caveat", names, periods))
    return notes


def _unreconciled(books: Books, line: str, table: dict[str, Figures]) -> list[str]:
    """A restatement reaches a year's total for longer than it reaches the year's quarters."""
    apart = []
    for year in books.years:
        if len(year.ends) == 4 and any(Period(year.number, quarter).key in table for quarter in year.ends):
            whole, quarters = books.trailing(line, year, 4), [books.quarter(line, year, q) for q in year.ends]
            added = total(*quarters)
            if whole and added and all(quarters) and abs(added.value - whole.value) > 0.002 * abs(whole.value):
                apart.append(Period(year.number).label)
    return [f"The quarters of {', '.join(apart)} do not add up to the year: only part was restated."] if apart else []


def _is_foreign(books: Books) -> bool:
    latest = max(versions[-1] for line in ANCHORS for versions in books.facts.line(line).values())
    return not latest.form.startswith("10-")


def _add_share_count(result: Result, books: Books) -> None:
    """The latest share count. Filers with several classes of stock have no count on the cover."""
    period_end = result.rows[0]["period_end"]
    values: dict[str, Any] = {}
    counts = books.facts.concept("dei", "EntityCommonStockSharesOutstanding", "shares")
    counts = [(span, fact) for span, fact in counts if span[0] >= period_end and fact.value > 0]
    if counts:
        (day, _), latest = max(counts)
        if len({fact.value for _, fact in counts if fact.accession == latest.accession}) == 1:
            shares = round(latest.value * factor_since(books.splits, latest.filed))
            values = {"shares_outstanding": shares, "shares_outstanding_date": day}
    if not values and (figure := books.reported("shares_outstanding", (period_end, 0))):
        values = {"shares_outstanding": figure.value, "shares_outstanding_date": period_end}
    result.values |= values
    result.units["shares_outstanding"] = "shares"
