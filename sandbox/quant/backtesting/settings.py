"""What a caller can ask of a backtest, and the checks that need no prices."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

import pandas as pd

from sandbox.quant.backtesting.panel import PERIODS
from sandbox.quant.errors import QuantError

LONGEST_WINDOW = 2_520
LONGEST_DELAY = 252


@dataclass(frozen=True)
class Strategy:
    """What to hold, and when to trade.

    weights: fractions in the order of the assets, or by name; negative is short. Left out, the listed assets are equal.
    signal, short: conditions under which an asset is held long, or sold short. Otherwise its share is cash.
    rank_by, top, bottom: hold the `top` assets by that expression, and sell the `bottom` ones short.
    weighting: `equal` or `inverse_volatility`, over `volatility_window` returns.
    rebalance: a period, at whose last close the rule is read, or `never`, which trades only when the targets change.
    band: rebalance only once a weight is this far from its target.
    delay: the closes between reading a rule and trading on it.
    allow_borrowing: lets `weights` sum to more than 1.
    """

    weights: Sequence[float] | Mapping[str, float] | None = None
    signal: str | None = None
    short: str | None = None
    rank_by: str | None = None
    top: int | None = None
    bottom: int | None = None
    weighting: str = "equal"
    volatility_window: int = 63
    rebalance: str | None = None
    band: float | None = None
    delay: int = 1
    allow_borrowing: bool = False

    def __post_init__(self) -> None:
        _check_choice("weighting", self.weighting, ("equal", "inverse_volatility"))
        if self.rebalance is not None:
            _check_choice("rebalance", self.rebalance, ("never", *PERIODS))
        check_number("delay", self.delay, 0, LONGEST_DELAY, "A signal cannot be traded before it is read.", whole=True)
        check_number("volatility_window", self.volatility_window, 2, LONGEST_WINDOW, whole=True)
        if self.band is not None:
            check_number("band", self.band, 0, 0.99, "It is a fraction, so 5 points is 0.05.")
        for name in ("top", "bottom"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), 1, 1_000, whole=True)
        if (self.rank_by is None) != (self.top is None and self.bottom is None):
            raise QuantError("Rotation needs rank_by with top or bottom, such as rank_by='momentum(126)' and top=3.")
        if self.weights is not None and self.sizes_itself:
            raise QuantError("Rotation and inverse volatility choose their own weights. Leave out `weights`.")

    @property
    def sizes_itself(self) -> bool:
        return self.rank_by is not None or self.weighting != "equal"

    @property
    def has_signal(self) -> bool:
        return self.signal is not None or self.short is not None

    @property
    def reads_prices(self) -> bool:
        return self.has_signal or self.sizes_itself


@dataclass(frozen=True)
class Terms:
    """The account's terms. Rates are yearly fractions, and amounts are in the prices' currency.

    cost_bps: basis points of every amount bought or sold.
    cash_rate: a number, or a Series of rates by the date from which each holds.
    borrow_rate: the fee on short positions, and what borrowed cash pays above `cash_rate`.
    contribution: added at the last close of each `contribution_every`. A negative one is a withdrawal.
    """

    cost_bps: float = 5.0
    cash_rate: float | pd.Series = 0.0
    borrow_rate: float = 0.005
    initial: float = 10_000.0
    contribution: float = 0.0
    contribution_every: str = "monthly"

    def __post_init__(self) -> None:
        fraction = "It is a yearly fraction, so 4% is 0.04."
        check_number("cost_bps", self.cost_bps, 0, 500, "It is in basis points, so 0.1% is 10.")
        rates = self.cash_rate.dropna() if isinstance(self.cash_rate, pd.Series) else None
        for rate in [self.cash_rate] if rates is None else [rates.min(), rates.max()]:
            check_number("cash_rate", rate, -0.1, 0.9, fraction)
        check_number("borrow_rate", self.borrow_rate, 0, 0.9, fraction)
        check_number("initial", self.initial, 0.01, 1e15)
        check_number("contribution", self.contribution, -1e15, 1e15)
        _check_choice("contribution_every", self.contribution_every, PERIODS)


STRATEGY_OPTIONS = tuple(field.name for field in fields(Strategy))
TERMS_OPTIONS = tuple(field.name for field in fields(Terms))


def split_options(rule: Any, options: Mapping[str, Any], series: Any) -> tuple[Strategy, Terms]:
    """An option given as None has its default, and a rule given as text is the signal."""
    if unknown := [name for name in options if name not in STRATEGY_OPTIONS + TERMS_OPTIONS]:
        known = ", ".join(("start", "end", "benchmark", "series", *STRATEGY_OPTIONS, *TERMS_OPTIONS))
        raise QuantError(f"A backtest has no option {unknown[0]}. It takes: {known}.")
    given = {name: value for name, value in options.items() if value is not None}
    if isinstance(rule, str) and "signal" not in given:
        given["signal"] = rule
    elif rule is not None and not callable(rule):
        raise QuantError(
            "The rule must be one signal, such as 'close > sma(200)', or a function from prices to weights. Weights "
            "made beforehand cannot be checked for look-ahead; give fixed ones as weights=[0.6, 0.4]."
        )
    strategy = Strategy(**{name: value for name, value in given.items() if name in STRATEGY_OPTIONS})
    if callable(rule) and (strategy.reads_prices or strategy.weights is not None or series):
        raise QuantError(
            "A function gives all the weights. Leave out weights, signal, short, rank_by, weighting and series."
        )
    return strategy, Terms(**{name: value for name, value in given.items() if name in TERMS_OPTIONS})


def check_number(name: str, value: Any, low: float, high: float, hint: str = "", whole: bool = False) -> None:
    is_number = isinstance(value, int | float | Real) and math.isfinite(value)
    if not is_number or not low <= value <= high or (whole and value != int(value)):
        kind, shown = "a whole number" if whole else "a number", f"{value:g}" if is_number else repr(value)[:40]
        raise QuantError(f"{name} must be {kind} from {low:,g} to {high:,g}, not {shown}. {hint}".strip())


def _check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise QuantError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
