"""What is known of a portfolio over a span. Money is in its currency, rates are fractions, and None is unknown."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple


@dataclass
class Holding:
    """One that is held at the end, or was during the span. `price` is per share, in the portfolio's currency.

    `gain` is all that it made in the span, with its income and after its fees. The holdings' `contribution`s and
    the portfolio's `other_contribution` add up to the time-weighted return.
    """

    symbol: str
    quantity: float
    price: float | None
    value: float | None
    weight: float | None
    cost_basis: float | None
    unrealised_gain: float | None
    realised_gain: float | None
    income: float | None
    gain: float | None
    contribution: float | None


@dataclass
class Benchmark:
    """`value` and `irr` are what the same deposits and withdrawals would have come to in it. `growth` is by day."""

    symbol: str
    total_return: float
    value: float | None
    irr: float | None
    growth: list[float]


@dataclass
class Performance:
    """`values`, `invested` (the opening value and net deposits since) and `growth` (of 1) go with `days`.

    `unpriced` gives the reason for each holding or currency that lacks a price. What rests on one is None.
    """

    currency: str | None
    start: date
    end: date
    value: float | None
    cash: float | None
    opening_value: float | None
    net_deposits: float | None
    gain: float | None
    realised_gain: float | None
    unrealised_gain: float | None
    income: float | None
    fees: float | None
    taxes: float | None
    twr: float | None
    twr_yearly: float | None
    irr: float | None
    volatility: float | None
    max_drawdown: float | None
    other_contribution: float | None
    holdings: list[Holding]
    days: list[date]
    values: list[float | None]
    invested: list[float | None]
    growth: list[float | None]
    benchmark: Benchmark | None = None
    unpriced: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Held(NamedTuple):
    symbol: str
    quantity: float
    price: float | None
    value: float | None


@dataclass
class Snapshot:
    """A portfolio with no history: as much of a `Performance` as rebalancing reads. `end` is its day, if known."""

    currency: str | None
    end: date | None
    value: float | None
    holdings: list[Held]
    unpriced: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass
class Trade:
    """`quantity` and `amount` are positive for a purchase and negative for a sale."""

    symbol: str
    price: float
    held: float
    weight: float
    target_weight: float
    quantity: float
    amount: float
    weight_after: float


@dataclass
class Rebalancing:
    """Weights are shares of `value`, which counts cash and any that is added."""

    currency: str | None
    value: float
    cash_after: float
    trades: list[Trade]
    notes: list[str] = field(default_factory=list)
