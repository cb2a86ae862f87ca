"""When to trade, and to which weights."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sandbox.quant.backtesting.panel import Mask, Panel, Rows, blocks
from sandbox.quant.backtesting.settings import Strategy
from sandbox.quant.errors import Array


@dataclass(frozen=True)
class Targets:
    """What a rule wants. `at` gives the weights read at some closes, and `ready` is the first close that has any.

    `period` is how often it trades unless told. `stated` marks the closes for which a Python rule gave a row.
    """

    at: Callable[[Rows | slice], Array]
    ready: int
    delay: int
    period: str
    stated: Mask | None = None
    is_fixed: bool = False


@dataclass(frozen=True)
class Orders:
    """Target weights by the row at whose close they are traded. The first is at the start of the test.

    One with a band above zero is skipped while every weight is within that distance of its target.
    """

    rows: Rows
    weights: Array
    bands: Array


def period_of(strategy: Strategy, targets: Targets) -> str:
    if strategy.band is None:
        return strategy.rebalance or targets.period
    if strategy.rebalance in (None, "never"):
        return targets.period if strategy.sizes_itself else "daily"
    return str(strategy.rebalance)


def place_orders(panel: Panel, strategy: Strategy, targets: Targets, start: int) -> Orders:
    period, delay = period_of(strategy, targets), targets.delay
    opening, stop = start - delay, len(panel.days) - delay
    first = max(opening, 0)
    if period == "never":
        due = np.ones(stop - first, dtype=bool)
        for part in blocks(len(due) - 1, len(panel.names)):
            due[1:][part] = _changes(targets.at(slice(first + part.start, first + part.stop + 1)))[1:]
        if targets.is_fixed:  # An asset that stops trading is sold, which is no reason to rebalance the others.
            due[1:] &= (panel.live[first + 1 : stop] & ~panel.live[first : stop - 1]).any(axis=1)
    else:
        stated = targets.stated if strategy.rebalance is None else None
        due = (panel.period_ends(period) if stated is None else stated)[first:stop].copy()
        due[0] = True
    read = np.flatnonzero(due) + first
    weights = np.empty((len(read), len(panel.names)))
    for part in blocks(*weights.shape):
        weights[part] = targets.at(read[part])
    rows = read + delay
    if opening < 0:  # Nothing had been read by the start, so it is spent in cash.
        rows, weights = np.append(start, rows), np.vstack([np.zeros(len(panel.names)), weights])
    if len(panel.gapped):
        weights *= panel.live[rows]
    bands = np.zeros(len(rows))
    if strategy.band:
        bands[~_changes(np.sign(weights))] = strategy.band
    return Orders(rows, weights, bands)


def spliced(parts: list[tuple[int, int, Orders]]) -> Orders:
    """Follows each set of orders from one row up to another, and opens each part with its standing order."""
    rows, weights, bands = [], [], []
    for since, until, orders in parts:
        kept = slice(np.searchsorted(orders.rows, since, "right") - 1, np.searchsorted(orders.rows, until))
        rows.append(np.maximum(orders.rows[kept], since))
        weights.append(orders.weights[kept])
        bands.append(np.append(0.0, orders.bands[kept][1:]))
    return Orders(np.concatenate(rows), np.concatenate(weights), np.concatenate(bands))


def _changes(weights: Array) -> Mask:
    changed = np.ones(len(weights), dtype=bool)
    changed[1:] = (weights[1:] != weights[:-1]).any(axis=1)
    return changed
