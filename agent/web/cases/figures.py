"""A model's value, scenarios and statements, as the page shows them."""

from __future__ import annotations

from typing import Any

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from agent.analysis.forecast_results import BRIDGE, bridge_label
from sandbox.forecast.cases import scenarios
from sandbox.forecast.checks import warnings
from sandbox.forecast.doubts import doubts
from sandbox.forecast.grid import Cell
from sandbox.forecast.lines import Line
from sandbox.forecast.model import Model
from sandbox.vocabulary.currencies import currency_sign
from sandbox.vocabulary.formatting import MINUS, show, signed

# Each statement, by the sections of the model's lines that it holds.
STATEMENTS = {
    "Income statement": ("segments", "income_statement", "earnings"),
    "Balance sheet": ("assets", "liabilities"),
    "Cash flow": ("cash_flow",),
    "DCF": ("discounting",),
}
PAST_YEARS_SHOWN = 2


def figures(model: Model, original: Model) -> dict[str, Any]:
    """`original` is the report's model. What differs from it is marked."""
    currency, doubted = model.basis.currency, doubts(model)
    value, was = model["value_per_share"], original["value_per_share"]
    tables = _Tables(model, original, doubted)
    return {
        "value": _per_share(value, currency),
        "was": _per_share(was, currency),
        "moved": _change(value / was - 1) if min(was or 0, value or 0) > 0 else "",
        "price": model["price"] and _per_share(model["price"], currency),
        "upside": _change(model["upside"]),
        "scenario": model["scenario"],
        "scenarios": {name: _per_share(each["value_per_share"], currency) for name, each in scenarios(model).items()},
        "doubt": doubted.get(("value_per_share", None)),
        "warnings": warnings(model),
        "unit": f"{currency_sign(currency).strip()} millions",
        "years": [model.grid.years[year] for year in tables.years],
        "statements": {title: tables.statement(sections) for title, sections in STATEMENTS.items()},
        "bridge": tables.bridge(),
    }


def _per_share(value: float | None, currency: str) -> str:
    return "–" if value is None else show(value, f"{currency}/share")


def _change(fraction: float | None) -> str:
    return "" if fraction is None else f"{fraction:+z.1%}".replace("-", MINUS)


class _Tables:
    """Rows are written here because a template takes longer over their cells than the model takes to compute them."""

    def __init__(self, model: Model, original: Model, doubted: dict[Cell, str]) -> None:
        self.model, self.original, self.doubted = model, original, doubted
        future = model.grid.future
        self.years = range(max(future.start - PAST_YEARS_SHOWN, 0), future.stop)
        self.decimals = 0 if model.basis.history[-1].amounts["revenue"] >= 1e9 else 1

    def statement(self, sections: tuple[str, ...]) -> SafeString:
        lines = (line for line in self.model.grid.yearly.values() if line.section in sections and line.unit != "date")
        return mark_safe("".join(self._row(line.label, line, [(line.name, n) for n in self.years]) for line in lines))

    def bridge(self) -> SafeString:
        lines = map(self.model.grid.single.__getitem__, (*BRIDGE, "shares", "value_per_share"))
        return mark_safe("".join(self._row(bridge_label(line.name), line, [(line.name, None)]) for line in lines))

    def _row(self, label: str, line: Line, cells: list[Cell]) -> str:
        if not line.total and not any(self.model.values[cell] for cell in cells):
            return ""
        written = "".join(self._cell(line, cell) for cell in cells)
        return f'<tr class="{"total" * line.total}"><th scope="row">{escape(label)}</th>{written}</tr>'

    def _cell(self, line: Line, cell: Cell) -> str:
        value, was = self.model.values[cell], self.original.values[cell]
        text = self._number(value, line.unit)
        marks = ["filed"] * self.model.grid.is_past(cell[1])
        if value != was and text != (before := self._number(was, line.unit)):
            marks, title = [*marks, "moved"], f"In the report: {before}"
        else:
            title = ""
        if doubt := self.doubted.get(cell):
            marks, title = [*marks, "doubted"], f"Doubtful: {escape(doubt)}"
        return f'<td class="{" ".join(marks)}" title="{title}">{text}</td>'

    def _number(self, value: float | None, unit: str) -> str:
        if value is None:
            return "–"
        if unit in ("money", "shares"):
            return signed(value, f"{abs(value) / 1e6:,.{self.decimals}f}")
        return signed(value, format(abs(value), {"fraction": ".1%", "ratio": ".3f"}.get(unit, ",.2f")))
