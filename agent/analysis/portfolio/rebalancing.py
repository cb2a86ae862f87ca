"""The trades that bring a portfolio to target weights."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from datetime import date
from typing import NamedTuple

import numpy as np

from agent.analysis.data import DataSource
from agent.analysis.histories import names_a_file
from agent.analysis.portfolio.quotes import fetch_quotes, fetch_rates
from agent.analysis.portfolio.results import Held, Performance, Rebalancing, Snapshot, Trade
from agent.analysis.price_age import stale_prices
from agent.evidence.result import Result, ToolError
from agent.market.files.instruments import usual_symbol
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note, of_kind

CASH = "CASH"


class _Close(NamedTuple):
    """Sample data has no `day` here, since it says for itself that it is old."""

    price: float
    day: date | None


def trades_to(
    source: DataSource,
    portfolio: Performance | Snapshot,
    targets: Mapping[str, float],
    cash_added: float = 0,
    whole_shares: bool = True,
) -> Rebalancing:
    """At the closes of the portfolio's last day. A holding with no target is sold, and `cash` may have a target."""
    weights = _weights(targets)
    held = {each.symbol: each for each in portfolio.holdings if each.quantity}
    if portfolio.value is None:
        named = some_of([symbol for symbol, each in held.items() if each.value is None] or list(portfolio.unpriced), 12)
        raise ToolError(f"There is no price for {named}, so the portfolio has no value to divide. Leave them out.")
    value = portfolio.value + cash_added
    if value <= 0:
        raise ToolError("The portfolio is worth nothing after that, so there is nothing to divide.")
    new = [symbol for symbol in weights if symbol not in held]
    closes, failures = source.for_each(new, lambda own, symbol: _close(own, symbol, portfolio.end, portfolio.currency))
    if failures:
        raise ToolError(" ".join(f"{symbol} has no price. {why}" for symbol, why in list(failures.items())[:3]))
    prices = {symbol: each.price or math.nan for symbol, each in held.items()}
    prices |= {symbol: close.price for symbol, close in closes.items()}
    owned = {symbol: held[symbol].quantity if symbol in held else 0.0 for symbol in prices}
    wanted = {symbol: weights.get(symbol, 0) * value / price - owned[symbol] for symbol, price in prices.items()}
    quantities = _in_whole_shares(wanted, prices, owned) if whole_shares else wanted
    trades = [
        Trade(
            symbol=symbol,
            price=price,
            held=owned[symbol],
            weight=owned[symbol] * price / value,
            target_weight=weights.get(symbol, 0),
            quantity=round(quantities[symbol], 9) + 0.0,
            amount=round(quantities[symbol] * price, 8) + 0.0,
            weight_after=(owned[symbol] + quantities[symbol]) * price / value,
        )
        for symbol, price in prices.items()
    ]
    notes: list[str] = [*of_kind(portfolio.notes, "suspect", "sample", "stale", "bias")]
    if not of_kind(notes, "bias"):
        notes += stale_prices([close.day for close in closes.values() if close.day], source.as_of)
    priced = f"the prices of {portfolio.end}" if portfolio.end else "the file's prices, or else the last close"
    notes.append(Note(f"Trades are at {priced}, before costs and taxes.", "caveat"))
    if dropped := [symbol for symbol in held if symbol not in weights]:
        notes.append(Note(f"Closed, as they have no target: {some_of(dropped, 12)}.", "caveat"))
    cash = value - sum(trade.weight_after for trade in trades) * value
    return Rebalancing(portfolio.currency, value, round(cash, 6) + 0.0, sorted(trades, key=lambda t: t.amount), notes)


def snapshot_of(
    source: DataSource, statement: Result, leave_out: Collection[str], tickers: Mapping[str, str]
) -> Snapshot:
    """A file of positions at its own values. The market gives a price where it has only a quantity or only a value."""
    values, unwanted = statement.values, {symbol.upper() for symbol in leave_out}
    day, currency = values.get("as_of") and date.fromisoformat(values["as_of"]), values.get("currency")
    rows = [row for row in statement.rows if row["key"].upper() not in unwanted]
    sizes = {row["key"]: (row["quantity"], row.get("converted_value", row["market_value"])) for row in rows}
    if (None, None) in sizes.values() or (not currency and "currency" in statement.rows[0]):
        raise ToolError("Trades need a quantity or a value for each holding, in currencies that can be converted.")
    priced_as = {symbol.upper(): ticker for symbol, ticker in tickers.items()}
    lacking = [symbol for symbol, size in sizes.items() if not all(size)]
    closes, unpriced = source.for_each(lacking, lambda own, s: _close(own, priced_as.get(s, s), day, currency))
    prices, held = {symbol: close.price for symbol, close in closes.items()}, []
    for symbol, (quantity, value) in sizes.items():
        price = value / quantity if quantity and value else prices.get(symbol)
        quantity = quantity or (value / price if value and price else math.nan)
        held.append(Held(symbol, quantity, price, price and quantity * price))
    whole = None if unpriced else sum(each.value or 0 for each in held) + (values.get("cash") or 0)
    notes = list(statement.notes)
    if not (of_kind(notes, "bias") or statement.source.sample):
        notes += stale_prices([day] if day else [each.day for each in closes.values() if each.day], source.as_of)
    return Snapshot(currency, day, whole, held, unpriced, notes)


def _weights(targets: Mapping[str, float]) -> dict[str, float]:
    """Fractions or percentages, scaled to add up to 1 with the cash, which is then left out."""
    named = {s.strip() if names_a_file(s) else usual_symbol(s.strip()): weight for s, weight in targets.items()}
    if len(named) < len(targets):
        raise ToolError("A symbol has two targets. Give each one.")
    if not all(0 <= weight < math.inf for weight in named.values()):
        raise ToolError("A target weight cannot be negative.")
    total = sum(named.values())
    if abs(total - 1) > 0.0101 and abs(total - 100) > 1.01:
        raise ToolError(f"The targets add up to {total:g}. Give weights that add up to 1, with cash as one if wanted.")
    return {symbol: weight / total for symbol, weight in named.items() if symbol != CASH}


def _close(source: DataSource, symbol: str, on: date | None, home: str | None) -> _Close:
    """Of one share as it stood that day. With no day, the last close."""
    quotes = fetch_quotes(source, symbol, on or date(1990, 1, 1))
    on = on or quotes.last_day
    day = np.array([on.toordinal()])
    price = quotes.on(day)[0] * math.prod(ratio for when, ratio in (quotes.splits or {}).items() if when > day[0])
    if home and quotes.currency and quotes.currency != home:
        price *= fetch_rates(source, quotes.currency, home, on).on(day)[0]
    if math.isnan(price):
        raise ToolError(f"Its closes do not reach {on}.")
    return _Close(float(price), None if quotes.is_sample else min(on, quotes.last_day))


def _in_whole_shares(wanted: dict[str, float], prices: dict[str, float], owned: dict[str, float]) -> dict[str, float]:
    """Each is rounded down, so that no more is spent than there is. What that frees rounds up those furthest short."""
    whole = {
        symbol: -owned[symbol]
        if abs(size + owned[symbol]) < 1e-9
        else max(math.floor(size + 1e-9), min(-owned[symbol], size))
        for symbol, size in wanted.items()
    }
    short = {symbol: (wanted[symbol] - size) * prices[symbol] for symbol, size in whole.items()}
    spare = sum(short.values())
    for symbol in sorted(short, key=lambda symbol: -short[symbol] / prices[symbol]):
        if prices[symbol] / 2 < short[symbol] and prices[symbol] <= spare + 1e-9:
            whole[symbol] += 1
            spare -= prices[symbol]
    return whole
