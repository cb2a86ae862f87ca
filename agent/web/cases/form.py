"""The form of a model's assumptions. An empty field keeps the report's value, so what is typed is what has changed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from agent.web.cases import typed
from sandbox.forecast.assumptions import COST_OF_CAPITAL, Assumption
from sandbox.forecast.errors import ForecastError
from sandbox.forecast.model import Model
from sandbox.vocabulary.currencies import currency_sign

# These are always in view, with each segment's growth. The rest are folded away.
MAIN = (
    "revenue_growth",
    "gross_margin",
    "operating_margin",
    "capex_ratio",
    "discount_rate",
    "terminal_growth",
    "exit_multiple",
)


@dataclass(frozen=True)
class Field:
    name: str
    year: str
    text: str


@dataclass(frozen=True)
class FormRow:
    """The first field is for all years, and any others are for one each. `past` is the last filed year's value."""

    assumption: Assumption
    unit: str
    past: str
    fields: list[Field]

    @property
    def main(self) -> bool:
        return self.assumption.name in MAIN or "." in self.assumption.name


class AssumptionsForm:
    """`model` is the report's with the `changes`, or None while there are `errors`, which are by assumption."""

    def __init__(self, original: Model, data: Mapping[str, Any]) -> None:
        self.original = original
        self.texts = {name: text for name in self._names() if (text := data.get(name, "").strip())}
        self.changes: dict[str, Any] = {}
        self.errors: dict[str, str] = {}
        self.invalid: list[str] = []
        for setting in original.settings.values():
            self._read(setting.assumption)
        if self.changes.get("scenario") == original["scenario"]:
            del self.changes["scenario"]
        self._refuse_conflicts()
        self.model = None if self.errors else self._revised()

    @classmethod
    def with_changes(cls, original: Model, changes: Mapping[str, Any]) -> AssumptionsForm:
        data = {}
        for name, change in changes.items():
            for year, value in change.items() if isinstance(change, dict) else [("", change)]:
                data[_field_name(name, year)] = typed.written(original.settings[name].assumption, value)
        return cls(original, data)

    def _years(self, assumption: Assumption) -> list[str]:
        return ["", *self.original.forecast_keys] if assumption.by_year else [""]

    def _names(self) -> Iterator[str]:
        for name, setting in self.original.settings.items():
            yield from (_field_name(name, year) for year in self._years(setting.assumption))

    def _read(self, assumption: Assumption) -> None:
        values = {}
        for year in self._years(assumption):
            if text := self.texts.get(name := _field_name(assumption.name, year)):
                try:
                    values[year] = typed.read(assumption, text)
                except ForecastError as error:
                    self.errors.setdefault(assumption.name, f"{year}: {error}" if year else str(error))
                    self.invalid.append(name)
        if values.keys() == {""}:
            self.changes[assumption.name] = values[""]
        elif values:
            every_year = dict.fromkeys(self.original.forecast_keys, values.pop("")) if "" in values else {}
            self.changes[assumption.name] = every_year | values

    def _refuse_conflicts(self) -> None:
        """A field that could have no effect is refused, or it would look as if it had been used."""
        conflicts = [
            ("operating_margin", "operating_expense_ratio"),
            *(("discount_rate", part) for part in COST_OF_CAPITAL),
            *([("exit_multiple", "terminal_growth")] if self.changes.get("exit_multiple") else []),
        ]
        for pair in conflicts:
            if all(name in self.changes for name in pair):
                first, second = (self.original.settings[name].assumption.label for name in pair)
                self._refuse(pair, f"“{first}” takes the place of “{second}”. Clear one of the two.")

    def _refuse(self, names: tuple[str, ...], message: str) -> None:
        self.errors |= dict.fromkeys(names, message)
        self.invalid += [field for field in self.texts if field.partition(":")[0] in names]

    def _revised(self) -> Model | None:
        try:
            return self.original.revised(self.changes) if self.changes else self.original
        except ForecastError as error:
            # The model may blame terminal growth where it was the discount rate that the user moved.
            suspects = (error.assumption, "discount_rate", *COST_OF_CAPITAL, *self.changes)
            self._refuse((next(name for name in suspects if name in self.changes),), str(error))
            return None

    def rows(self) -> list[FormRow]:
        original, rows = self.original, []
        sign = currency_sign(original.basis.currency).strip()
        units = {"fraction": "%", "money": f"{sign}M", "shares": "M", "per_share": sign}
        for name, setting in original.settings.items():
            if (assumption := setting.assumption).choices:
                continue
            past = original.values[assumption.line, original.grid.future.start - 1] if assumption.by_year else None
            names = {year: _field_name(name, year) for year in self._years(assumption)}
            fields = [Field(field, year, self.texts.get(field, "")) for year, field in names.items()]
            rows.append(FormRow(assumption, units.get(assumption.unit, ""), typed.rounded(assumption, past), fields))
        return rows

    def state(self) -> dict[str, Any]:
        """What the page's script shows in and beside the fields, which stay in place while the user types."""
        values, origins = {}, {}
        for name, setting in self.model.settings.items() if self.model else ():
            origins[name] = "Your change." if name in self.changes else setting.origin
            assumption = setting.assumption
            years = self._years(assumption)[1:] or [""]
            for year, value in zip(years, setting.value if assumption.by_year else [setting.value], strict=True):
                values[_field_name(name, year)] = typed.rounded(assumption, value)
        state = {"values": values, "origins": origins, "errors": self.errors, "invalid": self.invalid}
        return state | {"valid": self.model is not None}


def _field_name(assumption: str, year: str) -> str:
    return f"{assumption}:{year}" if year else assumption
