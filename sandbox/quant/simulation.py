"""Monte Carlo under geometric Brownian motion, in memory that does not grow with the number of paths."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sandbox.quant.errors import Array, QuantError, finite, positive
from sandbox.quant.european import VOLATILITY_HINT

PERCENTILES = {"p05": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95}
# Paths are tallied in bins of 1/256 of a standard deviation, and are not kept.
BINS, REACH = 4_096, 8.0
EDGES = np.linspace(-REACH, REACH, BINS + 1)
BLOCK = 65_536
EXAMPLES = 25


def simulate_paths(
    spot: float,
    drift: float,
    volatility: float,
    days: int = 252,
    paths: int = 10_000,
    seed: int = 42,
    *,
    target: float | None = None,
    days_per_year: float = 252,
    steps: int = 36,
) -> dict[str, Any]:
    """mean, median, p05, p25, p75, p95, probability_of_loss and probability_above_target of the final price.

    Also `fan`, those percentiles by day; `examples`, a few paths; and `distribution`, the share of final prices at or
    below each price. The drift is yearly and continuous: the expected price is spot × exp(drift × years). Each path
    takes up to `steps` exact steps, so their number changes the detail of the fan and not the distribution.
    """
    positive("spot price", spot)
    positive("volatility", volatility, VOLATILITY_HINT)
    finite("drift", drift)
    if days < 1 or paths < 2 or steps < 1:
        raise QuantError("A simulation needs at least one day, one step and two paths.")
    marks = np.unique(np.linspace(0, days, min(days, steps) + 1).round().astype(int))
    centre = np.log(spot) + (drift - volatility**2 / 2) * marks / days_per_year
    spread = volatility * np.sqrt(marks / days_per_year)
    if spread[-1] > 10 or abs(centre[-1]) > 200:
        raise QuantError("The drift or volatility is too large for that many days. Give yearly fractions: 0.2 is 20%.")

    random = np.random.default_rng(seed)
    counts = np.zeros((len(marks) - 1, BINS), dtype=np.int64)
    total, losses, above = 0.0, 0, 0
    examples: list[Array] = []
    for size, mirrored in _blocks(paths):
        scores, first_few = _walk(random, marks, size, mirrored, counts)
        examples = examples or first_few
        final = np.exp(centre[-1] + spread[-1] * (np.concatenate([scores, -scores]) if mirrored else scores))
        total += float(final.sum())
        losses += int((final < spot).sum())
        above += int((final > (target or 0)).sum())

    shares = np.pad(counts.cumsum(axis=1) / paths, ((0, 0), (1, 0)))
    quantiles = np.array([np.zeros(len(PERCENTILES)), *map(_percentile_scores, shares)])
    days_index = pd.Index(marks, name="day")
    fan = pd.DataFrame(np.exp(centre[:, None] + spread[:, None] * quantiles), days_index, list(PERCENTILES))
    return {
        "mean": total / paths,
        **fan.iloc[-1].to_dict(),
        "probability_of_loss": losses / paths,
        "probability_above_target": None if target is None else above / paths,
        "fan": fan,
        "examples": pd.DataFrame(np.exp(centre[:, None] + spread[:, None] * np.array(examples)), days_index),
        "distribution": pd.Series(shares[-1], np.exp(centre[-1] + spread[-1] * EDGES)),
    }


def _blocks(paths: int) -> Iterator[tuple[int, bool]]:
    """How many paths to draw, and whether each also counts with its draws negated (antithetic variates)."""
    pairs, odd = divmod(paths, 2)
    for start in range(0, pairs, BLOCK):
        yield min(BLOCK, pairs - start), True
    if odd:
        yield 1, False


def _walk(
    random: np.random.Generator, marks: np.ndarray, size: int, mirrored: bool, counts: np.ndarray
) -> tuple[Array, list[Array]]:
    """Step Brownian motions through `marks` and tally them. Gives their last standard scores, and a few whole paths."""
    position, draws = np.zeros(size, np.float32), np.empty(size, np.float32)
    examples = [np.zeros(min(size, EXAMPLES))]
    for tally, day, gap in zip(counts, marks[1:].tolist(), np.diff(marks).tolist(), strict=True):
        random.standard_normal(out=draws, dtype=np.float32)
        draws *= gap**0.5
        position += draws
        np.multiply(position, BINS / (2 * REACH * day**0.5), out=draws)
        draws += BINS / 2
        found = np.bincount(draws.clip(0, BINS - 1, out=draws).astype(np.intp), minlength=BINS)
        tally += found + found[::-1] if mirrored else found
        examples.append(position[:EXAMPLES].astype(float) / day**0.5)
    return position.astype(float) / np.sqrt(marks[-1]), examples


def _percentile_scores(shares: Array) -> Array:
    """Midway between the readings from below and from above, which differ where bins are empty."""
    levels = np.array(list(PERCENTILES.values()))
    return (np.interp(levels - 1e-12, shares, EDGES) + np.interp(levels + 1e-12, shares, EDGES)) / 2
