"""The value under other inputs, in formulas that stay live. Excel's data tables would do, but only Excel has them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from openpyxl.formatting.rule import ColorScaleRule
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.worksheet import Worksheet

from reports.exports.workbook import sheets
from reports.exports.workbook.forecast.layout import FIRST_ROW, RIGHT, SECTION_FILL, Layout, Place
from sandbox.forecast.cases import SENSITIVITIES, Axis, Sensitivity
from sandbox.forecast.expressions import NOT_AVAILABLE, parse
from sandbox.forecast.grid import Cell, Grid

VALUE: Cell = ("value_per_share", None)
# These tables change the cash flows themselves, so each of their cells needs a block of workings.
WORKED_OUT = ("operations",)
BLOCKS_A_PAGE = 2


def _moves_with(grid: Grid, changed: Mapping[Cell, str]) -> Callable[[Cell], bool]:
    @cache
    def moves(cell: Cell) -> bool:
        return cell in changed or any(map(moves, grid.precedents(cell)))

    return moves


class Workings:
    """A block for each case, which repeats only the lines that the case moves."""

    def __init__(self, layout: Layout, sheet: Worksheet) -> None:
        self.layout, self.sheet, self.row = layout, sheet, FIRST_ROW
        layout.widths(sheet, max(len(layout.grid.future), 5), 22)
        sheet.page_setup.orientation = "portrait"
        self._blocks = 0

    def add(self, title: str, changed: Mapping[Cell, str], wanted: Sequence[Cell] = (VALUE,)) -> dict[Cell, Place]:
        """`changed` holds what stands in for some cells, as Excel text. Returns the place of each `wanted` cell."""
        layout, grid, sheet = self.layout, self.layout.grid, self.sheet
        moves, needed, waiting = _moves_with(grid, changed), set(), list(wanted)
        while waiting:
            if (cell := waiting.pop()) not in needed and cell not in changed and moves(cell):
                needed.add(cell)
                waiting += grid.precedents(cell)

        layout.year_header(sheet, self.row, title, grid.future)
        places: dict[Cell, Place] = {}
        for lines, years in ((grid.yearly, grid.future), (grid.single, [None])):
            for name, line in lines.items():
                if any((name, year) in needed for year in years):
                    self.row += 1
                    sheets.put(sheet, self.row, 1, line.label)
                    places |= {(name, year): Place(sheet, self.row, column) for column, year in enumerate(years, 2)}
        self.row += 2
        self._blocks += 1
        if self._blocks % BLOCKS_A_PAGE == 0:
            sheet.row_breaks.append(Break(self.row - 1))

        def address(cell: Cell) -> str:
            if cell in needed:
                return places[cell].seen_from(sheet, fixed=cell[1] is None)
            return changed.get(cell) or layout.address(cell, sheet)

        for cell in needed:
            if expression := grid.expression(cell):
                layout.show(places[cell], layout.excel(expression, cell[1], address), grid.line(cell).unit)
        return {cell: places.get(cell) or layout.places[cell] for cell in wanted}


def _in_one_formula(layout: Layout, sheet: Worksheet, changed: Mapping[Cell, str]) -> str:
    """The value per share, with each line that moves written out in place. Its own condition guards them all."""
    grid, moves = layout.grid, _moves_with(layout.grid, changed)

    def address(cell: Cell) -> str:
        if cell in changed:
            return changed[cell]
        if not moves(cell):
            return layout.address(cell, sheet)
        return f"({layout.excel(parse(grid.line(cell).formula), cell[1], address)})"

    value = grid.line(VALUE)
    condition, formula = (layout.excel(parse(each), None, address) for each in (value.only_if, value.formula))
    return f'IF({condition},{formula},"{NOT_AVAILABLE}")'


def write_sensitivities(layout: Layout, sheet: Worksheet, workings: Workings) -> None:
    layout.widths(sheet, 5, 14)
    sheet.column_dimensions["A"].width = 40
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "portrait", 1
    row = FIRST_ROW
    for name, table in SENSITIVITIES.items():
        _table(layout, Place(sheet, row, 1), table, workings if name in WORKED_OUT else None)
        row += len(table.down.steps) + 4


def _table(layout: Layout, corner: Place, table: Sensitivity, workings: Workings | None) -> None:
    sheet, top = corner.sheet, corner.row + 1
    sheets.put_header(sheet, corner.row, [table.title, *[""] * 5])
    sheet.merge_cells(start_row=corner.row, end_row=corner.row, start_column=1, end_column=6)
    legend = sheets.put(sheet, top, 1, f"{table.down.label} ↓   {table.across.label} →", sheets.SMALL)
    legend.alignment, legend.fill = RIGHT, SECTION_FILL
    down = _axis(layout, table.down, [Place(sheet, top + 1 + n, 1) for n in range(len(table.down.steps))])
    across = _axis(layout, table.across, [Place(sheet, top, 2 + n) for n in range(len(table.across.steps))])
    for row_step, row in zip(table.down.steps, down, strict=True):
        for column_step, column in zip(table.across.steps, across, strict=True):
            points = [each.seen_from(None if workings else sheet, fixed=True) for each in (row, column)]
            changed = {cell: str(text) for cell, text in table.changes(*points).items()}
            if workings:
                title = f"Growth {row_step:+.0%}, margin {column_step:+.0%}"
                formula = workings.add(title, changed)[VALUE].seen_from(sheet)
            else:
                formula = f'IF(COUNT({",".join(points)})=2,{_in_one_formula(layout, sheet, changed)},"{NOT_AVAILABLE}")'
            layout.show(Place(sheet, row.row, column.column), formula, "per_share", not (row_step or column_step))
    last = Place(sheet, down[-1].row, across[-1].column)
    scale = ColorScaleRule("min", None, "F8CBAD", "percentile", 50, "FFFFFF", "max", None, "C6E0B4")
    sheet.conditional_formatting.add(f"B{top + 1}:{last.seen_from(sheet)}", scale)


def _axis(layout: Layout, axis: Axis, places: list[Place]) -> list[Place]:
    for point, place in zip(axis.points, places, strict=True):
        formula = layout.formula(point, None, place.sheet)
        layout.show(place, formula, layout.grid.single[axis.line].unit, bold=True, precise=True).fill = SECTION_FILL
    return places
