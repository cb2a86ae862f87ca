"""The three statements as results: rows, the origin of every figure, and notes on what is derived or missing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from agent.evidence.result import Origin, Result, Row, Source
from agent.market.errors import NotFound
from agent.market.sec.books import Books
from agent.market.sec.checks import Figures
from agent.market.sec.client import filing_page
from agent.market.sec.companies import Company
from agent.market.sec.concepts import ANCHORS
from agent.market.sec.facts import Fact, days_between
from agent.market.sec.fields import checked_figures
from agent.market.sec.figures import Figure
from agent.market.sec.period_lines import PeriodLines
from agent.market.sec.periods import FiscalYear
from agent.market.sec.splits import factor_since
from sandbox.vocabulary.measures import MEASURES, measures_in, units_of
from sandbox.vocabulary.notes import Kind, Note
from sandbox.vocabulary.periods import Period

# A period that has none of these is only mentioned in passing, as an opening balance is.
ESSENTIAL = {
    "income_statement": ("revenue", "operating_income", "eps_diluted", "income_before_tax"),
    "balance_sheet": ("total_assets",),
    "cash_flow": ("operating_cash_flow",),
}
NOT_TAGGED = "null, as the filings tag no standard figure for it"
TOKEN_SHARES = 10_000
IN_WORDS = {"bank": "a bank", "insurer": "an insurer"}
METHODS = {
    ("income_statement", "quarter"): "Q4, where not reported, is the year minus nine months. Its EPS and "
    "share counts are derived from the averages for those two.",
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
    withheld: dict[str, dict[str, str]] = {}
    names = [measure.name for measure in measures_in(kind, company_kind=books.company_kind)]
    for key, year, quarter in _periods(books, period):
        every, failed = checked_figures(PeriodLines(books, year, quarter, period == "quarter"))
        if any(every.get(name) for name in ESSENTIAL[kind]):
            figures = {name: every[name] for name in names}
            table[key], withheld[key] = figures, failed
            values = {name: figure.value if figure else None for name, figure in figures.items()}
            rows.append({"key": key, "period_end": year.ends[quarter], **values})
            if doubts := {name: figure.doubt for name, figure in figures.items() if figure and figure.doubt}:
                rows[-1]["doubtful"] = doubts
        if len(rows) == limit:
            break
    title = f"{company.symbol} {kind.replace('_', ' ')}"
    if not rows:
        advice = " Foreign filers often report only years: try the annual period." if period == "quarter" else ""
        by_then = f" filed by {source.as_of}" if source.as_of else ""
        raise NotFound(f"Not found: the SEC has no {period} figures for the {title}{by_then}.{advice}")

    currency = books.facts.currency
    origins = {
        key: {name: _origin(books, company, figure) for name, figure in figures.items() if figure}
        for key, figures in table.items()
    }
    result = Result(
        title=f"{title}, {period}",
        values={
            "symbol": company.symbol,
            "name": books.facts.name,
            "currency": currency,
            "company_kind": books.company_kind,
        },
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
    if kind == "income_statement" and is_foreign(books):
        result.values["foreign_filer"] = True
        result.notes.append(f"In {currency}. EPS and share counts are for ordinary shares, not for any ADR.")
    result.notes += _notes(table, withheld, books.company_kind) + _changes_of_year_end(books, rows)
    return result


def _periods(books: Books, period: str) -> Iterator[tuple[str, FiscalYear, int]]:
    for year in reversed(books.years):
        for quarter in sorted(year.ends, reverse=True):
            if period != "annual":
                yield Period(year.number, quarter, trailing=period == "ttm").key, year, quarter
            elif quarter == 4:
                yield Period(year.number).key, year, quarter


def _term(fact: Fact) -> str:
    parts = f" = {fact.printed}" if fact.printed else ""
    return f"{fact.value:,} ({fact.concept.partition(':')[2]}, {fact.form} {fact.accession}{parts})"


def _origin(books: Books, company: Company, figure: Figure) -> Origin:
    first = figure.terms[0][1]
    note = figure.method
    if not note and (len(figure.terms) > 1 or first.printed):
        terms = (f"{'+' if sign > 0 else '−'} {_term(fact)}" for sign, fact in figure.terms)
        note = " ".join(terms).removeprefix("+ ")
    return Origin(
        concept=first.concept.partition(":")[2],
        form=first.form,
        accession=first.accession,
        filed=first.filed,
        url=filing_page(books.facts.other_filers.get(first.accession, company.cik), first.accession),
        note="; ".join(filter(None, [note, *dict.fromkeys(figure.caveats), figure.doubt])) or None,
    )


def _notes(table: dict[str, Figures], withheld: dict[str, dict[str, str]], company_kind: str) -> list[str]:
    """One note for each thing to be said and set of periods, naming the fields that it touches. Doubts come first."""
    touched: dict[tuple[Kind, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key, figures in table.items():
        for name, figure in figures.items():
            said: list[tuple[Kind, str]]
            if figure:
                said = [("caveat", caveat) for caveat in dict.fromkeys(figure.caveats)]
                said += [("doubtful", f"doubtful, because {figure.doubt}")] if figure.doubt else []
            elif name in withheld[key]:
                said = [("missing", f"withheld, because {withheld[key][name]}")]
            elif company_kind in MEASURES[name].not_for:
                said = [("missing", f"null, as it means nothing for {IN_WORDS[company_kind]}")]
            else:
                said = [("missing", NOT_TAGGED)]
            for each in said:
                touched[each][name].append(key)
    notes: list[str] = []
    for (kind, words), fields in sorted(touched.items(), key=lambda item: item[0][0] != "doubtful"):
        by_periods = defaultdict(list)
        for name, keys in fields.items():
            by_periods[tuple(keys)].append(name)
        for periods, names in by_periods.items():
            some = ", ".join(periods) if len(periods) < 4 else f"{len(periods)} periods, the latest {periods[0]}"
            text = f"{', '.join(names)}{'' if len(periods) == len(table) else f' ({some})'}: {words}."
            notes.append(Note(text, kind, names, periods))
    return notes


def _changes_of_year_end(books: Books, rows: list[Row]) -> list[str]:
    return [
        Note(f"The company changed its fiscal year: {Period(later.number).label} began on {later.start}.", "caveat")
        for earlier, later in pairwise(books.years)
        if rows[-1]["period_end"] < later.start and 20 < days_between(earlier.start, later.start) < 340
    ]


def is_foreign(books: Books) -> bool:
    latest = max(versions[-1] for line in ANCHORS for versions in books.facts.line(line).values())
    return not latest.form.startswith("10-")


def _add_share_count(result: Result, books: Books) -> None:
    """The latest share count and public float. Filers with several classes of stock have no count on the cover."""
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
    # A subsidiary, or a company before its listing, has a token hundred or thousand shares.
    if 0 < values.get("shares_outstanding", 0) <= TOKEN_SHARES < (result.rows[0]["total_assets"] or 0) / 1000:
        text = f"shares_outstanding: withheld, because {values['shares_outstanding']:,} is a token count."
        result.notes.append(Note(text, "missing", ["shares_outstanding"]))
        values = {}
    floats = books.facts.concept("dei", "EntityPublicFloat", "USD")
    result.values |= values | {"public_float": max(floats)[1].value if floats else None}
    result.units |= {"shares_outstanding": "shares", "public_float": "USD"}
