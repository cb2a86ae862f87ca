"""One company's model under one set of assumptions."""

from __future__ import annotations

import calendar
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any

from sandbox.forecast.assumptions import (
    ASSUMPTIONS,
    BY_SEGMENT,
    COST_OF_CAPITAL,
    MOST_YEARS,
    USUAL_YEARS,
    Assumption,
    Setting,
    by_year,
    segment_growth,
)
from sandbox.forecast.basis import Basis
from sandbox.forecast.defaults import Defaults
from sandbox.forecast.errors import ForecastError
from sandbox.forecast.grid import Cell, Grid, Values, Year
from sandbox.forecast.lines import SINGLE, yearly_lines
from sandbox.vocabulary.notes import Note
from sandbox.vocabulary.periods import Period

# The key among a result's values under which `Model.stored` is kept.
STORED = "model"
GIVEN = "Given."
METHOD = (
    "Three linked statements are projected from drivers. Unlevered cash flow is operating income after tax, less "
    "capital expenditure beyond D&A, less the increase in working capital; stock pay stays a cost. What falls after "
    "the latest balance sheet is discounted from mid-period to the valuation date. Value per share = (enterprise "
    "value − adjusted net debt) / diluted shares."
)
COMPUTED = {
    "operating_margin": "Gross margin less operating expenses.",
    "operating_expense_ratio": "What the given operating margin leaves.",
    "debt_weight": "Debt over debt plus market value. With no price, nothing.",
    "discount_rate": "The weighted average cost of capital.",
    "net_debt": "From the latest balance sheet.",
}


class Model:
    """`given` holds `years` and any assumptions, by name. Raises ForecastError where they cannot stand.

    `model["value_per_share"]` is a line with a single value, and `rows` has those with one for each year.
    """

    def __init__(self, basis: Basis, given: Mapping[str, Any] = {}) -> None:
        self.basis = basis
        self.given = {name: value for name, value in _flattened(given).items() if value is not None}
        self.grid = _history(basis, self.given.get("years", USUAL_YEARS))
        self._defaults = Defaults(basis, Values(self.grid), len(self.grid.future))
        assumptions = self._assumptions()
        settings = [self._setting(assumption) for assumption in assumptions if not self._is_computed(assumption.name)]
        for setting in settings:
            values = setting.value if setting.assumption.by_year else [setting.value]
            self.grid.constants.update(zip(self.cells_of(setting.assumption), values, strict=True))
        self.values = Values(self.grid)
        self._check_terms()
        found = {setting.assumption.name: setting for setting in settings}
        self.settings = {each.name: found.get(each.name) or self._computed(each) for each in assumptions}

    @classmethod
    def restored(cls, values: Mapping[str, Any]) -> Model:
        """From the `values` of a result of `forecast_company`."""
        return cls(Basis.model_validate(values[STORED]["basis"]), values[STORED]["given"])

    @property
    def stored(self) -> dict[str, Any]:
        given = {name: str(value) if isinstance(value, date) else value for name, value in self.given.items()}
        return {"basis": self.basis.model_dump(mode="json"), "given": given}

    def revised(self, changes: Mapping[str, Any]) -> Model:
        """With these assumptions changed and the rest kept. None takes one back to its default.

        A map from years' keys to values changes those years alone.
        """
        kept, changed = dict(self.given), _flattened(changes)
        # What was given outright makes way for a change in its parts, which would otherwise have no effect.
        if "operating_expense_ratio" in changed:
            kept.pop("operating_margin", None)
        if "operating_margin" in changed:
            kept.pop("operating_expense_ratio", None)
        if changed.keys() & COST_OF_CAPITAL:
            kept.pop("discount_rate", None)
        if "terminal_growth" in changed:
            kept.pop("exit_multiple", None)
        if "revenue_growth" in changed:
            kept = {name: value for name, value in kept.items() if not name.startswith(BY_SEGMENT)}
        for name, years in changed.items():
            setting = self.settings.get(name)
            if (
                isinstance(years, dict)
                and setting
                and setting.assumption.by_year
                and (setting.given or setting.computed)
            ):
                # What followed from other assumptions would otherwise go back to its default in the other years.
                earlier = by_year(setting.assumption, kept.get(name, setting.value), self.forecast_keys)
                changed[name] = dict(zip(self.forecast_keys, earlier, strict=True)) | years
        return Model(self.basis, kept | changed)

    def __getitem__(self, name: str) -> Any:
        return self.values[name, None]

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """One for each fiscal year, oldest first."""
        return [
            {"key": year.key, "forecast": year.forecast} | {name: self.values[name, at] for name in self.grid.yearly}
            for at, year in enumerate(self.grid.years)
        ]

    @property
    def forecast_keys(self) -> list[str]:
        return [year.key for year in self.grid.years if year.forecast]

    @property
    def remarks(self) -> list[str]:
        """What a reader should know of the assumptions, beside the basis's remarks on the data."""
        notes = [f"The years from {self.forecast_keys[0]} are a forecast from assumptions, not filed figures."]
        for name in ("discount_rate", "beta"):
            setting = self.settings.get(name)
            if setting and not (setting.given or setting.computed or setting.observed):
                notes.append(Note(f"{setting.assumption.label}: {setting.origin}", "caveat"))
        if self["lease_liabilities"] and "net_debt" not in self.given:
            text = "Leases are deducted as debt though rent stays in the costs, which errs on the low side."
            notes.append(Note(text, "caveat", ["adjusted_net_debt", "lease_liabilities"]))
        return notes

    def cells_of(self, assumption: Assumption) -> list[Cell]:
        return [(assumption.line, year) for year in (self.grid.future if assumption.by_year else [None])]

    def _assumptions(self) -> list[Assumption]:
        """Those that this model has. The parts of the cost of capital go where the rate is not built from them."""
        if "discount_rate" in self.given or "risk_free_rate" not in self.given.keys() | self.basis.observed.keys():
            self.grid.single = {name: line for name, line in SINGLE.items() if name not in COST_OF_CAPITAL}
        segments = [segment_growth(key, member) for key, member in self.basis.segments.items()]
        lines = self.grid.yearly | self.grid.single
        assumptions = [each for each in (*segments, *ASSUMPTIONS.values()) if each.line in lines]
        names = {"years", "revenue_growth", *COST_OF_CAPITAL, *(each.name for each in assumptions)}
        if strange := sorted(self.given.keys() - names):
            raise ForecastError(self._why_not(strange[0]), strange[0])
        if {"operating_margin", "operating_expense_ratio"} <= self.given.keys():
            raise ForecastError("Give operating_margin or operating_expense_ratio: each fixes the other.")
        if "discount_rate" not in self.given and (idle := sorted(self.given.keys() & COST_OF_CAPITAL - lines.keys())):
            raise ForecastError(f"No risk-free rate was found, so {idle[0]} needs risk_free_rate too.", idle[0])
        return assumptions

    def _why_not(self, name: str) -> str:
        if name.startswith(BY_SEGMENT):
            known = ", ".join(self.basis.segments) or "none, as revenue is forecast in total"
            return f"There is no segment {name.partition('.')[2]}. The segments are: {known}."
        if name in ASSUMPTIONS:
            return f"{self.basis.symbol} reports no gross profit, so {name} does not apply. Give operating_margin."
        return f"There is no assumption named {name}."

    def _is_computed(self, name: str) -> bool:
        if name in self.given:
            return False
        conditions = {
            "operating_margin": self.basis.has_gross_profit,
            "operating_expense_ratio": "operating_margin" in self.given,
            "discount_rate": "beta" in self.grid.single,
        }
        return conditions.get(name, name in COMPUTED)

    def _computed(self, assumption: Assumption) -> Setting:
        values = [self.values[cell] for cell in self.cells_of(assumption)]
        value = values if assumption.by_year else values[0]
        return Setting(assumption, value, COMPUTED[assumption.name], computed=True)

    def _setting(self, assumption: Assumption) -> Setting:
        name, default = assumption.name, self._defaults.of(assumption)
        given = self.given.get(name, self.given.get("revenue_growth") if name.startswith(BY_SEGMENT) else None)
        if given is None:
            return Setting(assumption, default.value, default.origin, observed=name in self.basis.observed)
        if not assumption.by_year:
            return Setting(assumption, assumption.checked(given), GIVEN, given=True)
        chosen = by_year(assumption, given, self.forecast_keys)
        values = [usual if value is None else value for value, usual in zip(chosen, default.value, strict=True)]
        origin = f"Given for some years. For the rest: {default.origin}" if None in chosen else GIVEN
        return Setting(assumption, values, origin, given=True)

    def _check_terms(self) -> None:
        first, last = self.basis.history[-1].end, self.grid.years[-1].end
        if not first <= self["valuation_date"] <= last:
            message = f"The valuation date, {self['valuation_date']}, must be within the forecast: {first} to {last}."
            raise ForecastError(message, "valuation_date")
        rate, growth = self["discount_rate"], self["terminal_growth"]
        if rate <= 0:
            raise ForecastError(f"The cost of capital comes to {rate:.2%}, and must be positive.", "discount_rate")
        if not self["can_value"]:
            raise ForecastError(
                f"The discount rate, {rate:.2%}, must exceed terminal growth, {growth:.2%}: cash that grows for ever "
                "as fast as it is discounted has no finite value.",
                "terminal_growth",
            )


def _flattened(given: Mapping[str, Any]) -> dict[str, Any]:
    """Each segment's growth is an assumption of its own, such as `segment_growth.services`."""
    if not isinstance(given.get(BY_SEGMENT) or {}, dict):
        raise ForecastError(f"{BY_SEGMENT} must be a map from each segment's key to its growth.", BY_SEGMENT)
    segments = {f"{BY_SEGMENT}.{key}": value for key, value in (given.get(BY_SEGMENT) or {}).items()}
    return {name: value for name, value in {**given, **segments}.items() if name != BY_SEGMENT}


def _history(basis: Basis, count: Any) -> Grid:
    """The grid before any assumption is set."""
    if type(count) is not int or not 1 <= count <= MOST_YEARS:
        raise ForecastError(f"The forecast must run for 1 to {MOST_YEARS} whole years.", "years")
    years = [Year(each.key, each.end, False) for each in basis.history]
    base = years[-1]
    number = period.year if (period := Period.parse(base.key)) else base.end.year
    years += [
        replace(base, key=Period(number + ahead).key, end=_anniversary(base.end, ahead), forecast=True)
        for ahead in range(1, count + 1)
    ]
    lines = yearly_lines(basis)
    constants: dict[Cell, Any] = {("period_end", at): year.end for at, year in enumerate(years)}
    for at, figures in enumerate(basis.history):
        constants |= {(name, at): amount for name, amount in figures.amounts.items() if name in lines}
    constants |= {(name, None): amount for name, amount in basis.latest.amounts.items()}
    return Grid(years, lines, dict(SINGLE), constants | {("balance_date", None): basis.latest.end})


def _anniversary(day: date, years: int) -> date:
    year = day.year + years
    return date(year, day.month, min(day.day, calendar.monthrange(year, day.month)[1]))
