"""A statement's rows in one currency, checked against the totals that it states."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from agent.market.files.entries import Entry
from agent.market.files.summaries import Summary
from sandbox.vocabulary.notes import Note

TOLERANCE = 0.0005
# A broker's exchange rate is not quite the market's close.
CONVERTED_TOLERANCE = 0.01
MOST_DIFFERENCES = 5


class Rate(NamedTuple):
    """What one unit of a currency is worth in another, and where that is stated."""

    value: float
    source: str
    from_market: bool = True


# From one currency to another, on a day or else the latest.
FindRate = Callable[[str, str, date | None], Rate | None]


@dataclass
class Exchange:
    """`rates` are into `currency`, the statement's own."""

    currency: str | None
    rates: dict[str, Rate]

    def rate(self, currency: str | None) -> float | None:
        if currency in (None, self.currency):
            return 1
        return self.rates[currency].value if currency in self.rates else None

    def worth(self, entry: Entry) -> float | None:
        rate = self.rate(entry.currency)
        return None if rate is None or entry.market_value is None else entry.market_value * rate


def exchange(
    entries: list[Entry], totals: list[Entry], stated: str | None, day: date | None, find_rate: FindRate | None
) -> Exchange:
    """The file's own rates come first: a total that is repeated in the statement's currency gives one."""
    held = list(dict.fromkeys(entry.currency for entry in entries if entry.currency))
    of_totals = [total.currency for total in totals if total.currency]
    currency = stated or next(iter(of_totals[-1:] + held if len(held) > 1 else held), None)
    rates: dict[str, Rate] = {}
    lines = sorted(entry.line for entry in entries)
    for own, restated in itertools.pairwise(totals):
        adjacent = bisect.bisect(lines, own.line) == bisect.bisect(lines, restated.line)
        foreign = own.currency != currency == restated.currency
        if adjacent and foreign and own.currency and own.market_value and restated.market_value:
            source = f"the file's own, from lines {own.line} and {restated.line}"
            rates.setdefault(own.currency, Rate(restated.market_value / own.market_value, source, False))
    for other in held:
        if currency and other != currency and other not in rates and find_rate:
            rates |= {other: rate} if (rate := find_rate(other, currency, day)) else {}
    return Exchange(currency, rates)


class Ledger:
    """Sums of runs of entries, in the statement's currency. A run with an unknown value has none."""

    def __init__(self, entries: list[Entry], money: Exchange) -> None:
        self.lines = [entry.line for entry in entries]
        worth = [money.worth(entry) for entry in entries]
        invested = [0 if e.instrument == "cash" else each or 0 for e, each in zip(entries, worth, strict=True)]
        self._all = [0, *itertools.accumulate(each or 0 for each in worth)]
        self._invested = [0, *itertools.accumulate(invested)]
        self._unconverted = [0, *itertools.accumulate(money.rate(entry.currency) is None for entry in entries)]

    def sums(self, start: int, end: int) -> list[float]:
        """With cash, without it, and of the cash alone."""
        if self._unconverted[end] > self._unconverted[start]:
            return []
        whole, invested = self._all[end] - self._all[start], self._invested[end] - self._invested[start]
        return [whole, invested, whole - invested]


def differences(
    entries: list[Entry], totals: list[Entry], starts: list[int], outside: Summary, money: Exchange
) -> tuple[list[Note], int]:
    """A note for each stated total that the rows do not come to, and how many totals were checked.

    A total is of the rows back to an earlier total or to one of the lines in `starts`, or of the rows that it heads.
    """
    ledger = Ledger(sorted(entries, key=lambda entry: entry.line), money)
    count, from_market = len(entries), any(rate.from_market for rate in money.rates.values())
    tolerance = CONVERTED_TOLERANCE if from_market else TOLERANCE
    edges = sorted({0, count, *(bisect.bisect(ledger.lines, n) for n in (*starts, *(each.line for each in totals)))})
    checks = []
    for total in totals:
        at = bisect.bisect_left(edges, bisect.bisect(ledger.lines, total.line))
        runs = [(edge, edges[at]) for edge in edges[max(0, at - 50) : at][::-1]]
        runs += [(edges[at], edge) for edge in edges[at + 1 : at + 2]] + [(0, count)]
        if ledger.sums(*runs[0]):
            checks.append((total.line, [money.worth(total)], [each for run in runs for each in ledger.sums(*run)]))
    for amounts in outside.totals.values():
        worth = [each for amount in amounts if (each := money.worth(amount)) is not None]
        stated = [sum(worth), sum(worth) - outside.accrued, max(worth)] if len(worth) == len(amounts) else [None]
        checks.append((amounts[0].line, list(stated), ledger.sums(0, count)[:2]))
    notes, checked = {}, 0
    unit = f" {money.currency}" if money.currency else ""
    for line, readings, sums in checks:
        if (said := readings[0]) is not None and sums:
            checked += 1
            if not any(abs(s - r) <= max(1, tolerance * abs(r)) for s in sums for r in readings if r is not None):
                notes[sums[0], said] = Note(
                    f"The rows come to {sums[0]:,.2f}{unit}, but line {line} of the file says {said:,.2f}. "
                    "The rows are used, so a holding may be missing or counted twice.",
                    "suspect",
                )
    return list(notes.values())[:MOST_DIFFERENCES], checked
