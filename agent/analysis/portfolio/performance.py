"""A portfolio's value, gains and returns over a span."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from datetime import date

import numpy as np

from agent.analysis.data import DataSource
from agent.analysis.portfolio import findings, returns
from agent.analysis.portfolio.benchmark import compare
from agent.analysis.portfolio.book import Book, Entries, closing_day
from agent.analysis.portfolio.cash import CENT
from agent.analysis.portfolio.lots import match_lots
from agent.analysis.portfolio.pricing import fetch_pricing
from agent.analysis.portfolio.quotes import Floats
from agent.analysis.portfolio.results import Holding, Performance
from agent.evidence.result import ToolError
from agent.market.files.transactions import TRANSFERS, Transaction
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note, as_note, distinct

# Cash below this share of the highest value so far is what an emptied account has left.
LEFTOVER = 0.01
WITHIN_A_DAY = {"deposit": 0, "split": 1, "short": 3}


def measure(
    source: DataSource,
    transactions: Iterable[Transaction],
    start: date | None = None,
    end: date | None = None,
    benchmark: str | None = None,
    currency: str | None = None,
    *,
    leave_out: Collection[str] = (),
    tickers: Mapping[str, str] | None = None,
) -> Performance:
    """From the close of `start`, or from the first transaction, to the close of `end`, or the latest prices.

    `tickers` names the ticker or the file that prices a symbol. The cash of a symbol in `leave_out` counts as money
    in or out.
    """
    ordered = sorted((each for each in transactions if each.date <= (source.as_of or date.max)), key=_order)
    if not ordered or (end and end < ordered[0].date):
        raise ToolError(f"There are no transactions{f' up to {end or source.as_of}' if end or source.as_of else ''}.")
    unwanted = {symbol.strip().upper() for symbol in leave_out}
    left_out = {each.symbol for each in ordered if each.symbol and each.symbol.upper() in unwanted}
    priced_as = {symbol.strip().upper(): ticker for symbol, ticker in (tickers or {}).items()}
    pricing = fetch_pricing(source, [e for e in ordered if e.symbol not in left_out] or ordered, currency, priced_as)
    entries = Entries(ordered, pricing, left_out)
    last = closing_day(entries, end and min(end, source.as_of or end))
    wanted = end if end and end < (source.as_of or date.today()) else source.as_of
    if start and start.toordinal() > last:
        raise ToolError(f"The start, {start}, is after the last day that can be valued, {date.fromordinal(last)}.")
    opens = bool(start and start > ordered[0].date)
    opening = (start if start and opens else ordered[0].date).toordinal()
    span = _Span(Book(entries, pricing, opening, last), opening, opens=opens)
    found = span.performance()
    found.notes += findings.findings(span.book, span.first, left_out)
    found.notes += findings.early_end(span.book, end) + findings.stale_closes(span.book, wanted)
    if benchmark:
        found.benchmark, notes = compare(source, benchmark, pricing.currency, span.days, span.paid_in)
        found.notes += notes
    found.notes = sorted(distinct(found.notes), key=lambda note: as_note(note).kind not in ("missing", "suspect"))
    return found


def _order(each: Transaction) -> tuple[date, int]:
    """Files seldom keep the order within a day. A split comes before the open, and shares arrive before they leave."""
    return each.date, WITHIN_A_DAY.get(each.kind, 2 if each.shares_gained > 0 else 4)


class _Span:
    """The part of a book from one close on. If it `opens` with a value, that day's transactions are in it."""

    def __init__(self, book: Book, opening: int, *, opens: bool) -> None:
        self.book, self.opens, entries = book, opens, book.entries
        self.first = first = int(np.searchsorted(book.days, opening))
        self.days, self.values = book.days[first:], book.values[first:]
        self.within = book.counted & (entries.days > opening - (not opens)) & ~entries.outside
        self.opening_value = self.values[0] if opens else 0.0
        self.paid_in = np.concatenate([self.values[:1] if opens else book.flows[:1], book.flows[first + 1 :]])
        self.income = np.where(self.within & entries.of_kind("dividend", "interest"), entries.amounts, 0)
        self.transfers = entries.of_kind(*TRANSFERS)

        before = self.values[:-1]
        emptied = (book.invested[first:-1] == 0) & (
            np.abs(before) < LEFTOVER * np.fmax.accumulate(book.values)[first:-1]
        )
        self.at_work = ~(emptied | (np.abs(before) < CENT))
        per_unit = np.divide(1, before, out=np.zeros(len(before)), where=self.at_work)
        # What a trade gains by the close is spread over the new money that paid for it, if that is more than was there.
        traded = book.traded()
        new_money = book.by_day(book.spent, traded)[first + 1 :] - np.maximum(book.cash[first:-1], 0)
        uncounted = 1 - np.divide(before, new_money, out=np.ones(len(before)), where=new_money > np.abs(before))
        share = np.concatenate([np.zeros(first + 1), uncounted])[book.at]
        self.uncounted = np.where(traded & (share > 0), (book.worth - book.spent) * share, 0)
        gains = np.diff(self.values) - self.paid_in[1:] - book.by_day(self.uncounted)[first + 1 :]
        self.returns = np.where(self.at_work, gains * per_unit, 0)
        self.is_underwater = bool((self.values < -CENT).any() or (self.returns < -1 - 1e-9).any())
        self.growth = np.cumprod(np.concatenate([[1], 1 + self.returns]))
        if self.is_underwater or np.isnan(self.values[0]):
            self.growth[:] = np.nan
        # What one unit of money gained on each day adds to the whole span's return.
        self.weights = np.concatenate([np.zeros(first + 1), self.growth[:-1] * per_unit])

    def performance(self) -> Performance:
        book, entries, value = self.book, self.book.entries, self.values[-1]
        holdings = [holding for symbol in book.positions if (holding := self._holding(symbol))]
        twr = _known(self.growth[-1] - 1)
        charges = self.within & entries.of_kind("fee")
        contributed = _total(holding.contribution for holding in holdings)
        found = Performance(
            currency=book.pricing.currency,
            start=book.date(self.first),
            end=book.date(-1),
            value=_known(value),
            cash=_known(book.cash[-1]),
            opening_value=_known(self.opening_value),
            net_deposits=_known(self.paid_in[int(self.opens) :].sum()),
            gain=_known(value - self.paid_in.sum()),
            realised_gain=_total(holding.realised_gain for holding in holdings),
            unrealised_gain=_total(holding.unrealised_gain for holding in holdings),
            income=_known(self.income.sum()),
            fees=_known(entries.fees[self.within & book.traded()].sum() - entries.amounts[charges].sum()),
            taxes=_known(-entries.amounts[self.within & entries.of_kind("tax")].sum()),
            twr=twr,
            twr_yearly=None if twr is None else returns.yearly(twr, int(self.days[-1] - self.days[0])),
            irr=returns.money_weighted(self.days, self.paid_in, value),
            volatility=None if twr is None else returns.volatility(self.days, self.returns),
            max_drawdown=None if twr is None else returns.max_drawdown(self.growth),
            other_contribution=None if twr is None or contributed is None else _known(twr - contributed),
            holdings=sorted(holdings, key=lambda each: (not each.quantity, -abs(each.value or 0), each.symbol)),
            days=list(map(date.fromordinal, self.days.tolist())),
            values=_listed(self.values),
            invested=_listed(np.cumsum(self.paid_in)),
            growth=_listed(self.growth),
            unpriced=findings.unpriced(book, self.first),
        )
        found.notes += self._notes(found)
        return found

    def _holding(self, symbol: str) -> Holding | None:
        book, entries, position = self.book, self.book.entries, self.book.positions[symbol]
        rows, values = position.rows, position.values
        within = rows[self.within[rows]]
        if not within.size and not position.units[self.first]:
            return None
        spent, units = book.spent[rows].copy(), entries.units[rows]
        for index in np.flatnonzero(self.transfers[rows] & (units > 0)):
            if (each := entries.transactions[rows[index]]).price:
                spent[index] = each.price * each.quantity * entries.rates[rows[index]]
        realised, cost = match_lots(units, -spent, (~self.transfers[rows]).tolist())
        # Cash for a fraction of a share, or a return of capital.
        realised -= np.where(entries.of_kind("corporate_action")[rows] & (units == 0), spent, 0)
        gains = np.diff(values, prepend=0) - np.bincount(
            book.at[rows], book.spent[rows] + self.uncounted[rows], len(values)
        )
        split = entries.shares[symbol].split_since(int(self.days[-1]))
        return Holding(
            symbol=symbol,
            quantity=round(float(position.units[-1] / split), 9),
            price=_known(position.prices[-1] * split),
            value=_known(values[-1]),
            weight=_known(values[-1] / self.values[-1]) if self.values[-1] > CENT else None,
            cost_basis=_known(cost),
            unrealised_gain=_known(values[-1] - cost),
            realised_gain=_known(realised[self.within[rows]].sum()),
            income=_known(self.income[rows].sum()),
            gain=_known(values[-1] - (values[self.first] if self.opens else 0) - book.spent[within].sum()),
            contribution=_known(gains[self.first + 1 :] @ self.weights[self.first + 1 :] + 0 * self.growth[-1]),
        )

    def _notes(self, found: Performance) -> list[str]:
        notes: list[str] = []
        by_reason: dict[str, list[str]] = {}
        for name, reason in found.unpriced.items():
            by_reason.setdefault(reason, []).append(name)
        if found.unpriced:
            named = some_of(list(found.unpriced), 30)
            notes.append(
                Note(f"Prices are missing for {named}, so the figures that need them are withheld.", "missing")
            )
            notes += [Note(f"{some_of(names, 12)}: {why}", "missing") for why, names in list(by_reason.items())[:8]]
        if self.is_underwater:
            notes.append(Note("The value fell below zero, so there is no time-weighted return.", "missing", ["twr"]))
        if found.irr is None and found.gain is not None:
            notes.append(Note("No one yearly rate fits the money that went in and out.", "missing", ["irr"]))
        elif found.irr is not None and (length := (found.end - found.start).days) < returns.DAYS_IN_YEAR:
            text = f"The money-weighted return is a yearly rate, though the span is only {length} days."
            notes.append(Note(text, "caveat", ["irr"]))
        joined = self.transfers & self.book.counted & (self.book.entries.units > 0)
        arrivals = (self.book.entries.transactions[row] for row in np.flatnonzero(joined).tolist())
        if costless := list(dict.fromkeys(each.symbol for each in arrivals if not each.price)):
            text = f"Shares that were transferred in have that day's value as their cost: {some_of(costless, 8)}."
            notes.append(Note(text, "caveat", ["cost_basis", "realised_gain", "unrealised_gain"]))
        return notes


def _known(number: float) -> float | None:
    return round(float(number), 10) + 0.0 if math.isfinite(number) else None


def _total(parts: Iterable[float | None]) -> float | None:
    return _known(sum(math.nan if part is None else part for part in parts))


def _listed(numbers: Floats) -> list[float | None]:
    return [None if math.isnan(each) else each for each in numbers.tolist()]
