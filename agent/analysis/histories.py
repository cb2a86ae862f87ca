"""Price histories for the routines: which prices, over which window, and what must be said about them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial

from agent.analysis.data import DataSource
from agent.evidence.result import Result, ToolError
from agent.market.files import SUFFIXES
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note, of_kind, subjects_by_note

DEFAULT_YEARS = 5
# A little more than the default window, which ends on the last date that all the prices reach.
RECENT_YEARS = DEFAULT_YEARS + 0.1
# Fewer are fetched whole, so that other tools of the run can share them.
MANY_ASSETS = 20


@dataclass(frozen=True)
class History:
    """`prices` are by ISO date, oldest first, and count dividends where the source allows.

    `cut_before` is set where earlier prices were not asked for, and `fetch_whole` then gets them.
    """

    name: str
    prices: dict[str, float]
    last_close: float
    currency: str | None = None
    unit: str | None = None
    from_file: bool = False
    notes: list[str] = field(default_factory=list)
    cut_before: str = ""
    fetch_whole: Callable[[], History] | None = field(default=None, compare=False, repr=False)

    @property
    def last_date(self) -> str:
        return next(reversed(self.prices))

    def reaching_back(self, first: str) -> History:
        """With every price that there is from this date on."""
        return replace(self.fetch_whole(), name=self.name) if self.fetch_whole and self.cut_before > first else self


def names_a_file(symbol: str) -> bool:
    lowered = symbol.lower()
    return any(lowered.endswith(suffix) or f"{suffix}#" in lowered for suffix in SUFFIXES)


def fetch_history(context: DataSource, symbol: str, start: date | None, end: date | None) -> History:
    try:
        result = context.call("get_price_history", symbol=symbol, start=start, end=end).result
    except ToolError as error:
        if names_a_file(symbol) and "as column" in str(error) and "#" not in str(error):
            raise ToolError(
                f"{error} Give the symbol as {symbol}#COLUMN or, if each column is an asset, the file as symbols."
            ) from None
        raise
    return history_in(result, str(result.values.get("symbol") or symbol))


def fetch_histories(
    context: DataSource, symbols: list[str], start: date | None, end: date | None
) -> tuple[dict[str, History], dict[str, str]]:
    """What was found, and the reason for each failure."""
    return context.for_each(symbols, lambda source, symbol: fetch_history(source, symbol, start, end))


def recent_histories(
    context: DataSource, symbols: list[str], start: date | None, end: date | None
) -> tuple[dict[str, History], dict[str, str]]:
    """As `fetch_histories`, but many are cut to the default window. Whole histories are several times as long.

    If a benchmark or an exchange rate then moves the window back, `in_window` fetches the rest.
    """
    if start or len(symbols) < MANY_ASSETS or any(map(names_a_file, symbols)):
        return fetch_histories(context, symbols, start, end)

    def recent(source: DataSource, symbol: str) -> History:
        try:
            result = source.call("get_price_history", symbol=symbol, end=end, years=RECENT_YEARS).result
        except ToolError:  # Its prices may end before those years begin.
            return fetch_history(source, symbol, None, end)
        history = history_in(result, str(result.values.get("symbol") or symbol))
        fetch_whole = partial(fetch_history, context, symbol, None, end)
        return replace(history, cut_before=result.values["cut_before"], fetch_whole=fetch_whole)

    found, failures = context.for_each(symbols, recent)
    first = str(_years_before(min((each.last_date for each in found.values()), default=str(date.max)), DEFAULT_YEARS))
    too_short = [symbol for symbol, history in found.items() if history.cut_before > first]
    whole, lost = fetch_histories(context, too_short, None, end)
    return {symbol: whole.get(symbol, each) for symbol, each in found.items() if symbol not in lost}, failures | lost


def _years_before(day: str, years: int) -> date:
    return date.fromordinal(max(1, date.fromisoformat(day).toordinal() - round(365.25 * years)))


def history_in(result: Result, name: str) -> History:
    rows = [row for row in result.rows if row.get("close") is not None]
    if not rows:
        raise ToolError(f"{name} has no prices within those dates. Widen them.")
    notes = list(result.notes)
    if of_kind(notes, "guessed_column"):
        notes.append("If that column holds yields, rates or returns, these figures do not apply.")
    adjusted = [row for row in rows if row.get("adj_close") is not None]
    # Adjusted and unadjusted prices are never spliced: the join would read as a return.
    if len(adjusted) >= 0.95 * len(rows):
        prices = {row["key"]: row["adj_close"] for row in adjusted}
    else:
        prices = {row["key"]: row["close"] for row in rows}
        if result.units.get("close") != "points":
            notes.append(Note("There is no adjusted close, so returns leave out dividends.", "no_dividends"))
    if result.units.get("close") == "points":
        notes.append(Note("An index's level usually leaves out dividends.", "no_dividends"))
    currency, unit = result.values.get("currency"), result.units.get("close")
    return History(name, prices, rows[-1]["close"], currency, unit, result.source.provider == "file", notes)


def in_window(
    histories: Sequence[History], start: date | None, end: date | None, years: int | None = DEFAULT_YEARS
) -> list[History]:
    """Up to the last date that all reach. With no start, `years` back from there, or everything if `years` is None."""
    if start and end and start > end:
        raise ToolError(f"The start, {start}, is after the end, {end}.")
    last = min([str(end or date.max), *(history.last_date for history in histories)])
    first = str(start or (_years_before(last, years) if years else date.min))
    histories = [history.reaching_back(first) for history in histories]
    if latecomers := [history for history in histories if next(iter(history.prices)) > last]:
        ending = next((f"{each.name} ends" for each in histories if each.last_date == last), "the window ends")
        raise ToolError(
            f"These prices share no dates: {latecomers[0].name} starts on {next(iter(latecomers[0].prices))} and "
            f"{ending} on {last}. Leave one out, or choose other dates."
        )
    cut = [between(history, first, last) for history in histories]
    latest = max(history.last_date for history in histories)
    for before, after in zip(histories, cut, strict=True):
        if before.last_date == last and (date.fromisoformat(latest) - date.fromisoformat(last)).days > 10:
            after.notes.append(f"Its prices end on {last}, so the window ends there.")
    return cut


def between(history: History, first: str, last: str) -> History:
    """A flaw on a day outside the window does not touch what is computed within it."""
    flaws = of_kind(history.notes, "suspect", "caveat")
    outside = [note for note in flaws if note.mentions and (note.mentions[-1] <= first or note.mentions[0] > last)]
    prices = {day: price for day, price in history.prices.items() if first <= day <= last}
    return replace(history, prices=prices, notes=[note for note in history.notes if note not in outside])


def default_years(histories: Iterable[History]) -> int | None:
    return None if any(history.from_file for history in histories) else DEFAULT_YEARS


def one_history(context: DataSource, symbol: str, start: date | None, end: date | None) -> History:
    history = fetch_history(context, symbol, start, end)
    return in_window([history], start, end, default_years([history]))[0]


def by_name(histories: Iterable[History]) -> dict[str, dict[str, float]]:
    return {history.name: history.prices for history in histories}


def source_notes(histories: Sequence[History]) -> list[str]:
    """What the sources said, each thing once."""
    return [
        note if len(names) == len(histories) or note.kind == "sample" else note.but(f"{some_of(names)}: {note}")
        for note, names in subjects_by_note({history.name: history.notes for history in histories}).items()
    ]
