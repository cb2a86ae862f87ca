"""The three statements and the valuation."""

from __future__ import annotations

from dataclasses import replace

from openpyxl.worksheet.worksheet import Worksheet

from reports.exports.workbook import sheets
from reports.exports.workbook.forecast.assumptions import open_to_input
from reports.exports.workbook.forecast.layout import FIRST_ROW, Layout

VALUATION = {"terminal": "After the forecast", "net_debt": "Net debt", "value": "Value"}
# Lines from elsewhere that the valuation shows again, above the line that uses them.
REPEATED = {"equity_value": "adjusted_net_debt", "value_per_share": "shares", "upside": "price"}


def place(layout: Layout, income: Worksheet, balance: Worksheet, cash_flow: Worksheet, valuation: Worksheet) -> None:
    _statement(layout, income, segments="Revenue by segment", income_statement="", earnings="Per share and ratios")
    _statement(layout, balance, assets="Assets", liabilities="Liabilities and equity", balances="Workings and check")
    _statement(layout, cash_flow, cash_flow="")
    _valuation(layout, valuation)


def _statement(layout: Layout, sheet: Worksheet, **sections: str) -> None:
    years, row = layout.all_years, FIRST_ROW
    layout.widths(sheet, len(years))
    layout.year_header(sheet, row, "Fiscal year", years)
    sheet.freeze_panes, sheet.page_setup.fitToHeight = f"B{FIRST_ROW + 1}", 1
    for section, title in sections.items():
        if not (lines := layout.lines(section)):
            continue
        row += row > FIRST_ROW
        if title:
            layout.subheading(sheet, row := row + 1, title, len(years))
        for line in lines:
            layout.place(sheet, row := row + 1, line, years)


def _valuation(layout: Layout, sheet: Worksheet) -> None:
    """The last filed year has a column, since the first forecast year begins at its end."""
    years, row = range(layout.grid.future.start - 1, layout.grid.future.stop), FIRST_ROW
    layout.widths(sheet, len(years))
    layout.year_header(sheet, row, "Discounted cash flow", years)
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "portrait", 1
    first, *rest = layout.lines("discounting")
    layout.place(sheet, row := row + 1, first, years)
    for name in ("revenue", "operating_income"):
        layout.repeat(sheet, row := row + 1, replace(layout.grid.yearly[name], total=False), years)
    for line in rest:
        layout.place(sheet, row := row + 1, line, years)

    for section, title in VALUATION.items():
        sheets.put_header(sheet, row := row + 2, [title, ""])
        for line in layout.lines(section):
            if earlier := layout.grid.single.get(REPEATED.get(line.name, "")):
                layout.repeat(sheet, row := row + 1, replace(earlier, total=False, deducted=earlier.unit == "money"))
            layout.place(sheet, row := row + 1, line)
    open_to_input(layout, layout.model.settings["net_debt"])
