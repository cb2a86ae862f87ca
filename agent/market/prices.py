"""The shapes of prices and quotes, and the arithmetic on them that providers share."""

from __future__ import annotations

import math
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from agent.evidence.result import Result, Row, Source
from sandbox.vocabulary.currencies import minor_unit, whole_currency

PRICE_FIELDS = ("open", "high", "low", "close", "adj_close")
QUOTED_PRICES = ("price", "previous_close", "change", "year_high", "year_low")
QUOTE_FIELDS = ("symbol", "name", *QUOTED_PRICES, "change_percent", "volume", "market_cap", "currency")
BAR_FIELDS = ("open", "high", "low", "close", "volume")


def subunit_notes(currency: str | None) -> list[str]:
    minor = minor_unit(currency)
    return (
        [f"Prices are in {minor.name} ({currency}): {minor.per_whole} {currency} = 1 {minor.currency}."]
        if minor
        else []
    )


def between(rows: list[Row], start: date | None, end: date | None) -> list[Row]:
    if not (start or end):
        return list(rows)
    first, last = str(start or date.min), str(end or date.max)
    return [row for row in rows if first <= row["key"][:10] <= last]


def earliest(*dates: date | None) -> date | None:
    return min(filter(None, dates), default=None)


def later_splits(splits: Mapping[str, float], as_of: date | None) -> float:
    """How many of today's shares one share of `as_of` became. `splits` maps a date to new shares per old share."""
    return math.prod(ratio for day, ratio in splits.items() if as_of and day > str(as_of))


def as_known_on(rows: list[Row], splits: Mapping[str, float], as_of: date) -> tuple[list[Row], list[str]]:
    """Bars as a download on `as_of` would have shown them: later bars gone, later splits and dividends undone."""
    rows = between(rows, None, as_of)
    factor = later_splits(splits, as_of)
    scales = dict.fromkeys(PRICE_FIELDS, factor) | {"volume": 1 / factor}
    if rows and rows[-1].get("adj_close"):
        scales["adj_close"] = factor * rows[-1]["close"] / rows[-1]["adj_close"]
    restated = [row | {f: _scaled(f, row[f], by) for f, by in scales.items() if row.get(f)} for row in rows]
    note = f"Prices and volumes are per share as it stood on {as_of}; adjustments made since are undone."
    return restated, [note] if factor != 1 else []


def _scaled(field: str, value: float, factor: float) -> float:
    return round(value * factor) if field == "volume" else float(f"{value * factor:.12g}")


def bars_result(
    symbol: str, rows: list[Row], currency: str | None, source: Source, notes: list[str], index: bool = False
) -> Result:
    unit = "points" if index else currency
    source.as_of = rows[-1]["key"] if rows else None
    result = Result(
        title=f"{symbol} daily prices",
        values={"symbol": symbol, "currency": currency},
        units=(dict.fromkeys(PRICE_FIELDS, unit) if unit else {}) | {"volume": "count"},
        source=source,
        notes=notes + subunit_notes(currency),
    )
    result.rows = rows  # Assigned, since validation would copy every row.
    return result


def quote_result(known: Mapping[str, Any], unit: str | None, source: Source, notes: list[str]) -> Result:
    values = dict.fromkeys(QUOTE_FIELDS) | dict(known)
    if values["previous_close"]:
        values["change"] = round(values["price"] - values["previous_close"], 10)
        values["change_percent"] = values["price"] / values["previous_close"] - 1
    units = (dict.fromkeys(QUOTED_PRICES, unit) if unit else {}) | {"change_percent": "fraction", "volume": "count"}
    if values["currency"]:
        units["market_cap"] = whole_currency(values["currency"])[0]
    notes = notes + subunit_notes(values["currency"])
    return Result(title=f"{values['symbol']} quote", values=values, units=units, source=source, notes=notes)


def with_splits(quote: Result, day: str, splits: Mapping[str, float]) -> Result:
    """What an alert needs: a quote, its trading `day` at the exchange, and a row for each split."""
    quote.values["day"] = day
    quote.rows = [{"key": split_day, "ratio": ratio} for split_day, ratio in splits.items()]
    return quote


def last_close_quote(history: Result, name: str | None = None) -> Result:
    """A quote made of the last bar of a price history."""
    last = history.rows[-1]
    year = between(history.rows, date.fromisoformat(last["key"][:10]) - timedelta(days=365), None)
    known = {
        "symbol": history.values.get("symbol"),
        "name": name,
        "price": last["close"],
        "previous_close": history.rows[-2]["close"] if len(history.rows) > 1 else None,
        "volume": last.get("volume"),
        "year_high": max(row.get("high") or row["close"] for row in year),
        "year_low": min(row.get("low") or row["close"] for row in year),
        "currency": history.values.get("currency"),
    }
    notes = [f"This is the close of {last['key']}, not a live quote.", *history.notes]
    return quote_result(known, history.units.get("close"), history.source, notes)
