"""The model as cells. Python and the workbook both take from here what each cell holds, and what it refers to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from sandbox.forecast.expressions import Blank, Expression, Reference, parse, value_of
from sandbox.forecast.lines import Line

# A line's name, and the position of its year, or None for a line that has a single value.
Cell = tuple[str, int | None]
EXCEL_EPOCH = date(1899, 12, 30)


@dataclass(frozen=True)
class Year:
    key: str
    end: date
    forecast: bool


@dataclass
class Grid:
    """`constants` are the filed figures and the assumptions."""

    years: list[Year]
    yearly: dict[str, Line]
    single: dict[str, Line]
    constants: dict[Cell, Any]

    def __post_init__(self) -> None:
        self.future = range(sum(not year.forecast for year in self.years), len(self.years))

    def line(self, cell: Cell) -> Line:
        return self.single[cell[0]] if cell[1] is None else self.yearly[cell[0]]

    def cells(self) -> Iterator[Cell]:
        yield from ((name, year) for year in range(len(self.years)) for name in self.yearly)
        yield from ((name, None) for name in self.single)

    def is_past(self, year: int | None) -> bool:
        return year is not None and year < self.future.start

    def expression(self, cell: Cell) -> Expression | None:
        if cell in self.constants:
            return None
        line = self.line(cell)
        if self.is_past(cell[1]):
            return parse(line.past) if line.past else None
        return line.expression

    def referred_to(self, reference: Reference, year: int | None) -> list[Cell]:
        """By a formula in this year. There is nothing before the first year, and a total has many cells."""
        name, time = reference
        if time == "now":
            return [(name, year if name in self.yearly else None)]
        if time == "last":
            return [(name, year - 1)] if year else []
        return [(name, each) for each in (self.future if time == "total" else self.future[-1:])]

    def precedents(self, cell: Cell) -> list[Cell]:
        references = expression.references if (expression := self.expression(cell)) else ()
        return [each for reference in references for each in self.referred_to(reference, cell[1])]


class Values:
    """The cells' values, each worked out when it is first asked for. `changes` replace what some cells hold."""

    def __init__(self, grid: Grid, changes: Mapping[Cell, Any] = {}) -> None:
        self.grid = grid
        self._known = {**grid.constants, **changes}

    def __getitem__(self, cell: Cell) -> Any:
        if cell not in self._known:
            expression = self.grid.expression(cell)
            self._known[cell] = expression and self.compute(expression, cell[1])
        return self._known[cell]

    def compute(self, expression: Expression, year: int | None = None) -> Any:
        def read(reference: Reference) -> Any:
            cells = self.grid.referred_to(reference, year)
            if not cells:
                raise Blank
            if len(cells) > 1:
                return sum(self._operand(cell, year) for cell in cells)
            return self._operand(cells[0], year)

        return value_of(expression, read)

    def _operand(self, cell: Cell, reader: int | None) -> Any:
        """A forecast reads an empty cell as zero, as Excel does. A past year's figure is not made up that way."""
        value = self[cell]
        if value is None:
            is_empty = self.grid.is_past(cell[1]) or not self.grid.expression(cell)
            if self.grid.is_past(reader) or not is_empty:
                raise Blank
            return 0
        return (value - EXCEL_EPOCH).days if isinstance(value, date) else value
