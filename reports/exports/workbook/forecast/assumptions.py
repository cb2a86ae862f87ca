"""The sheet of inputs, each with its bounds and where its default came from."""

from __future__ import annotations

from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from reports.exports.workbook import sheets
from reports.exports.workbook.forecast.layout import FIRST_ROW, INPUT_FILL, Layout
from sandbox.forecast.assumptions import Assumption, Setting
from sandbox.forecast.grid import EXCEL_EPOCH

SECTIONS = {"scenario": "Scenario", "terms": "Valuation", "cost_of_capital": "Cost of capital"}
ORIGIN_WIDTH = 62
ORIGIN = Alignment(wrap_text=True, horizontal="left", indent=1)
BESIDE = Alignment(horizontal="left", indent=1)


def place(layout: Layout, sheet: Worksheet) -> None:
    settings = {setting.assumption.line: setting for setting in layout.model.settings.values()}
    columns = len(layout.all_years)
    layout.widths(sheet, columns, 11)
    sheet.column_dimensions["B"].width = 13
    sheet.column_dimensions[get_column_letter(columns + 2)].width = ORIGIN_WIDTH
    sheet.page_setup.fitToHeight = 1

    row = FIRST_ROW
    for section, title in SECTIONS.items():
        if not (lines := layout.lines(section)):
            continue
        sheets.put_header(sheet, row, [title, *[""] * (columns + 1)])
        for line in lines:
            layout.place(sheet, row := row + 1, line)
            if setting := settings.get(line.name):
                sheets.put(sheet, row, 3, setting.origin, sheets.SMALL).alignment = BESIDE
        row += 2

    layout.year_header(sheet, row, "Drivers", layout.all_years)
    sheets.put(sheet, row, columns + 2, "  Where the forecast comes from", sheets.HEADER).fill = sheets.fill(
        sheets.NAVY
    )
    for line in layout.lines("drivers"):
        row += 1
        layout.place(sheet, row, line, layout.all_years)
        origin = settings[line.name].origin
        sheets.put(sheet, row, columns + 2, origin, sheets.SMALL).alignment = ORIGIN
        sheet.row_dimensions[row].height = 12.5 * sheets.line_count(origin, ORIGIN_WIDTH * 1.05) + 1

    for setting in settings.values():
        if setting.assumption.line != "adjusted_net_debt":
            open_to_input(layout, setting)


def open_to_input(layout: Layout, setting: Setting) -> None:
    """Excel then refuses what the tool would refuse. A formula can be overwritten too, but is not shaded."""
    places = [layout.places[cell] for cell in layout.model.cells_of(setting.assumption)]
    rule = _rule(layout, setting.assumption)
    rule.showErrorMessage, rule.errorTitle = True, "Not a usable assumption"
    if setting.assumption.unit in ("money", "shares"):
        rule.showInputMessage, rule.prompt = True, f"Type it in whole units. It is shown in {layout.scale}."
    places[0].sheet.add_data_validation(rule)
    for each in places:
        rule.add(each.cell)
        if not setting.computed:
            each.cell.fill = INPUT_FILL


def _rule(layout: Layout, assumption: Assumption) -> DataValidation:
    if assumption.choices:
        listed = ",".join(assumption.choices)
        return DataValidation("list", f'"{listed}"', error=f"Choose one of: {listed}.")
    if assumption.unit == "date":
        first, last = layout.model.basis.history[-1].end, layout.grid.years[-1].end
        days = (str((day - EXCEL_EPOCH).days) for day in (first, last))
        return DataValidation("date", *days, operator="between", error=f"It must be from {first} to {last}.")
    bounds = (f"{bound:f}" for bound in (assumption.least, assumption.most))
    error = f"{assumption.label[:150]} must be {assumption.bounds}."
    return DataValidation("decimal", *bounds, operator="between", allow_blank=True, error=error)
