"""Comparable companies as a working sheet: every multiple, median and implied price is a formula of the blue cells."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from reports.document import Dataset
from reports.exports import provenance
from reports.exports.workbook import sheets
from reports.exports.workbook.data import is_number, mark_if_doubtful
from reports.exports.workbook.stated import read_by
from sandbox.vocabulary.doubts import doubts_in
from sandbox.vocabulary.multiples import (
    BASES,
    DEBT,
    ENTERPRISE_VALUE,
    LABELS,
    MARKET_VALUE,
    PRICE,
    SHARES,
    Multiple,
    basis_label,
    on_basis,
)
from sandbox.vocabulary.note_wording import for_readers

Row = dict[str, Any]
NO_MEANING = "n.m."
MILLIONS, PER_SHARE, CHANGE = "#,##0,,", "#,##0.00", "+0%;-0%;0%"
FORMATS = {"multiple": '0.0"x"', "fraction": "0.0%"}
HEADINGS = {"ltm": "Last twelve months", "ntm": "Next twelve months, from consensus estimates"}
GUIDE = "Amounts and shares are in millions, in each company's currency. Change a blue cell and the rest follows."


def is_comparison(dataset: Dataset) -> bool:
    """A shared report's copy has only the cited values, and an older result no common price date."""
    return dataset.tool == "compare_companies" and "price_date" in dataset.values and len(dataset.rows) > 1


def write_comparables(workbook: Workbook, comparison: Dataset, datasets: Sequence[Dataset]) -> Worksheet:
    grid = _Grid(sheets.new_sheet(workbook, "Comparables"), comparison, provenance.title(comparison), columns=9)
    histories = [each for each in read_by(comparison, datasets) if each.rows]
    past = _write_histories(workbook, comparison, histories) if histories else {}
    rows, values = comparison.rows, comparison.values

    grid.heading(f"Market value on {values['price_date']}", ["Currency", *LABELS.values(), "Twelve months to"])
    for row in rows:
        grid.start(row["key"], row["key"])
        grid.text(row.get("currency"))
        grid.market_value(row)
        grid.text(row.get("ltm_end"))
    for basis in BASES:
        if (multiples := on_basis(basis))[0].field in rows[0]:
            title = HEADINGS.get(basis) or basis_label(basis, values["calendar_year"]).capitalize()
            grid.heading(title, _names(multiples))
            for row in rows:
                grid.start(row["key"], row["key"])
                grid.multiples(row, multiples)
            _implied_prices(grid, rows, multiples)
    _against_five_years(grid, rows, past)
    grid.line += 1
    for note in filter(None, [comparison.method, *for_readers(comparison.notes)]):
        grid.line += 1
        sheets.put_note(grid.sheet, grid.line, note, 9)
    return grid.sheet


class _Grid:
    """Writes line by line and left to right, and remembers the cell of each row's fields."""

    def __init__(self, sheet: Worksheet, source: Dataset, title: str, columns: int) -> None:
        self.sheet, self.line, self.column, self.key = sheet, 3, 1, ""
        self.cells: dict[tuple[str, str], str] = {}
        for index in range(1, columns + 1):
            sheet.column_dimensions[get_column_letter(index)].width = 24 if index == 1 else 14
        sheets.put(sheet, 1, 1, title, sheets.TITLE)
        sheets.put(sheet, 2, 1, provenance.origin(source), sheets.NOTICE if source.sample else sheets.SMALL)
        sheets.put(sheet, 3, 1, f"{GUIDE} “{NO_MEANING}” is not meaningful, or not known.", sheets.SMALL)
        sheet.freeze_panes = "B4"

    def heading(self, title: str, labels: list[str]) -> None:
        sheets.put(self.sheet, self.line + 2, 1, title, sheets.HEADING)
        self.line += 3
        sheets.put_header(self.sheet, self.line, ["", *labels], [False, *[True] * len(labels)])
        sheets.fit_row(self.sheet, self.line, len(labels) + 1)

    def start(self, label: str, key: str, column: int = 1, font: Font = sheets.TEXT) -> None:
        self.line, self.column, self.key = self.line + 1, column, key
        sheets.put(self.sheet, self.line, 1, label, font).alignment = Alignment(horizontal="left")

    def cell(self, field: str, key: str | None = None) -> str:
        return self.cells[self.key if key is None else key, field]

    def text(self, value: Any) -> None:
        self.column += 1
        sheets.put(self.sheet, self.line, self.column, value).alignment = Alignment(horizontal="right")

    def number(self, row: Row, field: str, format: str, formula: str = "", font: Font = sheets.TEXT) -> None:
        """The formula, or else the row's figure as an input."""
        self.column += 1
        place = (self.sheet, self.line, self.column)
        if formula:
            cell = sheets.put_formula(*place, f"={formula}", format, font)
        elif is_number(row.get(field)):
            cell = sheets.put(*place, row[field], sheets.INPUT, format)
        else:
            cell = sheets.put(*place, NO_MEANING, sheets.SMALL)
        cell.alignment = Alignment(horizontal="right")
        mark_if_doubtful(cell, row, field)
        self.cells[self.key, field] = cell.coordinate

    def market_value(self, row: Row) -> None:
        self.number(row, PRICE, PER_SHARE)
        self.number(row, SHARES, "#,##0.0,,")
        product = f"{self.cell(PRICE)}*{self.cell(SHARES)}"
        self.number(row, MARKET_VALUE, MILLIONS, product * is_number(row.get(MARKET_VALUE)))
        self.number(row, DEBT, MILLIONS)
        total = f"{self.cell(MARKET_VALUE)}+{self.cell(DEBT)}"
        self.number(row, ENTERPRISE_VALUE, MILLIONS, total * is_number(row.get(ENTERPRISE_VALUE)))

    def multiples(self, row: Row, multiples: list[Multiple]) -> None:
        for each in multiples:
            self.number(row, each.line_field, PER_SHARE if each.worth == PRICE else MILLIONS)
        for each in multiples:
            top, bottom = map(self.cell, each.quotient)
            defined = f"{bottom}>0" if each.is_yield else f"AND({top}>0,{bottom}>0)"
            # A figure that the tool withheld although it divides, such as a bank's FCF yield, stays withheld.
            usable = all(is_number(row.get(name)) for name in each.quotient) and (
                is_number(row.get(each.field)) or each.of(row) is None
            )
            formula = f'IF({defined},{top}/{bottom},"{NO_MEANING}")'
            self.number(row, each.field, FORMATS[each.unit], formula * usable)

    def cells_for_median(self, rows: Sequence[Row], field: str) -> str:
        """Excel passes over text in a median, so only doubtful cells have to be left out."""
        cells = [self.cell(field, row["key"]) for row in rows if field not in doubts_in(row)]
        return f"{cells[0]}:{cells[-1]}" if cells and len(cells) == len(rows) else ",".join(cells)


def _names(multiples: list[Multiple]) -> list[str]:
    return [*(each.line_name for each in multiples), *(each.name for each in multiples)]


def _implied_prices(grid: _Grid, rows: list[Row], multiples: list[Multiple]) -> None:
    (subject, *peers), first = rows, len(multiples) + 1
    key = subject["key"]
    grid.start("Peers' median", "median", first, sheets.BOLD)
    for each in multiples:
        cells = grid.cells_for_median(peers, each.field)
        formula = f'IF(COUNT({cells})>0,MEDIAN({cells}),"{NO_MEANING}")'
        grid.number({}, each.field, FORMATS[each.unit], formula * bool(cells), sheets.BOLD)
    for column in range(1, grid.column + 1):
        grid.sheet.cell(grid.line, column).border = sheets.RULE_ABOVE

    grid.start(f"Implied price of {key}", "implied", first, sheets.BOLD)
    for each in multiples:
        level, own, line = grid.cell(each.field, "median"), grid.cell(each.field, key), grid.cell(each.line_field, key)
        price = f"{line}/{level}" if each.is_yield else f"{line}*{level}"
        if each.worth == ENTERPRISE_VALUE:
            price = f"({price}-{grid.cell(DEBT, key)})"
        if each.worth != PRICE:
            price = f"{price}/{grid.cell(SHARES, key)}"
        positive = f'IF({price}>0,{price},"{NO_MEANING}")'
        formula = f'IF(COUNT({own},{level})<2,"{NO_MEANING}",IF(MIN({own},{level})>0,{positive},"{NO_MEANING}"))'
        grid.number(subject, each.field, PER_SHARE, formula, sheets.BOLD)

    grid.start("Against its price", "upside", first)
    for each in multiples:
        implied = grid.cell(each.field, "implied")
        formula = f'IF(ISNUMBER({implied}),{implied}/{grid.cell(PRICE, key)}-1,"{NO_MEANING}")'
        grid.number(subject, each.field, CHANGE, formula)


def _against_five_years(grid: _Grid, rows: list[Row], past: dict[tuple[str, str], str]) -> None:
    multiples = on_basis("ltm")
    if not any(is_number(row.get(f"{each.field}_5y_median")) for row in rows for each in multiples):
        return
    labels = [f"{each.name}, {what}" for what in ("median", "now against it") for each in multiples]
    grid.heading("Against each company's own five years", labels)
    for row in rows:
        grid.start(row["key"], row["key"])
        for each in multiples:
            field = f"{each.field}_5y_median"
            formula = past.get((row["key"], each.field), "") * is_number(row.get(field))
            grid.number(row, field, FORMATS[each.unit], formula)
        for each in multiples:
            now, usual = grid.cell(each.field), grid.cell(f"{each.field}_5y_median")
            change = f'IF(MIN({now},{usual})>0,{now}/{usual}-1,"{NO_MEANING}")'
            grid.number(row, f"{each.field}_vs_5y", CHANGE, f'IF(COUNT({now},{usual})<2,"{NO_MEANING}",{change})')


def _write_histories(workbook: Workbook, comparison: Dataset, histories: list[Dataset]) -> dict[tuple[str, str], str]:
    """Gives, by symbol and multiple, the address of its median."""
    multiples, medians = on_basis("ltm"), {}
    grid = _Grid(sheets.new_sheet(workbook, "Multiples by quarter"), comparison, "Multiples by quarter", columns=14)
    for history in histories:
        symbol = history.values["symbol"]
        grid.heading(f"{symbol}, in {history.values['currency']}", [*LABELS.values(), *_names(multiples)])
        for row in history.rows:
            grid.start(row["key"], row["key"])
            grid.market_value(row)
            grid.multiples(row, multiples)
        grid.start("Median", "median", 1 + len(LABELS) + len(multiples), sheets.BOLD)
        for each in multiples:
            formula = f"MEDIAN({grid.cells_for_median(history.rows, each.field)})"
            known = is_number(history.values.get(f"{each.field}_5y_median"))
            grid.number({}, each.field, FORMATS[each.unit], formula * known, sheets.BOLD)
            medians[symbol, each.field] = sheets.address(grid.sheet, grid.cell(each.field))
    return medians
