"""Finds signals that rest on the level of a price. Adjusted levels were rewritten by later splits and dividends."""

from __future__ import annotations

import math
from collections.abc import Mapping

from sandbox.quant.backtesting.indicators import INDICATORS
from sandbox.quant.backtesting.signals import PRICE_NAMES, is_condition, substituted
from sandbox.quant.backtesting.syntax import Node, parse

IN_PRICE_UNITS = (*PRICE_NAMES, "open", "high", "low")


def rests_on_price_level(text: str, parameters: Mapping[str, float]) -> bool:
    """True of `close > 100` and of a ranking by `close`, but not of `close > sma(200)` or `macd() > 0`."""
    return _power(substituted(parse(text), parameters)) not in (0, None)


def _power(node: Node) -> float | None:
    """The power of the price to which a value is proportional: NaN if to none, and None for zero, which suits any."""
    kind = node[0]
    if kind in ("number", "text"):
        return 0 if node[1] else None
    if kind == "name":
        return int(node[1] in IN_PRICE_UNITS)
    powers = [_power(part) for part in node[1:]]
    if any(power is not None and math.isnan(power) for power in powers):
        return math.nan
    if kind in INDICATORS:
        source = powers[0] if len(node) > 1 and _has_series(node[1]) else 1
        return source if INDICATORS[kind].keeps_units else 0
    if kind in ("*", "/"):
        return (powers[0] or 0) + (powers[1] or 0) * (1 if kind == "*" else -1)
    if kind == "of":
        return powers[1]
    known = {power for power in powers if power is not None}
    if len(known) > 1 or (kind == "rank" and known != {0}):
        return math.nan
    return 0 if is_condition(node) else next(iter(known), None)


def _has_series(node: Node) -> bool:
    return (
        node[0] == "name" or node[0] in INDICATORS or any(_has_series(part) for part in node[1:] if type(part) is tuple)
    )
