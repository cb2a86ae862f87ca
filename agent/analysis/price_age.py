"""When a close is too old to stand for a day's price, and what a reader is told then."""

from __future__ import annotations

from collections.abc import Collection
from datetime import date

from sandbox.vocabulary.notes import Note

LONGEST_MARKET_BREAK_DAYS = 10


def is_stale(priced_on: date, wanted: date | None) -> bool:
    """With no day `wanted`, today's price is."""
    return ((wanted or date.today()) - priced_on).days > LONGEST_MARKET_BREAK_DAYS


def stale_prices(priced_on: Collection[date], wanted: date | None) -> list[Note]:
    """A warning for the top of a report or panel, from the day of each holding's price. Sample data has its own.

    It names no holding, since a shared report keeps its warnings.
    """
    stale = [day for day in priced_on if is_stale(day, wanted)]
    if not stale:
        return []
    which = "the holdings are" if len(stale) == len(priced_on) else "some holdings are"
    when = " to ".join(map(str, sorted({min(stale), max(stale)})))
    day = f"those of {wanted}" if wanted else "today's"
    return [Note(f"Stale prices: {which} valued as of {when}, so these figures are not {day}.", "bias")]
