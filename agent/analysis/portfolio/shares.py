"""How many shares each transaction of one holding is for, on the footing of its prices.

Providers restate prices for splits and brokers do not restate trades. A split may be in the provider's list, in the
file or in both, and counts once.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from fractions import Fraction

import numpy as np

from agent.analysis.portfolio.quotes import Floats, Quotes
from agent.analysis.price_age import LONGEST_MARKET_BREAK_DAYS
from agent.market.files.instruments import OPTION
from agent.market.files.transactions import TRADES, Transaction
from sandbox.vocabulary.notes import Note

# Brokers print shares to three or four decimals, so a sale of everything can leave this much.
DUST = 5e-4


@dataclass
class Shares:
    """`units` are the shares that each transaction gains, as they stand after every one of `splits`.

    `unowned` is the part of each sale that was of shares which the file never shows arriving. `quotes` are adjusted
    for all the splits, and for nothing else.
    """

    units: Floats
    unowned: Floats
    quotes: Quotes | None
    splits: dict[int, float]
    notes: list[Note] = field(default_factory=list)

    def split_since(self, day: int) -> float:
        return math.prod(ratio for when, ratio in self.splits.items() if when > day)


def count_shares(symbol: str, own: Sequence[Transaction], quotes: Quotes | None, to_listing: Floats) -> Shares:
    """`own` is in order of date. `to_listing` converts each transaction's price to the currency of the quotes."""
    days = [each.date.toordinal() for each in own]
    shares = Shares(np.zeros(len(own)), np.zeros(len(own)), quotes and replace(quotes), {})
    spin_offs = _take_listed_splits(shares, own, days)
    factors = _factors(shares, symbol, own, days, to_listing)
    held, settled = 0.0, set()
    for index, each in enumerate(own):
        gained = each.shares_gained * factors[index]
        listed = _near(shares.splits, days[index]) if shares.splits else None
        if each.kind == "corporate_action" and gained * held > 0 and OPTION.fullmatch(symbol):
            gained = -gained  # An option's expiry closes it, though some brokers give it no sign.
        if each.kind == "split" or (listed and _restates_split(shares, each, held, listed)):
            if (listed or days[index]) not in settled:
                settled.add(listed or days[index])
                gained, scale = _split(shares, symbol, own, days, index, listed, to_listing)
                held *= scale
            else:
                gained = 0.0
        elif gained < 0 and each.kind != "short" and held + gained < 0:
            owned = max(held, 0)
            if -gained - owned > DUST * factors[index] or not owned:
                shares.unowned[index] = 1 - owned / -gained
            gained = -owned
        if gained and held and abs(held + gained) < min(DUST * factors[index], abs(held) * 1e-3):
            gained = -held
        shares.units[index] = gained
        held += gained
    for day in spin_offs:
        if abs(shares.units[np.array(days) < day].sum()) > DUST:
            shares.notes.append(_spin_off_note(symbol, day))
    return shares


def _near(splits: dict[int, float], day: int) -> int | None:
    return next((when for when in splits if abs(when - day) <= LONGEST_MARKET_BREAK_DAYS), None)


def _take_listed_splits(shares: Shares, own: Sequence[Transaction], days: list[int]) -> list[int]:
    """Yahoo lists a spin-off as a split with an odd ratio, such as 1.196. It adds no shares, so it is undone."""
    spin_offs, quotes = [], shares.quotes
    stated = {day: 1.0 for each, day in zip(own, days, strict=True) if each.kind == "split"}
    for day, ratio in ((quotes and quotes.splits) or {}).items():
        larger = max(ratio, 1 / ratio)
        if math.isclose(Fraction(larger).limit_denominator(10), larger, rel_tol=1e-4) or _near(stated, day):
            shares.splits[day] = ratio
        elif quotes:
            quotes.closes = np.where(quotes.days < day, quotes.closes * ratio, quotes.closes)
            spin_offs.append(day)
    return spin_offs


def _spin_off_note(symbol: str, day: int) -> Note:
    return Note(
        f"{symbol} had a spin-off or a stock dividend on {date.fromordinal(day)}. What it paid counts only if the "
        "file lists it as a corporate action.",
        "caveat",
    )


def _factors(
    shares: Shares, symbol: str, own: Sequence[Transaction], days: list[int], to_listing: Floats
) -> list[float]:
    """What each transaction's shares have since become. A trade that is already restated is not split again."""
    factors = np.ones(len(own))
    if not shares.splits or not shares.quotes:
        return factors.tolist()
    dates = np.array(days)
    paid = np.array([price_paid(each) for each in own]) * to_listing / shares.quotes.on(dates)
    for day, ratio in reversed(shares.splits.items()):
        factors[dates < day] *= ratio
    restated = factors.copy()
    off = np.abs(np.log(paid / factors))
    for day in [*shares.splits]:
        # As a file that was saved on this day would have it.
        factor = shares.split_since(day)
        gap = np.abs(np.log(paid / factor))
        better = (dates < day) & (gap < 0.15) & (gap + 0.15 < off)
        restated[better], off[better] = factor, gap[better]
    if (restated != factors).any():
        shares.notes.append(
            Note(f"Trades in {symbol} are already restated for splits, as their prices show.", "caveat")
        )
    return restated.tolist()


def price_paid(each: Transaction) -> float:
    """NaN for anything but a trade."""
    if each.kind not in TRADES or not each.quantity:
        return math.nan
    return each.price or abs(each.amount + each.fee) / each.quantity or math.nan


def _restates_split(shares: Shares, each: Transaction, held: float, listed: int) -> bool:
    """Some brokers book a split's new shares as shares received."""
    if each.kind not in ("transfer_in", "corporate_action", "buy") or each.amount or not held:
        return False
    after = held / shares.split_since(listed)
    return math.isclose(each.quantity, after - after / shares.splits[listed], rel_tol=1e-4)


def _split(
    shares: Shares,
    symbol: str,
    own: Sequence[Transaction],
    days: list[int],
    index: int,
    listed: int | None,
    to_listing: Floats,
) -> tuple[float, float]:
    """The units that the file's split adds, and the ratio by which it restates those before it."""
    day = days[index]
    later = shares.split_since(listed or day)
    # A reverse split is often two lines: the old shares out, and the new ones in.
    lines = [own[index], *(e for e in own[index + 1 : index + 4] if e.kind == "split" and e.date == own[index].date)]
    stated, ratio = sum(each.quantity for each in lines), own[index].ratio
    held = sum(units for units, when in zip(shares.units[:index], days, strict=False) if when < (listed or day)) / later
    if not held:
        return 0.0, 1.0
    if listed:
        known = shares.splits[listed]
        if math.isclose(ratio or stated, known, rel_tol=1e-3):
            return 0.0, 1.0
        # The broker pays cash for a fraction of a share.
        for after in () if ratio else (held / known + stated, stated):
            if abs(after - held) < 1:
                return (after - held) * later, 1.0
        shares.notes.append(
            Note(
                f"The split of {symbol} on {own[index].date} does not fit the shares held and the listed ratio of "
                f"{known:g}, which is used. Some transactions may be missing.",
                "suspect",
            )
        )
        return 0.0, 1.0
    jump, jump_day = _largest_move(shares.quotes, day)
    if not ratio:
        ratio = (held + stated) / held
        seen = jump if abs(math.log(jump)) > 0.3 else _last_paid(shares, own[:index], to_listing) / later
        # A typed 4 may mean four for one, which the prices show.
        if stated > 0 and ratio > 0 and abs(math.log(seen / stated)) < min(0.15, abs(math.log(seen / ratio))):
            ratio = stated
    if ratio <= 0:
        shares.notes.append(Note(f"The split of {symbol} on {own[index].date} leaves no shares: left out.", "suspect"))
        return 0.0, 1.0
    if quotes := shares.quotes:
        shows = abs(math.log(jump / ratio)) < abs(math.log(ratio)) / 2
        if shows or day > quotes.days[-1] or (quotes.splits is not None and abs(math.log(ratio)) < 0.2):
            cut = jump_day if shows else day
            quotes.closes = np.where(quotes.days < cut, quotes.closes / ratio, quotes.closes)
            quotes.notes = [note for note in quotes.notes if str(date.fromordinal(cut)) not in note.mentions]
    shares.units[:index] *= ratio
    shares.splits[day] = ratio
    return 0.0, ratio


def _largest_move(quotes: Quotes | None, day: int) -> tuple[float, int]:
    """Around a day, the close before over the close after, and the day of the latter."""
    if quotes is None:
        return 1.0, day
    near = np.flatnonzero((quotes.days[1:] >= day - 7) & (quotes.days[:-1] < day + 3))
    if not near.size:
        return 1.0, day
    falls = quotes.closes[near] / quotes.closes[near + 1]
    largest = np.abs(np.log(falls)).argmax()
    return float(falls[largest]), int(quotes.days[near[largest] + 1])


def _last_paid(shares: Shares, earlier: Sequence[Transaction], to_listing: Floats) -> float:
    """The last trade's price over that day's close."""
    for index in reversed(range(len(earlier))):
        if shares.quotes and not math.isnan(price := price_paid(earlier[index])):
            return float(price * to_listing[index] / shares.quotes.on(np.array([earlier[index].date.toordinal()]))[0])
    return math.nan
