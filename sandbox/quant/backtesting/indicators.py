"""The indicators of the signal language. Each maps one asset's history to values that rest on no later row.

The usual ones are TA-Lib's, so a signal sees the same numbers as the indicator tools and the charts.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sandbox.quant.errors import Array, QuantError


@dataclass(frozen=True)
class Indicator:
    """`settings` maps each number that it takes to its default, which is None if it must be given.

    One that `spans_holes` can be given a history with unknown values; the others warm up again after each.
    """

    compute: Callable[..., Array]
    settings: dict[str, float | None]
    shortest: int = 2
    keeps_units: bool = True
    spans_holes: bool = False


def ta_lib(function: str, *arguments: Any) -> Any:
    """Call a function of TA-Lib, which is imported here because it brings Polars where that is installed."""
    import talib

    return getattr(talib, function)(*arguments)


def by_stretch(compute: Callable[..., Array], values: Array, *settings: float) -> Array:
    """Computes each stretch of known values apart, since one NaN would spoil all of TA-Lib's later results."""
    known = ~np.isnan(values)
    if len(values) and known.all():
        return compute(values, *settings)
    found = np.full(len(values), np.nan)
    for begin, stop in np.flatnonzero(np.diff(known, prepend=False, append=False)).reshape(-1, 2):
        found[begin:stop] = compute(values[begin:stop], *settings)
    return found


def lag(values: Array, days: int) -> Array:
    earlier = np.full(len(values), np.nan)
    earlier[days:] = values[: max(len(values) - days, 0)]
    return earlier


def _momentum(values: Array, days: int, skip: int) -> Array:
    if skip >= days:
        raise QuantError(
            f"momentum({days}, {skip}) skips all of its days. For 12 months less 1, use momentum(252, 21)."
        )
    base = lag(values, days)
    return lag(values, skip) / np.where(base > 0, base, np.nan) - 1


def _deviation(values: Array, days: int) -> Array:
    """The sample deviation. TA-Lib's STDDEV rounds a small variance, as of a bond fund's returns, to zero."""
    if len(values) < days:
        return np.full(len(values), np.nan)
    deviation = np.sqrt(np.maximum(ta_lib("VAR", values, days), 0) * days / (days - 1))
    # Running sums leave a trace of earlier moves, which an inverse-volatility weight would blow up.
    return np.where(ta_lib("MAX", values, days) == ta_lib("MIN", values, days), 0.0, deviation)


def _volatility(values: Array, days: int) -> Array:
    """For one period. The caller knows the calendar, and makes it yearly."""
    return np.append(np.nan, by_stretch(_deviation, _momentum(values, 1, 0)[1:], days))


def _zscore(values: Array, days: int) -> Array:
    return (values - ta_lib("SMA", values, days)) / _deviation(values, days)


def _macd(output: int) -> Indicator:
    def compute(values: Array, fast: int, slow: int, signal: int) -> Array:
        if fast >= slow:
            raise QuantError(f"MACD's fast period, {fast}, must be shorter than the slow one, {slow}.")
        return ta_lib("MACD", values, fast, slow, signal)[output]

    return Indicator(compute, {"fast": 12, "slow": 26, "signal": 9})


def _band(output: int) -> Indicator:
    return Indicator(
        lambda values, days, width: ta_lib("BBANDS", values, days, width, width)[output], {"days": 20, "width": 2}
    )


def _rolling(function: str) -> Indicator:
    return Indicator(
        lambda values, days: ta_lib(function, values, days) if days > 1 else values, {"days": None}, shortest=1
    )


INDICATORS = {
    "sma": _rolling("SMA"),
    "ema": _rolling("EMA"),
    "highest": _rolling("MAX"),
    "lowest": _rolling("MIN"),
    "rsi": Indicator(partial(ta_lib, "RSI"), {"days": 14}, keeps_units=False),
    "macd": _macd(0),
    "macd_signal": _macd(1),
    "bollinger_upper": _band(0),
    "bollinger_lower": _band(2),
    "momentum": Indicator(_momentum, {"days": None, "skip": 0}, shortest=1, keeps_units=False, spans_holes=True),
    "volatility": Indicator(_volatility, {"days": 63}, keeps_units=False),
    "zscore": Indicator(_zscore, {"days": None}, keeps_units=False),
    "drawdown": Indicator(
        lambda values: values / np.fmax.accumulate(values) - 1, {}, keeps_units=False, spans_holes=True
    ),
    "lag": Indicator(lag, {"days": 1}, shortest=0, spans_holes=True),
}
