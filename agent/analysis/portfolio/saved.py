"""A saved portfolio's positions at the latest prices."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import date

import numpy as np

from agent.analysis.data import DataSource
from agent.analysis.exposure import SAME_PRICE_WITHIN
from agent.analysis.portfolio.quotes import Quotes, fetch_quotes
from agent.analysis.portfolio.statements import statement_of
from agent.analysis.price_age import LONGEST_MARKET_BREAK_DAYS, is_stale, stale_prices
from agent.evidence.result import Result, Scope, ToolError
from agent.market.files.reconciling import Exchange, FindRate
from agent.market.files.saved import CASH, Position, SavedPortfolio, as_result
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note

LONG_AGO = date(1970, 1, 15)
REMARKS = {
    "kept": "There is no newer price for {}, so the saved value is used.",
    "other": "The market's price is far from the saved one for {}, which may be another company's ticker, so the "
    "saved value is used. Add the exchange's suffix, as in TSCO.L.",
    "old": "The last close is more than ten days old for {}.",
    "split": "Quantities count the splits since they were saved: {}.",
    "unchecked": "No provider lists the splits of {}, so a quantity is out of date if there was one.",
}
# The last close of each symbol, with its currency.
Closes = dict[str, tuple[float, str]]


def positions_of(source: DataSource, saved: SavedPortfolio, find_rate: FindRate) -> Result:
    """As `read_file` gives a file of positions, with each one's gain over its cost."""
    result = statement_of(source, saved.name, None) if saved.transactions else _valued(source, saved, find_rate)
    _add_gains(result, saved.currency)
    result.source.as_of = result.values["as_of"]
    result.values |= {"saved_portfolio": saved.name, "lists_transactions": bool(saved.transactions)}
    return result


def _valued(source: DataSource, saved: SavedPortfolio, find_rate: FindRate) -> Result:
    if all(each.symbol == CASH for each in saved.positions):
        raise ToolError(f"{saved.name} holds no securities. Add some on its page.")
    held, closes, day, notes = _at_latest_prices(source, saved, find_rate)
    foreign = sorted({each.currency for each in held} - {saved.currency})
    rates = {code: rate for code in foreign if (rate := find_rate(code, saved.currency, source.as_of))}
    result = as_result(saved.name, held, closes, Exchange(saved.currency, rates))
    result.values["as_of"] = str(day)
    result.notes[:0] = [*(Note(warning, "suspect") for warning in saved.warnings), *notes]
    return result


def _at_latest_prices(
    source: DataSource, saved: SavedPortfolio, find_rate: FindRate
) -> tuple[list[Position], Closes, date, list[str]]:
    """A holding that has no newer price keeps the value that was saved, and a note names it."""
    days = {each.symbol: each.day for each in saved.positions if each.listed}
    found, _ = source.for_each(list(days), lambda own, symbol: _quotes(own, symbol, days[symbol]))
    held, closes, priced_on = [], Closes(), []
    valued_on: list[date] = []
    remarked: dict[str, list[str]] = {kind: [] for kind in REMARKS}
    for position in saved.positions:
        quotes = found.get(position.symbol) if position.listed else None
        outcome = _revalued(position, quotes, find_rate, source.as_of) if quotes else "kept"
        if isinstance(outcome, str) or quotes is None:
            held.append(position)
            if position.symbol != CASH and position.value is not None:
                remarked[str(outcome)].append(position.symbol)
                valued_on.append(position.day)
            continue
        held.append(outcome)
        closes[position.symbol] = float(quotes.closes[-1]), quotes.currency or position.currency
        priced_on.append(quotes.last_day)
        if not quotes.is_sample:
            valued_on.append(quotes.last_day)
            remarked["old"] += [position.symbol] * is_stale(quotes.last_day, source.as_of)
        if outcome.quantity != position.quantity:
            remarked["split"].append(position.symbol)
        if quotes.splits is None and position.quantity and priced_on[-1] > position.day:
            remarked["unchecked"].append(position.symbol)
    notes: list[str] = [
        Note(REMARKS[kind].format(some_of(symbols, 12)), "suspect" if kind == "other" else "caveat")
        for kind, symbols in remarked.items()
        if symbols
    ]
    notes += [
        note.but(f"{symbol}: {note}") for symbol in closes for note in found[symbol].notes if note.kind == "suspect"
    ]
    notes += stale_prices(valued_on, source.as_of)
    saved_on = max((each.day for each in held), default=LONG_AGO)
    return held, closes, max(priced_on, default=saved_on), notes + _date_notes(priced_on, saved_on, source.as_of)


def _quotes(source: DataSource, symbol: str, day: date) -> Quotes:
    try:
        return fetch_quotes(source, symbol, min(day, source.as_of or day))
    except ToolError:
        return fetch_quotes(source, symbol, LONG_AGO)  # Its prices may end before that day.


def _revalued(position: Position, quotes: Quotes, find_rate: FindRate, as_of: date | None) -> Position | str:
    """Or why it was not: it is `kept` for want of a newer price, or the ticker is of an `other` listing."""
    day, last, close = position.day.toordinal(), int(quotes.days[-1]), float(quotes.closes[-1])
    if position.value is not None and last < day - LONGEST_MARKET_BREAK_DAYS:
        return "kept"
    rate, close_then = 1.0, float(np.nan_to_num(quotes.on(np.array([day]))[0]))
    ratio = math.prod(each for when, each in (quotes.splits or {}).items() if day < when <= last)
    if quotes.currency and quotes.currency != position.currency:
        if not (found := find_rate(quotes.currency, position.currency, as_of)):
            return "kept"
        rate = found.value
        if position.value and position.quantity:
            apart = position.value / (position.quantity * ratio * (close_then or close) * rate)
            if not 1 / SAME_PRICE_WITHIN < apart < SAME_PRICE_WITHIN:
                return "other"
    if position.quantity is not None and (quotes.splits is not None or position.value is None):
        quantity = position.quantity * ratio
        return position._replace(quantity=quantity, value=round(quantity * close * rate, 8))
    if position.value is not None and close_then and rate == 1:
        # Closes are adjusted for splits, so this holds though the splits are not known.
        return position._replace(value=round(position.value * close / close_then, 8))
    return position if position.value is None else "kept"


def _date_notes(priced_on: Sequence[date], saved_on: date, as_of: date | None) -> list[str]:
    notes: list[str] = []
    if priced_on and (max(priced_on) - min(priced_on)).days > LONGEST_MARKET_BREAK_DAYS:
        notes.append(Note(f"The last prices are of different days, {min(priced_on)} to {max(priced_on)}.", "caveat"))
    if as_of and saved_on > as_of:
        notes.append(Note(f"The holdings are those of {saved_on}, so they were not known on {as_of}.", "suspect"))
    return notes


def _add_gains(result: Result, currency: str) -> None:
    """The total is unknown unless every holding has a cost."""
    total = 0.0
    for row in result.rows:
        known = None not in (row["market_value"], row["cost_basis"])
        row["unrealised_gain"] = round(row["market_value"] - row["cost_basis"], 8) if known else None
        rate = row.get("exchange_rate", 1)
        total += row["unrealised_gain"] * rate if known and rate else math.nan
    result.values["total_unrealised_gain"] = None if math.isnan(total) else round(total, 8)
    result.units |= {"unrealised_gain": result.units.get("market_value", "{currency}")}
    result.units["total_unrealised_gain"] = currency
    result.columns["total_unrealised_gain"] = Scope(label="Unrealised gain")
