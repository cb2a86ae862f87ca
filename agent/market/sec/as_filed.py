"""A company's latest twelve months as they stood after each of its filings, with no later restatement."""

from __future__ import annotations

import hashlib
import json
import threading
from typing import Any

from cachetools import LRUCache, cached

from agent.evidence.result import Result, Row, Source
from agent.market.errors import NotFound
from agent.market.sec.books import Books
from agent.market.sec.companies import Company
from agent.market.sec.concepts import ANCHORS
from agent.market.sec.facts import Facts, days_between
from agent.market.sec.fields import checked_figures
from agent.market.sec.period_lines import PeriodLines
from agent.market.sec.statements import is_foreign
from sandbox.vocabulary.formulas import compute, over
from sandbox.vocabulary.measures import measures_in, units_of
from sandbox.vocabulary.periods import Period

GROWING = ("revenue", "gross_profit", "operating_income", "net_income", "eps_diluted", "free_cash_flow")
LINES = (
    *GROWING,
    "ebitda",
    "operating_cash_flow",
    "dividends_paid",
    "shares_diluted",
    "total_assets",
    "total_equity",
    "total_debt",
    "liquid_assets",
)
RATIOS = tuple(measure.name for measure in measures_in("ratios"))
GROWTH = tuple(f"{name}_growth" for name in GROWING)
METHOD = (
    "Each row is keyed by a filing's date, and holds the latest twelve months as they were known on that day. EPS and "
    "share counts are not adjusted for later splits. A figure that failed a check is null."
)


def figures_as_filed(body: bytes, books: Books, company: Company, source: Source) -> Result:
    """`books` are of all that may be read of the `body`, which is the SEC's company facts."""
    days = {fact.filed for line in ANCHORS for versions in books.facts.line(line).values() for fact in versions}
    rows = [dict(row) for row in _rows(body, tuple(sorted(days)), books.facts.currency)]
    if not rows:
        raise NotFound(f"Not found: the SEC has no statements of {company.symbol}.")
    currency = books.facts.currency
    return Result(
        title=f"{company.symbol} figures as filed",
        values={
            "symbol": company.symbol,
            "name": books.facts.name,
            "currency": currency,
            "foreign_filer": is_foreign(books),
            "splits_first_filed": {split.first_filed: split.ratio for split in books.splits},
        },
        rows=rows,
        units=units_of((*LINES, *RATIOS), currency) | dict.fromkeys(GROWTH, "fraction"),
        source=source.model_copy(update={"as_of": rows[-1]["key"]}),
        notes=[METHOD],
    )


@cached(LRUCache(100), key=lambda body, *rest: (hashlib.sha256(body).digest(), *rest), lock=threading.Lock())
def _rows(body: bytes, days: tuple[str, ...], currency: str) -> list[Row]:
    """The books are opened afresh for each filing, which takes seconds, and one backtest is often followed by more."""
    document = json.loads(body)
    known = {day: _known_on(Books(Facts(document, day)), currency) for day in days}
    return [{"key": day, **row} for day, row in known.items() if row]


def _known_on(books: Books, currency: str) -> Row | None:
    ends = sorted(((end, year, quarter) for year in books.years for quarter, end in year.ends.items()), key=_end)
    if not ends or books.facts.currency != currency:
        return None
    end, year, quarter = ends[-1]
    now = _sound_figures(PeriodLines(books, year, quarter, is_quarter=False))
    earlier = next((each for each in ends if 350 <= days_between(_end(each), end) <= 380), None)
    before = _sound_figures(PeriodLines(books, *earlier[1:], is_quarter=False)) if earlier else {}
    meaningless = {measure.name for measure in measures_in("ratios") if books.company_kind in measure.not_for}
    multiples = {f"{name}_growth": over(now.get(name), before.get(name)) for name in GROWING}
    return (
        {"period": Period(year.number, quarter, trailing=True).key, "period_end": end}
        | {name: now[name] if name in now else compute(name, now) for name in LINES}
        | {name: None if name in meaningless else compute(name, now, before) for name in RATIOS}
        | {name: None if multiple is None else multiple - 1 for name, multiple in multiples.items()}
    )


def _end(period: tuple[Any, ...]) -> str:
    return period[0]


def _sound_figures(lines: PeriodLines) -> dict[str, float | None]:
    figures = checked_figures(lines)[0]
    return {name: figure.value if figure and not figure.doubt else None for name, figure in figures.items()}
