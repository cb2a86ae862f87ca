"""A discounted cash flow as a working model: everything below the inputs is a formula of them."""

from __future__ import annotations

from openpyxl.formatting.rule import ColorScaleRule
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from reports.document import Dataset
from reports.exports import provenance
from reports.exports.workbook import sheets
from reports.exports.workbook.data import is_number, mark_if_doubtful
from reports.exports.workbook.numbers import unit_format
from reports.exports.workbook.stated import DCF_TERMS

RATE_STEPS = (-0.02, -0.01, 0, 0.01, 0.02)
GROWTH_STEPS = (-0.01, -0.005, 0, 0.005, 0.01)
PERCENT = "0.00%"
NOT_DEFINED = '"n/a"'
INPUTS_ROW, RESULTS_ROW, SENSITIVITY_ROW, SCHEDULE_ROW = 5, 14, 24, 33
BASE, GROWTH, RATE, TERMINAL, DEBT, SHARES, PRICE = (f"$B${INPUTS_ROW + offset}" for offset in range(1, 8))


def is_dcf(dataset: Dataset) -> bool:
    return dataset.tool == "value_dcf" and all(is_number(dataset.values.get(name)) for name in DCF_TERMS)


def write_dcf(sheet: Worksheet, dataset: Dataset) -> None:
    values = dataset.values
    currency = values.get("currency")
    money, per_share = unit_format(currency, abs(values["base_cash_flow"])), "#,##0.00"
    if currency:
        per_share = unit_format(f"{currency}/share", 0)
    sheet.column_dimensions["A"].width = 36
    for letter in "BCDEF":
        sheet.column_dimensions[letter].width = 21
    sheet.page_setup.orientation = "portrait"
    sheets.put(sheet, 1, 1, provenance.title(dataset), sheets.TITLE)
    sheets.put(sheet, 2, 1, provenance.origin(dataset), sheets.NOTICE if dataset.sample else sheets.SMALL)
    sheets.put(
        sheet, 3, 1, "Change a blue cell and the rest follows. Cash flows fall at the end of each year.", sheets.SMALL
    )
    sheet.freeze_panes = "A4"

    sheets.put_header(sheet, INPUTS_ROW, ["Inputs", ""])
    adjusted = is_number(values.get("adjusted_net_debt"))
    debt = ("Adjusted net debt", "adjusted_net_debt") if adjusted else ("Net debt", "net_debt")
    inputs = (
        ("Base cash flow", "base_cash_flow", money),
        ("Growth", "growth", PERCENT),
        ("Discount rate", "discount_rate", PERCENT),
        ("Terminal growth", "terminal_growth", PERCENT),
        (*debt, money),
        ("Shares", "shares", unit_format(None, values["shares"])),
        ("Market price", "price", per_share),
    )
    for row, (label, name, format) in enumerate(inputs, INPUTS_ROW + 1):
        sheets.put(sheet, row, 1, label)
        cell = sheets.put(sheet, row, 2, values.get(name), sheets.INPUT)
        cell.number_format, cell.fill = format, sheets.fill("FFFBE6")
        mark_if_doubtful(cell, values, name)

    last = SCHEDULE_ROW + int(values["years"])
    _schedule(sheet, last, money)
    _results(sheet, last, money, per_share)
    _sensitivity(sheet, last, per_share)


def _schedule(sheet: Worksheet, last: int, money: str) -> None:
    sheets.put_header(
        sheet, SCHEDULE_ROW, ["Year", "Cash flow", "Discount factor", "Present value"], [False, *[True] * 3]
    )
    for row in range(SCHEDULE_ROW + 1, last + 1):
        sheets.put(sheet, row, 1, row - SCHEDULE_ROW).alignment = Alignment(horizontal="left")
        sheets.put_formula(sheet, row, 2, f"={BASE}*(1+{GROWTH})^A{row}", money)
        sheets.put_formula(sheet, row, 3, f"=1/(1+{RATE})^A{row}", "0.0000")
        sheets.put_formula(sheet, row, 4, f"=B{row}*C{row}", money)


def _results(sheet: Worksheet, last: int, money: str, per_share: str) -> None:
    flows, terminal, present, enterprise, equity, value = (f"B{RESULTS_ROW + offset}" for offset in range(1, 7))

    def if_defined(formula: str) -> str:
        """A perpetuity has no value unless it is discounted faster than it grows."""
        return f"=IF({RATE}>{TERMINAL},{formula},{NOT_DEFINED})"

    results = (
        ("Present value of cash flows", f"=SUM(D{SCHEDULE_ROW + 1}:D{last})", money),
        ("Terminal value", if_defined(f"B{last}*(1+{TERMINAL})/({RATE}-{TERMINAL})"), money),
        ("Present value of terminal value", if_defined(f"{terminal}*C{last}"), money),
        ("Enterprise value", if_defined(f"{flows}+{present}"), money),
        ("Equity value", if_defined(f"{enterprise}-{DEBT}"), money),
        ("Value per share", if_defined(f"{equity}/{SHARES}"), per_share),
        ("Upside to market price", if_defined(f"IF({PRICE}>0,{value}/{PRICE}-1,{NOT_DEFINED})"), "0.0%"),
        ("Terminal share of enterprise value", if_defined(f"{present}/{enterprise}"), "0.0%"),
    )
    sheets.put_header(sheet, RESULTS_ROW, ["Valuation", ""])
    for row, (label, formula, format) in enumerate(results, RESULTS_ROW + 1):
        font = sheets.BOLD if f"B{row}" == value else sheets.TEXT
        sheets.put(sheet, row, 1, label, font)
        sheets.put_formula(sheet, row, 2, formula, format, font).alignment = Alignment(horizontal="right")
    sheets.redden_negatives(sheet, f"{flows}:B{RESULTS_ROW + len(results)}")


def _sensitivity(sheet: Worksheet, last: int, per_share: str) -> None:
    """Each cell is the whole valuation. Excel's data tables would do, but no other program recalculates them."""
    header = SENSITIVITY_ROW + 1
    sheets.put(sheet, SENSITIVITY_ROW, 1, "Value per share by discount rate and terminal growth", sheets.HEADING)
    sheets.put_header(sheet, header, ["Discount rate ↓  Terminal growth →", *[""] * 5], [False, *[True] * 5])
    for column, step in enumerate(GROWTH_STEPS, 2):
        sheets.put_formula(sheet, header, column, f"={TERMINAL}{step:+}", PERCENT, sheets.HEADER)
    for row, step in enumerate(RATE_STEPS, header + 1):
        label = sheets.put_formula(sheet, row, 1, f"={RATE}{step:+}", PERCENT, sheets.BOLD)
        label.alignment = Alignment(horizontal="left")
        for column, growth_step in enumerate(GROWTH_STEPS, 2):
            rate, growth = f"$A{row}", f"{get_column_letter(column)}${header}"
            terminal = f"$B${last}*(1+{growth})/({rate}-{growth})/(1+{rate})^$A${last}"
            value = f"(NPV({rate},$B${SCHEDULE_ROW + 1}:$B${last})+{terminal}-{DEBT})/{SHARES}"
            formula = f"=IF(ROUND({rate}-{growth},9)>0,{value},{NOT_DEFINED})"
            font = sheets.TEXT if step or growth_step else sheets.BOLD
            sheets.put_formula(sheet, row, column, formula, per_share, font).alignment = Alignment(horizontal="right")
    scale = ColorScaleRule("min", None, "F8CBAD", "percentile", 50, "FFFFFF", "max", None, "C6E0B4")
    sheet.conditional_formatting.add(f"B{header + 1}:F{header + len(RATE_STEPS)}", scale)
