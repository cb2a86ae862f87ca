"""What may be wrong with a daily price history, from a file or a provider. Each note mentions the days concerned."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache
from itertools import pairwise

from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note

Closes = Mapping[str, float | None]  # By ISO date, oldest first.

SPLIT_RATIOS = (2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50, 100)
SPLIT_TOLERANCE = 0.1
LEAST_SPLIT = 1.4  # A smaller one cannot be told from a bad day.
MOST_JUMPS = 5
LONGEST_HOLIDAY = 6  # In weekdays, as at the Chinese New Year.
LEAST_DAYS_OF_A_DAILY_SERIES = 20
US_LISTING = re.compile(r"[A-Z]{1,5}(?:[-.][ABC])?|\^(?:GSPC|IXIC|DJI)")
_WEEKEND = (5, 3)  # From a Friday, whose ordinal leaves 5 when divided by 7, to three days later.
_REMEDY = "Returns and risk across that date are then wrong"


def file_checks(closes: Closes) -> list[str]:
    """Nothing else says whether a file's prices are adjusted, so any jump by a usual split ratio is suspect."""
    return [*_jumps(closes, _moves(closes))[:MOST_JUMPS], *_gaps(list(closes), in_the_us=False)]


def provider_checks(
    symbol: str, closes: Closes, listed_splits: Callable[[], Mapping[str, float]], null_days: Sequence[str] = ()
) -> list[str]:
    """A jump is suspect where the provider lists that very split. Any other is more likely a real move.

    `listed_splits` maps a day to new shares per old share, and is called only if there is a jump.
    """
    moves = _moves(closes)
    splits = listed_splits() if moves else {}
    unapplied = {day: ratio for day, fall in moves.items() if (ratio := _split_near(day, fall, splits))}
    notes: list[str] = [
        Note(
            f"The {split_in_words(ratio)} on {day} was not applied to earlier prices. {_REMEDY}.",
            "suspect",
            mentions=[day],
        )
        for day, ratio in unapplied.items()
    ]
    others = [note.but(kind="caveat") for note in _jumps(closes, moves) if note.mentions[0] not in unapplied]
    notes += [] if symbol.startswith("^") else others[-MOST_JUMPS:]
    if null_days:
        notes.append(_absent("The provider sent no close", null_days))
    return notes + _gaps(sorted([*closes, *null_days]), bool(US_LISTING.fullmatch(symbol)))


def _moves(closes: Closes) -> dict[str, float]:
    """For each day with a large move, the price before over the price after."""
    least = LEAST_SPLIT * (1 - SPLIT_TOLERANCE)
    return {
        day: old / new
        for (_, old), (day, new) in pairwise(closes.items())
        if old and new and old / new > 0 and not 1 / least < old / new < least
    }


def _split_near(day: str, fall: float, splits: Mapping[str, float]) -> float | None:
    for listed, ratio in splits.items():
        near = abs((date.fromisoformat(listed) - date.fromisoformat(day)).days) <= 4
        if near and max(ratio, 1 / ratio) >= LEAST_SPLIT and abs(fall / ratio - 1) <= SPLIT_TOLERANCE:
            return ratio
    return None


def _jumps(closes: Closes, moves: Mapping[str, float]) -> list[Note]:
    ratios = {day: ratio for day, fall in moves.items() if (ratio := usual_split_ratio(fall))}
    following = dict(pairwise(closes)) if ratios else {}
    returns_from_a_spike = {following.get(day) for day in ratios}
    notes = []
    for day, ratio in ratios.items():
        if day in returns_from_a_spike:
            continue
        if following.get(day) in ratios:
            text = f"The price on {day} is far from both its neighbours, and looks unadjusted or mistyped."
            remedy = "remove the row, or start after it"
        else:
            text = (
                f"The jump on {day} looks like an unadjusted {split_in_words(ratio)}, unless the price really moved so."
            )
            remedy = "use adjusted prices, or start after it"
        notes.append(Note(f"{text} {_REMEDY}: {remedy}.", "suspect", mentions=[day]))
    return notes


def usual_split_ratio(fall: float) -> float | None:
    jump = max(fall, 1 / fall)
    ratio = min(SPLIT_RATIOS, key=lambda ratio: abs(jump / ratio - 1))
    if abs(jump / ratio - 1) > SPLIT_TOLERANCE:
        return None
    return ratio if fall > 1 else 1 / ratio


def split_in_words(ratio: float) -> str:
    return f"{ratio:g}-for-1 split" if ratio > 1 else f"1-for-{1 / ratio:g} reverse split"


def _gaps(keys: list[str], in_the_us: bool) -> list[str]:
    """Holidays are known for US exchanges only. Elsewhere a gap must be longer than any holiday."""
    days = list(map(date.toordinal, map(date.fromisoformat, keys)))
    steps = [(before, after) for before, after in pairwise(days) if after - before > 1]
    if len(days) < LEAST_DAYS_OF_A_DAILY_SERIES or 2 * len(steps) > len(days):
        return []
    between = (range(before + 1, after) for before, after in steps if (before % 7, after - before) != _WEEKEND)
    gaps = [[day for day in map(date.fromordinal, gap) if day.weekday() < 5] for gap in between]
    if in_the_us:
        missing = [day for gap in gaps for day in gap if day not in _us_holidays(day.year)]
    else:
        missing = [day for gap in gaps if len(gap) > LONGEST_HOLIDAY for day in gap]
    return [_absent("There is no price", list(map(str, missing)))] if missing else []


@cache
def _us_holidays(year: int) -> frozenset[date]:
    from holidays.financial.ny_stock_exchange import NYSE

    return frozenset(NYSE(years=year))


def _absent(lead: str, days: Sequence[str]) -> Note:
    text = f"{lead} for {some_of(list(reversed(days)), 3)}, so the next change covers more than one trading day."
    return Note(text, "caveat", mentions=sorted({days[0], days[-1]}))
