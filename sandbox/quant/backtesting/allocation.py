"""The weights of the built-in strategies: fixed, signalled, rotated and by inverse volatility."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sandbox.quant.backtesting.orders import Targets
from sandbox.quant.backtesting.panel import Mask, Panel, Rows
from sandbox.quant.backtesting.settings import Strategy
from sandbox.quant.backtesting.signals import Signals
from sandbox.quant.errors import Array, QuantError
from sandbox.quant.series import NO_MOVEMENT

MOST_EXPOSURE = 10
ROUNDING = 1e-9


def strategy_targets(signals: Signals, strategy: Strategy, parameters: Mapping[str, float]) -> Targets:
    panel = signals.panel
    fixed = None if strategy.weights is None else _fixed_weights(panel, strategy)
    top, bottom = int(strategy.top or 0), int(strategy.bottom or 0)
    if top + bottom > len(panel.names):
        raise QuantError(f"Rotation cannot pick {top + bottom} of {len(panel.names)} assets. Pick fewer, or add some.")
    inverse = f"1 / volatility({strategy.volatility_window})" if strategy.weighting != "equal" else None
    texts = {"long": strategy.signal, "short": strategy.short, "score": strategy.rank_by, "size": inverse}
    tables = {
        role: (signals.condition if role in ("long", "short") else signals.measure)(text, parameters)
        for role, text in texts.items()
        if text is not None
    }

    def at(rows: Rows | slice) -> Array:
        read, listed = {role: table[rows] for role, table in tables.items()}, panel.live[rows]
        if "size" in read:
            listed = listed & (read["size"] < 1 / NO_MOVEMENT)
        sizes = np.where(listed, read["size"], 0.0) if "size" in read else listed
        if "score" in read:
            ranked = listed & ~np.isnan(read["score"])
            longs = _best(read["score"], ranked & (read.get("long", 1) == 1), top)
            shorts = _best(-read["score"], ranked & ~longs & (read.get("short", 1) == 1), bottom)
            return _sleeve(longs, sizes, top) - _sleeve(shorts, sizes, bottom)
        if fixed is not None:
            weights = fixed * listed
        elif "size" in read or len(panel.gapped):
            weights = _shares(sizes)
        else:
            weights = listed / len(panel.names)
        if "short" in read:
            return weights * ((read.get("long", 0) == 1) * 1.0 - (read["short"] == 1))
        return weights * (read["long"] == 1) if "long" in read else weights

    period = "never" if strategy.has_signal and not strategy.sizes_itself else "monthly"
    holdable = panel.live if fixed is None else panel.live & (fixed != 0)
    ready = max(
        [int(holdable.any(axis=1).argmax()), *(_first_known(tables[role], holdable, texts[role]) for role in tables)]
    )
    delay = int(strategy.delay) if strategy.reads_prices else 0
    return Targets(at, ready, delay, period, is_fixed=not strategy.reads_prices)


def _first_known(table: Array, holdable: Mask, text: str | None) -> int:
    known = (holdable & ~np.isnan(table)).any(axis=1)
    if not known.any():
        raise QuantError(
            f"The history is too short, or a series is empty: {text!r} has no value on any of these {len(table):,} "
            "days. Use a shorter window or a longer history."
        )
    return int(known.argmax())


def _shares(sizes: Array | Mask) -> Array:
    totals = sizes.sum(axis=1, keepdims=True)
    return sizes / np.where(totals > 0, totals, 1)


def _best(scores: Array, eligible: Mask, count: int) -> Mask:
    """A tie goes to the asset named first."""
    chosen = np.zeros(scores.shape, dtype=bool)
    if count:
        order = np.argsort(np.where(eligible, -scores, np.inf), axis=1, kind="stable")
        np.put_along_axis(chosen, order[:, :count], True, axis=1)
    return chosen & eligible


def _sleeve(chosen: Mask, sizes: Array | Mask, places: int) -> Array:
    """A place that no asset qualifies for stays in cash."""
    return _shares(chosen * sizes) * (chosen.sum(axis=1, keepdims=True) / max(places, 1))


def _fixed_weights(panel: Panel, strategy: Strategy) -> Array:
    given = strategy.weights
    if isinstance(given, Mapping | pd.Series):
        by_name = {str(name): weight for name, weight in given.items()}
        if unknown := [name for name in by_name if name not in panel.names]:
            raise QuantError(f"There are weights but no prices for {', '.join(unknown)}.")
        given = [by_name.get(name, 0.0) for name in panel.names]
    try:
        weights = np.array(given, dtype=float)
    except (TypeError, ValueError):
        weights = np.array(np.nan)
    if weights.ndim != 1 or not np.isfinite(weights).all():
        raise QuantError("The weights must be a list of numbers, such as [0.6, 0.4].")
    if len(weights) != len(panel.names):
        raise QuantError(f"There are {len(weights)} weights for {len(panel.names)} assets. Give one for each.")
    if not weights.any():
        raise QuantError("Every weight is zero, so nothing would be held.")
    if (exposure := np.abs(weights).sum()) > MOST_EXPOSURE:
        raise QuantError(
            f"The weights come to {exposure:g} times the portfolio, and the limit is {MOST_EXPOSURE}. They are "
            "fractions, so 60% is 0.6."
        )
    if weights.sum() > 1 + ROUNDING and not strategy.allow_borrowing:
        raise QuantError(
            f"The weights sum to {weights.sum():.6g}, which is more than the portfolio. Make them sum to 1 or less, "
            "or set allow_borrowing to borrow the rest."
        )
    return weights
