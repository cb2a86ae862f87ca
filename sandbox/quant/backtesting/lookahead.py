"""Runs a rule written in Python, and refuses it if hiding later prices changes its earlier weights."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from sandbox.quant.backtesting.allocation import MOST_EXPOSURE
from sandbox.quant.backtesting.orders import Targets
from sandbox.quant.backtesting.panel import Mask, Panel, Rows, dated
from sandbox.quant.errors import Array, QuantError

Rule = Callable[[pd.DataFrame], Any]

CUTS_OF_A_KIND = 12
TOLERANCE = 1e-9


class LookAheadError(QuantError):
    """`date` is a day whose weights rest on prices after it."""

    def __init__(self, message: str, date: str = "") -> None:
        super().__init__(message)
        self.date = date


def rule_targets(panel: Panel, rule: Rule, delay: int, cuts_of_a_kind: int = CUTS_OF_A_KIND) -> Targets:
    weights, stated = _standing(panel, _run(rule, panel.frame), len(panel.days))
    if np.isinf(weights).any():
        row = int(np.isinf(weights).any(axis=1).argmax())
        raise QuantError(f"The rule gives an infinite weight on {panel.date(row)}. Look for a division by zero.")
    _check(panel, rule, weights, cuts_of_a_kind)
    if not stated.any():
        raise QuantError("The rule gives no weights on any day. The history may be too short for its windows.")
    exposure = np.abs(weights).sum(axis=1)
    if exposure.max() > MOST_EXPOSURE:
        row = int((exposure > MOST_EXPOSURE).argmax())
        raise QuantError(
            f"On {panel.date(row)} the rule's weights come to {exposure[row]:g} times the portfolio, and the limit is "
            f"{MOST_EXPOSURE}. Weights are fractions: divide them by their sum."
        )
    return Targets(weights.__getitem__, int(stated.argmax()), int(delay), "daily", stated)


def _run(rule: Rule, prices: pd.DataFrame) -> pd.DataFrame:
    """Each run gets its own copy of the prices, and the same random numbers."""
    state = np.random.get_state()
    try:
        given = rule(prices.copy())
    finally:
        np.random.set_state(state)
    if isinstance(given, np.ndarray) and given.shape == prices.shape:
        given = pd.DataFrame(given, prices.index, prices.columns)
    if isinstance(given, pd.Series) and prices.shape[1] == 1:
        given = given.to_frame(prices.columns[0])
    if not isinstance(given, pd.DataFrame):
        raise QuantError("The rule must return a DataFrame of weights, indexed by date, with a column for each asset.")
    if not given.columns.equals(prices.columns):
        if unknown := [str(name) for name in given.columns if name not in prices.columns]:
            raise QuantError(f"The rule gives weights for {', '.join(unknown[:5])}, but there are no such prices.")
        if given.columns.has_duplicates:
            raise QuantError("The rule gives two columns of weights for one asset. Keep one.")
        given = given.reindex(columns=prices.columns)
    return dated(given, "the rule's weights")


def _standing(panel: Panel, given: pd.DataFrame, count: int) -> tuple[Array, Mask]:
    """The weights in force at the first `count` closes, and the closes at which they were stated.

    A row dated between closes is read at the next. A missing or all-NaN row states nothing; any other NaN is zero.
    """
    values = given.to_numpy()
    missing = np.isnan(values)
    said = np.flatnonzero(~missing.all(axis=1))
    latest = np.searchsorted(given.index.to_numpy()[said], panel.dates.to_numpy()[:count], "right")
    table = np.vstack([np.zeros(len(panel.names)), np.where(missing, 0.0, values)[said]])
    return table[latest], np.diff(latest, prepend=0) > 0


def _check(panel: Panel, rule: Rule, weights: Array, cuts_of_a_kind: int) -> None:
    failure, checked = None, False
    for cut in _cuts(panel, weights, cuts_of_a_kind):
        try:
            given = _quietly(rule, panel.frame.iloc[: cut + 1])
        except Exception as error:
            # A rule may need some history before it can run, but then it cannot have held anything yet.
            if weights[: cut + 1].any():
                failure = failure or (cut, error)
            continue
        checked = True
        _refuse_outside_prices(panel, given, cut)
        differing = _differing(panel, given, weights, cut)
        if len(differing) and not (differing[0] == cut and _knows_only_the_calendar(panel, rule, weights, cut)):
            raise _refusal(panel, rule, weights, given, int(differing[0]), cut)
    if failure and not checked:
        raise QuantError(
            f"The rule cannot be checked for look-ahead: on the prices up to {panel.date(failure[0])} it fails with "
            f"{failure[1]!r}. It must work on the frame that it is given, whatever its length."
        )
    if failure and _fails_with_calendar(panel, rule, weights, failure[0]):
        date = panel.date(int(weights.any(axis=1).argmax()))
        raise LookAheadError(
            f"The rule uses the future: it gives weights for {date}, but with prices after {panel.date(failure[0])} "
            f"hidden it fails with {failure[1]!r}. Give no weights until there is enough history.",
            date,
        )


def _cuts(panel: Panel, weights: Array, count: int) -> list[int]:
    """Peeking a day ahead shows only at the cut itself, so cuts also fall where it would show.

    That is on trades, above all those that the next days rewarded most, on the eve of the largest moves, and on gaps.
    """
    if not count:
        return []
    last = len(weights) - 2
    changes = np.diff(weights, axis=0)
    trades = np.flatnonzero(np.abs(changes).sum(axis=1) > TOLERANCE)
    returns = np.nan_to_num(panel.carried[1:] / panel.carried[:-1] - 1)
    rewards = [(changes[:-ahead] * returns[ahead:]).sum(axis=1) for ahead in (1, 2)]
    reopenings = np.flatnonzero((panel.quoted[1:] & ~panel.quoted[:-1]).any(axis=1))
    kinds = [
        np.geomspace(1, last + 1, count // 2 + 1) - 1,
        np.linspace(0, last, count // 2 + 2)[1:],
        _spread(trades, count) + 1,
        _spread(trades, count // 2),
        *(np.argsort(-reward, kind="stable")[: count // 2] + 1 for reward in rewards),
        np.argsort(-np.abs(returns).max(axis=1), kind="stable")[: count // 2],
        _spread(reopenings, count),
        _spread(np.intersect1d(reopenings, np.append(trades, trades + 1)), count),
        _spread(np.flatnonzero(weights.any(axis=1))[:1], 1),
    ]
    return np.unique(np.clip(np.concatenate(kinds).astype(int), 0, last)).tolist()


def _spread(rows: Rows, count: int) -> Rows:
    return rows if len(rows) <= count else rows[np.linspace(0, len(rows) - 1, count).astype(int)]


def _quietly(rule: Rule, prices: pd.DataFrame) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore"):
        return _run(rule, prices)


def _differing(panel: Panel, given: pd.DataFrame, weights: Array, cut: int) -> Rows:
    same = np.isclose(_standing(panel, given, cut + 1)[0], weights[: cut + 1], rtol=0, atol=TOLERANCE)
    return np.flatnonzero(~same.all(axis=1))


def _knows_only_the_calendar(panel: Panel, rule: Rule, weights: Array, cut: int) -> bool:
    """A month-end rule takes the last day of a cut history for a month's end. Later dates without prices settle it."""
    blanked = panel.frame.copy()
    blanked.iloc[cut + 1 :] = np.nan
    try:
        return not len(_differing(panel, _quietly(rule, blanked), weights, cut))
    except Exception:
        return False


def _fails_with_calendar(panel: Panel, rule: Rule, weights: Array, cut: int) -> bool:
    """A rule that only needs more rows, such as one that sets `iloc[200]`, runs once later prices are made up."""
    for step in (0.99, 1.01):
        invented = panel.frame.copy()
        later = len(invented) - cut - 1
        path = step ** (np.arange(1, later + 1) % 50)
        invented.iloc[cut + 1 :] = np.outer(path, np.nan_to_num(panel.carried[cut], nan=1.0))
        try:
            if len(_differing(panel, _quietly(rule, invented), weights, cut)):
                return True
        except Exception:
            return True
    return False


def _refuse_outside_prices(panel: Panel, given: pd.DataFrame, cut: int) -> None:
    later = given.to_numpy()[given.index.searchsorted(panel.dates[cut], "right") :]
    if len(later) > 2 and np.ptp(np.nan_to_num(later), axis=0).any():
        raise LookAheadError(
            f"The rule uses the future: given prices up to {panel.date(cut)}, it still returns weights that change "
            "after that day. Compute them from the frame that the rule is given, not from a variable outside it.",
            panel.date(cut),
        )


def _refusal(panel: Panel, rule: Rule, weights: Array, given: pd.DataFrame, row: int, cut: int) -> QuantError:
    if len(_differing(panel, _quietly(rule, panel.frame), weights, len(weights) - 1)):
        return QuantError(
            "The rule gives different weights each time it runs on the same prices, so it cannot be checked for "
            "look-ahead. Seed its random numbers inside it, and keep nothing between runs."
        )
    without = _standing(panel, given, cut + 1)[0][row]
    column = int(np.abs(without - weights[row]).argmax())
    return LookAheadError(
        f"The rule uses the future: its weight for {panel.names[column]} on {panel.date(row)} is "
        f"{weights[row, column]:.6g}, but {without[column]:.6g} when prices after {panel.date(cut)} are hidden. Look "
        "for shift(-1), a mean or other statistic of the whole history, a centred window or a backward fill.",
        panel.date(row),
    )
