"""The model under other assumptions: its scenarios and sensitivity tables."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from sandbox.forecast.assumptions import SCENARIOS
from sandbox.forecast.expressions import Expression, parse
from sandbox.forecast.grid import Cell, Values
from sandbox.forecast.model import Model

# What is shown of each scenario: lines of the final year, and then single ones.
FINAL_YEAR = ("revenue", "operating_margin", "operating_income")
OUTCOMES = ("enterprise_value", "value_per_share", "upside")


@dataclass(frozen=True)
class Axis:
    """It sets `line` to the present value of `centre` plus each step, wherever that is above `floor`."""

    label: str
    line: str
    centre: str
    steps: tuple[float, ...]
    floor: float = -1

    @property
    def points(self) -> list[Expression]:
        floor = f"0 - {-self.floor}" if self.floor < 0 else self.floor
        moved = (f"{self.centre} {'-' if step < 0 else '+'} {abs(step)}" for step in self.steps)
        return [parse(f"({each} if {each} > {floor} else None) if known({self.centre}) else None") for each in moved]


@dataclass(frozen=True)
class Sensitivity:
    """`fixed` are further lines that it sets."""

    title: str
    down: Axis
    across: Axis
    fixed: dict[str, float] = field(default_factory=dict)

    def changes(self, down: Any, across: Any) -> dict[Cell, Any]:
        lines = self.fixed | {self.down.line: down, self.across.line: across}
        return {(name, None): value for name, value in lines.items()}


_RATE = Axis("Discount rate", "discount_rate", "discount_rate", (-0.02, -0.01, 0, 0.01, 0.02), 0)
SENSITIVITIES = {
    "terminal_growth": Sensitivity(
        "Value per share by discount rate and terminal growth",
        _RATE,
        Axis("Terminal growth", "terminal_growth", "implied_terminal_growth", (-0.01, -0.005, 0, 0.005, 0.01)),
        {"exit_multiple": 0},
    ),
    "exit_multiple": Sensitivity(
        "Value per share by discount rate and exit multiple",
        _RATE,
        Axis("Exit multiple", "exit_multiple", "implied_exit_multiple", (-4, -2, 0, 2, 4), 0),
    ),
    "operations": Sensitivity(
        "Value per share by change in yearly growth and in operating margin",
        Axis("Change in growth", "growth_shift", "growth_shift", (-0.02, 0, 0.02)),
        Axis("Change in margin", "margin_shift", "margin_shift", (-0.02, 0, 0.02)),
    ),
}


@dataclass(frozen=True)
class Table:
    """`values` has a list for each of `down`. A point or a value that has no meaning is None."""

    down: list[float | None]
    across: list[float | None]
    values: list[list[float | None]]


def scenarios(model: Model) -> dict[str, dict[str, float | None]]:
    found = {}
    for scenario in SCENARIOS:
        values = Values(model.grid, {("scenario", None): scenario})
        found[scenario] = {name: values[name, model.grid.future[-1]] for name in FINAL_YEAR}
        found[scenario] |= {name: values[name, None] for name in OUTCOMES}
    return found


def sensitivity(model: Model, name: str) -> Table:
    table = SENSITIVITIES[name]
    down, across = ([model.values.compute(point) for point in axis.points] for axis in (table.down, table.across))

    def value(row: float | None, column: float | None) -> float | None:
        if row is None or column is None:
            return None
        return Values(model.grid, table.changes(row, column))["value_per_share", None]

    return Table(down, across, [[value(row, column) for column in across] for row in down])
