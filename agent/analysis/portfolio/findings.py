"""What must be said about a portfolio's figures: prices that are missing, and signs that its file is incomplete."""

from __future__ import annotations

from collections.abc import Collection
from datetime import date

import numpy as np

from agent.analysis.portfolio.book import Book
from agent.analysis.portfolio.shares import price_paid
from agent.analysis.price_age import LONGEST_MARKET_BREAK_DAYS, stale_prices
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note, subjects_by_note

# A trade at more than this many times the day's close, or less than its inverse, is not of the same share.
FURTHEST_FROM_CLOSE = 1.45


def unpriced(book: Book, first: int) -> dict[str, str]:
    """The reason for each holding and currency that lacks a price on a day when it counts."""
    pricing, entries, reasons = book.pricing, book.entries, {}
    for code in sorted(set(entries.currencies[np.isnan(entries.amounts) & book.counted].tolist())):
        reasons[code] = pricing.failures.get(code, "Its exchange rates do not cover every transaction.")
    for symbol, position in book.positions.items():
        lacking = np.flatnonzero(np.isnan(position.values[first:])) + first
        if lacking.size:
            quotes, span = pricing.quotes.get(symbol), f"from {book.date(lacking[0])} to {book.date(lacking[-1])}"
            if quotes and np.isfinite(quotes.on(book.days[lacking])).all():
                reasons[symbol] = f"There is no exchange rate for {quotes.currency or 'its currency'} {span}."
            else:
                reasons[symbol] = pricing.failures.get(symbol, f"It has no price {span}.")
    if not reasons and np.isnan(book.cash[first:]).any():
        reasons["Cash"] = "The exchange rates do not cover every day on which foreign cash is held."
    return reasons


def findings(book: Book, first: int, leave_out: Collection[str]) -> list[str]:
    said = subjects_by_note({s: each.quotes.notes for s, each in book.entries.shares.items() if each.quotes})
    return [
        *_missing_history(book, leave_out),
        *_prices_that_differ(book),
        *_cash(book),
        *(note for symbol in book.positions for note in book.entries.shares[symbol].notes),
        *_missing_dividends(book, first),
        *_old_closes(book, first),
        *book.pricing.notes,
        *(
            note if note.kind == "sample" else note.but(f"{some_of(names)}: {note}", fields=(), rows=())
            for note, names in said.items()
            if note.kind != "suspect" or _touches(book, first, note, names)
        ),
    ]


def early_end(book: Book, asked: date | None) -> list[Note]:
    held = [symbol for symbol, position in book.positions.items() if position.units[-1]]
    reach = {symbol: int(book.pricing.quotes[symbol].days[-1]) for symbol in held if symbol in book.pricing.quotes}
    wanted = asked.toordinal() if asked else max(reach.values(), default=0)
    stopped = [symbol for symbol, day in reach.items() if day <= book.days[-1] < wanted - LONGEST_MARKET_BREAK_DAYS]
    text = f"The prices of {some_of(stopped)} stop by {book.date(-1)}, so the figures are as of that day."
    return [Note(text, "caveat")] * bool(stopped)


def stale_closes(book: Book, wanted: date | None) -> list[Note]:
    """An account that holds only cash is worth the same on any later day."""
    held = (book.pricing.quotes.get(symbol) for symbol, position in book.positions.items() if position.units[-1])
    return stale_prices([min(each.last_day, book.date(-1)) for each in held if each and not each.is_sample], wanted)


def _touches(book: Book, first: int, flaw: Note, symbols: list[str]) -> bool:
    """A flaw in the prices of days when nothing was held changes nothing."""
    if not flaw.mentions:
        return True
    for symbol in book.positions.keys() & symbols:
        held = np.flatnonzero(book.positions[symbol].units[first:]) + first
        if held.size and flaw.mentions[-1] >= str(book.date(held[0])) and flaw.mentions[0] <= str(book.date(held[-1])):
            return True
    return False


def _missing_history(book: Book, leave_out: Collection[str]) -> list[Note]:
    entries, notes = book.entries, []
    rows = np.flatnonzero(((entries.unowned > 0) | entries.outside) & book.counted)
    symbols = dict.fromkeys(entries.transactions[row].symbol for row in rows.tolist())
    if unowned := [symbol for symbol in symbols if symbol not in leave_out]:
        notes.append(
            Note(
                f"Sold, or paid a dividend, without ever being bought: {some_of(unowned, 12)}. "
                "That cash counts as money put in, not as a gain. Add each opening position as a Transfer in, or give "
                "a short sale the type Short.",
                "suspect",
            )
        )
    if left_out := [symbol for symbol in symbols if symbol in leave_out]:
        notes.append(Note(f"Left out as asked, with their cash as money in or out: {some_of(left_out, 12)}.", "caveat"))
    return notes


def _prices_that_differ(book: Book) -> list[Note]:
    entries, differing, unchecked = book.entries, [], []
    gross = np.abs(entries.amounts + entries.fees) * (1 - entries.unowned)
    with np.errstate(divide="ignore", invalid="ignore"):
        off = np.where(book.traded() & (gross > 0) & (entries.units != 0), gross / np.abs(book.worth), np.nan)
    for symbol, position in book.positions.items():
        own, quotes = off[position.rows], book.pricing.quotes.get(symbol)
        far = (own > FURTHEST_FROM_CLOSE) | (own < 1 / FURTHEST_FROM_CLOSE)
        if quotes and (far := far & (quotes.ages(entries.days[position.rows]) <= LONGEST_MARKET_BREAK_DAYS)).any():
            trade = entries.transactions[position.rows[far][0]]
            close = price_paid(trade) / own[far][0]
            differing.append(f"{symbol} at {price_paid(trade):,.2f} on {trade.date}, when it closed near {close:,.2f}")
        elif quotes and quotes.splits is None and not quotes.from_file and np.isnan(own).all():
            unchecked.append(symbol)
    texts = [
        f"Traded far from the day's close: {some_of(differing, 3)}. A split may be missing, or the ticker or the "
        "currency may be another."
    ] * bool(differing)
    texts += [f"No list of splits was found for {some_of(unchecked)}, so one may be missing."] * bool(unchecked)
    return [Note(text, "suspect") for text in texts]


def _cash(book: Book) -> list[Note]:
    notes, deposits = [], book.entries.days[book.entries.of_kind("deposit") & book.counted]
    before = book.implied.flows[book.days < (deposits[0] if deposits.size else np.inf)]
    if np.abs(before).sum() > 0.01:
        when = f" before {date.fromordinal(deposits[0])}" if deposits.size else ""
        out = ", and what sales and dividends brought as money taken out" * bool((before < 0).any())
        notes.append(Note(f"No deposit is listed{when}, so what was spent counts as money put in{out}.", "caveat"))
    if book.implied.missing > 0.01:
        text = (
            f"More was spent than a broker would lend, so deposits of {book.implied.missing:,.2f} are taken as missing."
        )
        notes.append(Note(f"{text} Add them, with any opening cash.", "suspect"))
    if book.cash[-1] < -0.005:
        text = (
            f"Cash is overdrawn by {-book.cash[-1]:,.2f}, which counts as a loan. If it is not, a deposit is missing."
        )
        notes.append(Note(text, "suspect" if -book.cash[-1] > 0.01 * abs(book.invested[-1]) else "caveat"))
    elif (overdrawn := book.cash < -0.01 * np.abs(book.invested)).sum() > 5:
        since = book.date(overdrawn.argmax())
        notes.append(Note(f"Cash was overdrawn at times from {since}, which counts as a loan.", "caveat"))
    return notes


def _missing_dividends(book: Book, first: int) -> list[Note]:
    paid, lacking = book.entries.of_kind("dividend"), []
    for symbol, position in book.positions.items():
        if (quotes := book.pricing.quotes.get(symbol)) and not paid[position.rows].any():
            # A dividend is paid some weeks after it goes ex.
            due = quotes.dividend_days[
                (quotes.dividend_days > book.days[first]) & (quotes.dividend_days < book.days[-1] - 45)
            ]
            if (position.units[np.searchsorted(book.days, due) - 1] > 0).any():
                lacking.append(symbol)
    text = f"{some_of(lacking, 8)} paid dividends that the transactions do not list, so gains and returns are too low."
    return [Note(text, "caveat")] * bool(lacking)


def _old_closes(book: Book, first: int) -> list[Note]:
    """The time-weighted return needs a price at each end, and whenever money moves."""
    needed = np.union1d(np.flatnonzero(np.abs(book.flows[first:]) > 0.005) + first, [first, len(book.days) - 1])
    old = [
        symbol
        for symbol, position in book.positions.items()
        if (quotes := book.pricing.quotes.get(symbol))
        and ((quotes.ages(book.days[needed]) > LONGEST_MARKET_BREAK_DAYS) & (position.values[needed] > 0)).any()
    ]
    text = f"On some days when money moved, the last close is more than ten days old for {some_of(old, 8)}."
    return [Note(text, "caveat")] * bool(old)
