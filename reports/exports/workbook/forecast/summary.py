"""The first sheet: the value, the scenarios, the main lines by year, and the checks."""

from __future__ import annotations

from dataclasses import replace

from openpyxl.chart import BarChart, Reference
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from reports.exports.workbook import sheets
from reports.exports.workbook.forecast.layout import ALARM, FIRST_ROW, RIGHT, Layout, Place
from reports.exports.workbook.forecast.variants import VALUE, Workings
from sandbox.forecast.assumptions import SCENARIOS
from sandbox.forecast.cases import FINAL_YEAR, OUTCOMES
from sandbox.forecast.checks import CHECKS
from sandbox.forecast.grid import Cell
from sandbox.forecast.reverse import SEARCHED, cells_set, implied
from sandbox.vocabulary.measures import label

HEADLINES = (
    "value_per_share price upside enterprise_value adjusted_net_debt equity_value discount_rate "
    "implied_terminal_growth implied_exit_multiple terminal_share valuation_date"
)
BY_YEAR = (
    "revenue revenue_growth ebitda operating_income operating_margin net_income eps_diluted free_cash_flow "
    "cash_and_investments total_debt"
)
FEWEST_COLUMNS = 8
# The tables beside the headlines have their labels in this column, and their numbers from three columns on.
SIDE = 4
CHART_ROWS = 15


def write(layout: Layout, sheet: Worksheet, workings: Workings) -> Place:
    """Returns the place of the count of failed checks."""
    grid, row = layout.grid, FIRST_ROW
    columns = max(len(layout.all_years), FEWEST_COLUMNS)
    layout.widths(sheet, columns, 12)
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "portrait", 1
    for notice in layout.model.basis.notices:
        sheets.put_note(sheet, row, notice, columns + 1, sheets.NOTICE)
        row += 1
    _reverse(layout, sheet, _scenarios(layout, sheet, row, workings) + 2, workings)
    sheets.put_header(sheet, row, ["Discounted cash flow", ""])
    for name in HEADLINES.split():
        layout.repeat(sheet, row := row + 1, replace(grid.single[name], total=name == "value_per_share"))

    layout.year_header(sheet, header := row + 2, "Fiscal year", layout.all_years)
    rows = {name: at for at, name in enumerate(BY_YEAR.split(), header + 1)}
    for name, row in rows.items():
        layout.repeat(sheet, row, replace(grid.yearly[name], total=False), layout.all_years)
    _chart(layout, sheet, header, [rows[name] for name in ("revenue", "operating_income", "free_cash_flow")], row + 2)
    return _checks(layout, sheet, row + CHART_ROWS + 3, columns)


def _side_header(sheet: Worksheet, row: int, title: str, headings: list[str]) -> None:
    for column, text in enumerate([title, "", "", *headings], SIDE):
        cell = sheets.put(sheet, row, column, text, sheets.HEADER)
        cell.fill, cell.alignment = sheets.fill(sheets.NAVY), RIGHT if column > SIDE else Alignment()
    sheet.merge_cells(start_row=row, end_row=row, start_column=SIDE, end_column=SIDE + 2)


def _scenarios(layout: Layout, sheet: Worksheet, top: int, workings: Workings) -> int:
    """Returns its last row."""
    grid = layout.grid
    cells: list[Cell] = [(name, grid.future[-1]) for name in FINAL_YEAR]
    cells += [(name, None) for name in OUTCOMES]
    _side_header(sheet, top, "Scenarios", [scenario.capitalize() for scenario in SCENARIOS])
    for row, cell in enumerate(cells, top + 1):
        year = "" if cell[1] is None else f", {grid.years[-1].key}"
        sheets.put(sheet, row, SIDE, grid.line(cell).label + year, sheets.BOLD if cell == VALUE else sheets.TEXT)
    for column, scenario in enumerate(SCENARIOS, SIDE + 3):
        places = workings.add(f"{scenario.capitalize()} case", {("scenario", None): f'"{scenario}"'}, cells)
        for row, cell in enumerate(cells, top + 1):
            layout.show(Place(sheet, row, column), places[cell].seen_from(sheet), grid.line(cell).unit, cell == VALUE)
    return top + len(cells)


def _reverse(layout: Layout, sheet: Worksheet, row: int, workings: Workings) -> None:
    """A formula cannot search, so each answer is a number. The value that it gives is live, for Goal Seek to use."""
    if not layout.model["price"]:
        return
    _side_header(sheet, row, "What the price implies, every year", ["", "Solved", "Gives"])
    for name in SEARCHED:
        sheets.put(sheet, row := row + 1, SIDE, label(name))
        if (answer := implied(layout.model, name)) is None:
            sheets.put(sheet, row, SIDE + 5, "None reaches the price", sheets.SMALL).alignment = RIGHT
            continue
        solved = Place(sheet, row, SIDE + 4)
        sheets.put(sheet, row, solved.column, answer, sheets.INPUT, layout.format("fraction"))
        changed = dict.fromkeys(cells_set(layout.model, name), solved.seen_from(None, fixed=True))
        value = workings.add(f"At the implied {label(name).lower()}", changed)[VALUE]
        layout.show(Place(sheet, row, SIDE + 5), value.seen_from(sheet), "per_share")
    sheets.put(sheet, row + 1, SIDE, "After a change, use Goal Seek to bring “Gives” back to the price.", sheets.SMALL)


def _chart(layout: Layout, sheet: Worksheet, header: int, rows: list[int], top: int) -> None:
    chart, last = BarChart(), len(layout.all_years) + 1
    for row, colour in zip(rows, (sheets.NAVY, "6F9BC9", "E0A84A"), strict=True):
        chart.add_data(Reference(sheet, 1, row, last, row), from_rows=True, titles_from_data=True)
        chart.series[-1].graphicalProperties.solidFill = colour
        chart.series[-1].invertIfNegative = False
    chart.set_categories(Reference(sheet, 2, header, last, header))
    chart.x_axis.delete = chart.y_axis.delete = False
    chart.x_axis.tickLblPos, chart.y_axis.majorGridlines = "low", None
    chart.legend.position, chart.gapWidth, chart.roundedCorners = "b", 70, False
    chart.width, chart.height = 9 + 2.3 * max(last - 1, FEWEST_COLUMNS), 0.45 * CHART_ROWS
    sheet.add_chart(chart, f"A{top}")
    for row in range(top, top + CHART_ROWS):
        sheet.row_dimensions[row].height = 13


def _checks(layout: Layout, sheet: Worksheet, top: int, columns: int) -> Place:
    sheets.put_header(sheet, top, ["Checks", *[""] * columns])
    for row, check in enumerate(CHECKS, top + 1):
        years = layout.grid.future if check.yearly else [None]
        fails = ",".join(layout.formula(check.expression, year, sheet) for year in years)
        sheets.put(sheet, row, 1, check.label)
        layout.show(Place(sheet, row, 2), f'IF(OR({fails}),"Warning","OK")', "text")
        said = sheets.put_formula(sheet, row, 3, f'=IF(B{row}="OK","","{check.warning}")', "General", sheets.SMALL)
        said.alignment = Alignment(horizontal="left", indent=1, shrink_to_fit=True)
        sheet.merge_cells(f"C{row}:{get_column_letter(columns + 1)}{row}")
    results, count = f"B{top + 1}:B{top + len(CHECKS)}", Place(sheet, top + len(CHECKS) + 1, 2)
    sheet.conditional_formatting.add(results, CellIsRule("equal", ['"Warning"'], font=ALARM))
    sheets.put(sheet, count.row, 1, "Warnings", sheets.BOLD)
    layout.show(count, f'COUNTIF({results},"Warning")', "count", bold=True)
    return count
