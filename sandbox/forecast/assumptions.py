"""What can be assumed, described as data, from which the tool's arguments, a form and the workbook's inputs follow."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import date
from typing import Any

from sandbox.forecast.errors import ForecastError
from sandbox.forecast.lines import SINGLE, YEARLY, growth_line

SCENARIOS = ("bear", "base", "bull")
USUAL_YEARS, MOST_YEARS = 5, 15
BY_SEGMENT = "segment_growth"
LARGEST_AMOUNT = 1e16


@dataclass(frozen=True)
class Assumption:
    """`line` is the line of the model that it sets. `least` and `most` bound a number, in its own unit."""

    name: str
    line: str
    label: str
    unit: str
    by_year: bool = False
    least: float = -LARGEST_AMOUNT
    most: float = LARGEST_AMOUNT
    choices: tuple[str, ...] = ()

    def checked(self, value: Any) -> Any:
        """One year's value, or the only one."""
        if self.choices:
            if value not in self.choices:
                raise ForecastError(f"{self.label} must be one of: {', '.join(self.choices)}.", self.name)
            return value
        if self.unit == "date":
            try:
                return date.fromisoformat(str(value))
            except ValueError:
                raise ForecastError(f"{self.label} must be a date, such as 2025-06-30.", self.name) from None
        if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
            raise ForecastError(f"{self.label} must be a number.", self.name)
        if not self.least <= value <= self.most:
            meant_percent = self.unit == "fraction" and self.least <= value / 100 <= self.most and abs(value) >= 1
            hint = f" As a fraction, {value:g}% is {value / 100:g}." if meant_percent else ""
            raise ForecastError(f"{self.label} must be {self.bounds}, not {self._shown(value)}.{hint}", self.name)
        return value

    @property
    def bounds(self) -> str:
        return f"from {self._shown(self.least)} to {self._shown(self.most)}"

    def _shown(self, value: float) -> str:
        return f"{value * 100:,.6g}%" if self.unit == "fraction" else f"{value:,.6g}"


@dataclass(frozen=True)
class Setting:
    """An assumption as one model has it. `value` is a list if it is by year.

    It is `given`, or `computed` by its line's formula until it is given, or else a default. `origin` says which, and
    why, in a sentence. `observed` marks a default that is a fact from the data, such as the price.
    """

    assumption: Assumption
    value: Any
    origin: str
    given: bool = False
    computed: bool = False
    observed: bool = False


def _yearly(name: str, least: float, most: float, line: str = "", label: str = "") -> Assumption:
    described = YEARLY[line or name]
    return Assumption(name, described.name, label or described.label, described.unit, True, least, most)


def _single(name: str, least: float = 0, most: float = LARGEST_AMOUNT, line: str = "") -> Assumption:
    described = SINGLE[line or name]
    return Assumption(name, described.name, described.label, described.unit, False, least, most)


ASSUMPTIONS = {
    assumption.name: assumption
    for assumption in (
        _yearly("revenue_growth", -0.75, 3, "base_growth", "Revenue growth"),
        _yearly("gross_margin", -10, 1),
        _yearly("operating_expense_ratio", -1, 10),
        _yearly("operating_margin", -10, 1, "base_margin", "Operating margin"),
        _yearly("tax_rate", 0, 0.9),
        _yearly("receivable_days", 0, 3650),
        _yearly("inventory_days", 0, 3650),
        _yearly("payable_days", 0, 3650),
        _yearly("capex_ratio", 0, 2),
        _yearly("depreciation_ratio", 0, 2),
        _yearly("stock_pay_ratio", 0, 2),
        _yearly("net_borrowing", -LARGEST_AMOUNT, LARGEST_AMOUNT),
        _yearly("interest_rate", 0, 0.5),
        _yearly("cash_yield", 0, 0.5),
        _yearly("payout_ratio", 0, 5),
        _yearly("buyback_ratio", 0, 5),
        _yearly("share_count_growth", -0.5, 0.9),
        Assumption("scenario", "scenario", "Scenario", "text", choices=SCENARIOS),
        _single("bear_growth_shift", -0.2, 0),
        _single("bear_margin_shift", -0.5, 0),
        _single("bull_growth_shift", 0, 0.5),
        _single("bull_margin_shift", 0, 0.5),
        _single("risk_free_rate", -0.02, 0.5),
        _single("beta", 0, 5),
        _single("equity_premium", 0, 0.25),
        _single("credit_spread", 0, 0.25),
        _single("debt_weight", 0, 0.95),
        _single("discount_rate", 0.001, 0.9),
        _single("terminal_growth", -0.2, 0.2),
        _single("exit_multiple", 0, 200),
        _single("valuation_date"),
        _single("price", 1e-6, 1e9),
        _single("shares", 1),
        _single("net_debt", -LARGEST_AMOUNT, line="adjusted_net_debt"),
    )
}
COST_OF_CAPITAL = tuple(name for name, line in SINGLE.items() if line.section == "cost_of_capital")


def segment_growth(key: str, member: str) -> Assumption:
    total = ASSUMPTIONS["revenue_growth"]
    label = f"{member}: revenue growth"
    return Assumption(f"{BY_SEGMENT}.{key}", growth_line(key), label, "fraction", True, total.least, total.most)


def by_year(assumption: Assumption, given: Any, keys: list[str]) -> list[float | None]:
    """From one value, a list whose last value holds on, or a map from the years' keys. None keeps the default."""
    if isinstance(given, dict):
        if strange := [str(key) for key in given if key not in keys]:
            message = f"{assumption.label} names {strange[0]}, but the forecast is for {keys[0]} to {keys[-1]}."
            raise ForecastError(message, assumption.name)
        values = [given.get(key) for key in keys]
    else:
        values = list(given) if isinstance(given, list | tuple) else [given]
    if not 0 < len(values) <= len(keys):
        message = f"{assumption.label} has {len(values)} values for {len(keys)} years, from {keys[0]}."
        raise ForecastError(message, assumption.name)
    values += values[-1:] * (len(keys) - len(values))
    return [None if value is None else assumption.checked(value) for value in values]
