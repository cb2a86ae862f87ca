"""Each assumption's default, and where it came from. None depends on another assumption, as none does in Excel."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

from sandbox.forecast.assumptions import Assumption
from sandbox.forecast.basis import Basis
from sandbox.forecast.grid import Values

LONG_RUN_GROWTH = 0.025
EQUITY_PREMIUM = 0.05
STARTING_GROWTH = (-0.10, 0.30)
LONG_RUN_TAX, HIGHEST_TAX = 0.21, 0.35
RECENT_YEARS = 3
HIGHEST_RATE = 0.12
LARGEST_SHARE_CHANGE = 0.05
USUAL_RATES = {"interest_rate": 0.05, "cash_yield": 0.03}
STATED: dict[str, tuple[Any, str]] = {
    "scenario": ("base", "The bear and bull cases shift the base case’s drivers by the amounts below."),
    "bear_growth_shift": (-0.03, "A convention, not an estimate."),
    "bear_margin_shift": (-0.02, "A convention, not an estimate."),
    "bull_growth_shift": (0.03, "A convention, not an estimate."),
    "bull_margin_shift": (0.02, "A convention, not an estimate."),
    "beta": (1.0, "The market’s own, since no beta could be measured."),
    "equity_premium": (EQUITY_PREMIUM, "A stated long-run premium, not an observation."),
    "credit_spread": (0.015, "A stated spread for an investment-grade borrower."),
    "discount_rate": (0.09, "A placeholder, since no risk-free rate was found for this currency."),
    "terminal_growth": (LONG_RUN_GROWTH, "A stated long-run rate, a little above inflation."),
    "exit_multiple": (None, "None, so the terminal value is by growth. Give one to use it instead."),
    "price": (None, "No price was found for the share that the statements count."),
}


@dataclass(frozen=True)
class Default:
    value: Any
    origin: str


class Defaults:
    """`past` gives the past years' values, and `years` is the length of the forecast."""

    def __init__(self, basis: Basis, past: Values, years: int) -> None:
        self.basis, self.past, self.years = basis, past, years
        self.last_year = basis.history[-1].key

    def of(self, assumption: Assumption) -> Default:
        if not assumption.by_year:
            return self._single(assumption.name)
        default = self._yearly(assumption.line)
        values = [_within(value, assumption.least, assumption.most) for value in default.value]
        limited = "" if values == default.value else f" Kept {assumption.bounds}."
        return Default(values, default.origin + limited)

    def _single(self, name: str) -> Default:
        if observed := self.basis.observed.get(name):
            return Default(observed.value, observed.origin)
        if name == "valuation_date":
            return Default(self.basis.today, "The date of the price or, with no price, of the data.")
        return Default(*STATED.get(name, (None, "Not found.")))

    def _yearly(self, line: str) -> Default:
        match line:
            case "gross_margin" | "operating_expense_ratio" | "base_margin" | "stock_pay_ratio":
                return self._to_average(line)
            case "capex_ratio":
                return self._capex()
            case "receivable_days" | "inventory_days" | "payable_days":
                days = self._latest(line)
                return self._unreported() if days is None else self._held(days, f"Held at {self.last_year}’s level.")
            case "depreciation_ratio":
                return self._depreciation()
            case "tax_rate":
                return self._tax()
            case "net_borrowing":
                return self._held(0, "Debt is refinanced as it falls due.")
            case "interest_rate" | "cash_yield":
                return self._rate(line)
            case "payout_ratio" | "buyback_ratio":
                return self._payout(line)
            case "share_count_growth":
                return self._share_count()
            case "base_growth" if trailing := self.basis.observed.get("trailing_growth"):
                later = self._growth(line)
                return Default([trailing.value, *later.value[1:]], f"{trailing.origin} Later years: {later.origin}")
        return self._growth(line)

    def _growth(self, line: str) -> Default:
        rates = [rate for rate in self._recent(line) if rate > -1]
        if not rates:
            return self._held(LONG_RUN_GROWTH, "The long-run rate, as there is no earlier year to compare with.")
        compound = math.prod(1 + rate for rate in rates) ** (1 / len(rates)) - 1
        start = _within(compound, *STARTING_GROWTH)
        limited = "" if start == compound else f", limited to {start:.0%},"
        origin = f"The {len(rates)}-year compound rate of {compound:.1%}{limited} fades to {LONG_RUN_GROWTH:.1%}."
        return self._faded(start, LONG_RUN_GROWTH, origin)

    def _to_average(self, line: str) -> Default:
        """The average is weighted by revenue, so that the years in which a company was small count for little."""
        known = [(value, self.past["revenue", year]) for year, value in self._known(line).items()]
        if not known:
            return self._unreported()
        latest, average = known[-1][0], fmean(*zip(*known, strict=True))
        origin = f"The latest {latest:.1%} fades to the {len(known)}-year average of {average:.1%}."
        return self._faded(latest, average, origin)

    def _net_investment(self) -> float:
        """By how much of revenue spending must exceed depreciation, for fixed assets to grow at the long-run rate."""
        last = self.basis.history[-1].amounts
        fixed = max(last.get("property_plant_equipment", 0), last.get("real_estate", 0))
        return fixed / last["revenue"] * LONG_RUN_GROWTH / (1 + LONG_RUN_GROWTH)

    def _capex(self) -> Default:
        if self._recent("capex_ratio"):
            return self._to_average("capex_ratio")
        needed = (self._latest("depreciation_ratio") or 0) + self._net_investment()
        return self._held(needed, f"Not reported, so what would grow fixed assets {LONG_RUN_GROWTH:.1%} a year.")

    def _depreciation(self) -> Default:
        latest = self._latest("depreciation_ratio")
        steady = max(self._capex().value[-1] - self._net_investment(), 0)
        level = f"{steady:.1%}, at which fixed assets grow {LONG_RUN_GROWTH:.1%} a year"
        if latest is None:
            return self._held(steady, f"Not reported, so {level}.")
        return self._faded(latest, steady, f"The latest {latest:.1%} fades to {level}.")

    def _tax(self) -> Default:
        rates = self._recent("tax_rate")
        usual = _within(median(rates), 0, HIGHEST_TAX) if rates else None
        if self.basis.company_kind == "reit":
            return self._held(usual or 0, "Held at the recent median, since a REIT pays little tax.")
        if usual is None:
            return self._held(LONG_RUN_TAX, "The US federal rate, as no recent year shows tax on a profit.")
        return self._faded(
            usual, LONG_RUN_TAX, f"The recent median of {usual:.1%} fades to the US federal {LONG_RUN_TAX:.0%}."
        )

    def _rate(self, line: str) -> Default:
        rate = self._latest(line)
        if rate is None or not 0 <= rate <= HIGHEST_RATE:
            return self._held(USUAL_RATES[line], f"A stated rate, as {self.last_year}’s statements give no usable one.")
        return self._held(rate, f"Held at {self.last_year}’s rate.")

    def _payout(self, line: str) -> Default:
        ratios = self._recent(line)
        if not ratios:
            return self._held(0, "None was reported in a recent year of profit.")
        room = 1 - self._payout("payout_ratio").value[0] if line == "buyback_ratio" else 1
        limited = ", limited so that no more than net income is paid out" if median(ratios) > room else ""
        return self._held(_within(median(ratios), 0, room), f"The recent median of {median(ratios):.0%}{limited}.")

    def _share_count(self) -> Default:
        changes = self._recent("share_count_growth")
        if not changes:
            return self._unreported()
        start = _within(median(changes), -LARGEST_SHARE_CHANGE, LARGEST_SHARE_CHANGE)
        return self._faded(start, 0, f"Fades to nothing from {start:.1%}, after recent years. It moves EPS alone.")

    def _known(self, line: str) -> dict[int, float]:
        years = range(len(self.basis.history))
        return {year: value for year in years if (value := self.past[line, year]) is not None}

    def _recent(self, line: str) -> list[float]:
        return [value for year, value in self._known(line).items() if year >= len(self.basis.history) - RECENT_YEARS]

    def _latest(self, line: str) -> float | None:
        return self.past[line, len(self.basis.history) - 1]

    def _faded(self, start: float, end: float, origin: str) -> Default:
        """In equal steps from the last filed year, arriving in the final year."""
        return Default([start + (end - start) * year / self.years for year in range(1, self.years + 1)], origin)

    def _held(self, value: float, origin: str) -> Default:
        return Default([value] * self.years, origin)

    def _unreported(self) -> Default:
        return self._held(0, "Not reported, so taken as nothing.")


def _within(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)
