"""The value of an expression at every close, for every asset.

A condition is 1 or 0. NaN is unknown, as while an indicator warms up, and stays unknown under `not`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from sandbox.quant.backtesting.indicators import INDICATORS, by_stretch
from sandbox.quant.backtesting.panel import Panel
from sandbox.quant.backtesting.settings import LONGEST_WINDOW, check_number
from sandbox.quant.backtesting.syntax import EXAMPLE, Node, parse
from sandbox.quant.errors import Array, QuantError

PRICE_NAMES = ("close", "price")
COMPARISONS: dict[str, Callable[..., Any]] = {
    ">": np.greater,
    ">=": np.greater_equal,
    "<": np.less,
    "<=": np.less_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
ARITHMETIC: dict[str, Callable[..., Any]] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
USAGE = {
    "abs": "abs(momentum(5))",
    "min": "min(sma(50), sma(200))",
    "max": "max(sma(50), sma(200))",
    "rank": "rank(momentum(126))",
    "of": "of('SPY', close > sma(200))",
    "hold": "hold(rsi(14) < 30, rsi(14) > 70)",
    "crosses_above": "crosses_above(sma(50), sma(200))",
    "crosses_below": "crosses_below(sma(50), sma(200))",
}
CONDITIONS = {*COMPARISONS, "and", "or", "not", "hold", "crosses_above", "crosses_below"}
CACHED_BYTES = 64 * 2**20


class Signals:
    """Evaluates expressions over one panel, and keeps indicators for the other variants of a sweep."""

    def __init__(self, panel: Panel, series: Mapping[str, Any] | None = None) -> None:
        if not isinstance(series, Mapping | None):
            raise QuantError("Give series by name, such as series={'pe': frame}.")
        self.panel = panel
        self.series = {str(name).lower(): values for name, values in (series or {}).items()}
        if taken := [name for name in self.series if name in PRICE_NAMES]:
            raise QuantError(f"{taken[0]} names the prices. Give that series another name.")
        self._kept: dict[Node, Array] = {}

    def condition(self, text: str, parameters: Mapping[str, float]) -> Array:
        node = parse(text)
        if not is_condition(node):
            raise QuantError(f"{text!r} is a number, and a signal must be true or false. Compare it. {EXAMPLE}")
        return self.measure(text, parameters)

    def measure(self, text: str, parameters: Mapping[str, float]) -> Array:
        with np.errstate(all="ignore"):
            return self._table(substituted(parse(text), parameters))

    def _table(self, node: Node) -> Array:
        values, shape = self._value(node), self.panel.closes.shape
        return values if np.shape(values) == shape else np.broadcast_to(values, shape)

    def _value(self, node: Node) -> Any:
        kind, operands = node[0], node[1:]
        if kind == "number":
            return operands[0]
        if kind == "text":
            raise QuantError(f"Quotation marks only name an asset, as in {USAGE['of']}.")
        if kind == "name" or kind in INDICATORS:
            return self._remembered(node)
        if kind in COMPARISONS:
            left, right = map(self._value, operands)
            truth = np.asarray(COMPARISONS[kind](left, right), dtype=float)
            truth[np.isnan(left) | np.isnan(right)] = np.nan
            return truth
        if kind in ARITHMETIC:
            return _finite(ARITHMETIC[kind](*map(self._value, operands)))
        if kind == "not":
            return 1 - self._truth(operands[0], kind)
        if kind in ("and", "or"):
            parts, deciding = [self._truth(part, kind) for part in operands], float(kind == "or")
            decided = reduce(np.logical_or, [part == deciding for part in parts])
            return np.where(decided, deciding, reduce(np.minimum, parts))
        return self._function(kind, operands)

    def _truth(self, node: Node, user: str) -> Array:
        if not is_condition(node):
            raise QuantError(f"`{user}` works on conditions, such as close > sma(200), and was given a number.")
        return self._table(node)

    def _function(self, name: str, operands: Node) -> Any:
        if name not in USAGE:
            raise QuantError(f"There is no indicator {name}. There are: {', '.join([*INDICATORS, *USAGE])}.")
        if len(operands) != len(parse(USAGE[name])) - 1 or (name == "of" and operands[0][0] not in ("text", "name")):
            raise QuantError(f"{name} is written like {USAGE[name]}.")
        if name == "of":
            names = [asset.lower() for asset in self.panel.names]
            if operands[0][1] not in names:
                raise QuantError(f"There are no prices for {operands[0][1].upper()}. Add it, with a weight of 0.")
            return self._table(operands[1])[:, [names.index(operands[0][1])]]
        if name == "hold":
            return _held(*(self._truth(part, name) for part in operands))
        if name.startswith("crosses"):
            beyond = self._table((">" if name == "crosses_above" else "<", *operands))
            return np.where(beyond == 0, 0.0, beyond * (1 - self._by_asset("lag", beyond, [1])))
        values = [self._table(part) for part in operands]
        if name == "rank":
            return _ranks(np.where(self.panel.live, values[0], np.nan))
        return {"abs": np.abs, "min": np.minimum, "max": np.maximum}[name](*values)

    def _remembered(self, node: Node) -> Array:
        if node not in self._kept:
            values = self._named(node[1]) if node[0] == "name" else self._indicator(node[0], node[1:])
            while self._kept and (len(self._kept) + 1) * self.panel.closes.nbytes > CACHED_BYTES:
                self._kept.popitem()
            self._kept[node] = values
        return self._kept[node]

    def _named(self, name: str) -> Array:
        panel = self.panel
        if name in PRICE_NAMES:
            return panel.carried
        if name not in self.series:
            hint = f"Write {name}(…) with its days. " if name in INDICATORS else ""
            raise QuantError(f"There is no series {name}. {hint}There are: {', '.join(['close', *self.series])}.")
        given = self.series[name]
        if not isinstance(given, pd.DataFrame | Mapping):
            return _finite(panel.as_known(given, name))[:, None]
        if not any(asset in given for asset in panel.frame.columns):
            raise QuantError(f"The series {name} has no column for any of the assets. Name its columns as theirs.")
        unknown = np.full(len(panel.days), np.nan)
        columns = [panel.as_known(given[asset], name) if asset in given else unknown for asset in panel.frame.columns]
        return _finite(np.array(columns).T)

    def _indicator(self, name: str, operands: Node) -> Array:
        given, source = [self._value(part) for part in operands], self.panel.carried
        if given and np.ndim(given[0]):
            source = np.broadcast_to(given.pop(0), source.shape)
        return self._by_asset(name, source, _settings(name, given))

    def _by_asset(self, name: str, source: Array, settings: list[float]) -> Array:
        """Windows count an asset's own closes, so another market's trading days do not dilute them."""
        indicator, panel = INDICATORS[name], self.panel
        compute = indicator.compute if indicator.spans_holes else partial(by_stretch, indicator.compute)
        found = np.full(source.shape, np.nan, order="F")
        gapped = set(panel.gapped.tolist())
        for column in range(len(panel.names)):
            has_gaps = column in gapped
            own = panel.quoted[:, column] if has_gaps else slice(None)
            found[own, column] = _finite(compute(np.ascontiguousarray(source[own, column]), *settings))
            if name == "volatility":
                found[:, column] *= np.sqrt(panel.own_periods_a_year(column))
            if has_gaps:
                found[:, column] = found[np.maximum(panel.latest_rows(column), 0), column]
        return found


def _settings(name: str, given: list[Any]) -> list[float]:
    indicator = INDICATORS[name]
    values = given + list(indicator.settings.values())[len(given) :]
    if len(given) > len(indicator.settings) or any(value is None or np.ndim(value) for value in values):
        numbers = ", ".join(indicator.settings)
        raise QuantError(f"{name} is written {name}({numbers}), or with a series first: {name}(close, {numbers}).")
    for setting, value in zip(indicator.settings, values, strict=True):
        low = {"skip": 0, "width": 0.1}.get(setting, indicator.shortest)
        hint = "A negative one would use the future." if value < 0 else ""
        check_number(f"The {setting} of {name}", float(value), low, LONGEST_WINDOW, hint, whole=setting != "width")
    return [
        float(value) if key == "width" else int(value) for key, value in zip(indicator.settings, values, strict=True)
    ]


def is_condition(node: Node) -> bool:
    if node[0] in ("of", "lag"):
        return any(is_condition(part) for part in node[1:])
    return node[0] in CONDITIONS


def substituted(node: Node, parameters: Mapping[str, float]) -> Node:
    if not parameters or node[0] in ("number", "text"):
        return node
    if node[0] == "name":
        return ("number", float(parameters[node[1]])) if node[1] in parameters else node
    return (node[0], *(substituted(part, parameters) for part in node[1:]))


def _finite(values: Any) -> Any:
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values)[()] if infinite.any() else values


def _ranks(scores: Array) -> Array:
    """1 for the highest at each close. A tie goes to the asset named first."""
    order = np.argsort(-scores, axis=1, kind="stable")
    return np.where(np.isnan(scores), np.nan, order.argsort(axis=1) + 1.0)


def _held(enter: Array, leave: Array) -> Array:
    """True from a close on which `enter` holds until one on which `leave` does. Leaving wins a tie."""
    rows = np.arange(len(enter))[:, None]
    entered, left = (np.maximum.accumulate(np.where(event == 1, rows, -1), axis=0) for event in (enter, leave))
    return np.where(np.isnan(enter) & np.isnan(leave), np.nan, entered > left)
