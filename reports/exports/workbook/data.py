"""A sheet for each data set, and formulas that compute a cited number from those sheets."""

from __future__ import annotations

import ast
import json
import re
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from reports.document import Claim, Dataset
from reports.exports import provenance
from reports.exports.workbook import sheets
from reports.exports.workbook.margins import margin_columns
from reports.exports.workbook.numbers import unit_format
from reports.exports.workbook.selection import SHORT
from sandbox.forecast import FORECASTING_TOOLS
from sandbox.forecast.model import STORED
from sandbox.vocabulary.doubts import doubts_in
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.periods import label_periods
from sandbox.vocabulary.python_syntax import parse_expression

HEADER_ROW = 4
REFERENCE = re.compile(r"E\d+(?:\.\w+)+(?:\[[^\]]+\])?")
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def mark_if_doubtful(cell: Cell, row: dict[str, Any], field: str) -> None:
    if doubt := doubts_in(row).get(field):
        sheets.mark(cell, "doubtful", " ".join(["Doubtful.", *for_readers([doubt])]))


class DataSheets:
    """With `together`, the short data sets stand one below another on one sheet. `places` are by data set."""

    def __init__(self, workbook: Workbook, groups: list[list[Dataset]], together: bool) -> None:
        self.places: dict[str, sheets.Place] = {}
        self._cells: dict[str, str] = {}
        self._same_as = {copy.id: first.id for first, *copies in groups for copy in copies}
        shared = None
        for dataset, *copies in groups:
            if together and len(dataset.rows) <= SHORT:
                shared = shared or sheets.new_sheet(workbook, "Data")
                place = sheets.Place.below(shared)
            else:
                place = sheets.Place(sheets.new_sheet(workbook, f"{dataset.id} {provenance.title(dataset)}"))
            place.sheet.sheet_properties.tabColor = "9AA5B1"
            self.places |= dict.fromkeys((each.id for each in (dataset, *copies)), place)
            self._write(place, dataset)

    def formula(self, claim: Claim) -> str | None:
        """The claim's citation in Excel's terms, where every value that it names is in a cell."""
        cells: list[str | None] = []

        def name(reference: re.Match[str]) -> str:
            id, _, field = reference[0].partition(".")
            cells.append(self._cells.get(f"{self._same_as.get(id, id)}.{field}"))
            return f"_{len(cells) - 1}"

        def written(node: ast.expr, nested: bool = True) -> str:
            match node:
                case ast.Name(id) if re.fullmatch(r"_\d+", id) and (cell := cells[int(id[1:])]):
                    return cell
                case ast.Constant(value) if is_number(value):
                    return repr(value)
                case ast.UnaryOp(ast.USub(), operand):
                    text = f"-{written(operand)}"
                case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                    text = f"{written(left)}{OPERATORS[type(operator)]}{written(right)}"
                case _:
                    raise ValueError(claim.reference)
            return f"({text})" if nested else text

        source = REFERENCE.sub(name, claim.reference.removeprefix("ev:")).replace("^", "**")
        try:
            return "=" + written(parse_expression(source), nested=False) if cells else None
        except (SyntaxError, ValueError, IndexError, RecursionError):
            return None

    def _write(self, place: sheets.Place, dataset: Dataset) -> None:
        sheet, rows, header = place.sheet, dataset.rows, place.offset + HEADER_ROW
        fields = list(dict.fromkeys(field for row in rows for field in row))
        notes = list(filter(None, [dataset.method, *for_readers(dataset.notes)]))
        shown = [[_sample(row.get(field)) for field in fields] for row in rows[:50] + rows[-50:]]
        sheets.fit_columns(sheet, [fields or [""] * 3, *shown], least=13)
        longest = max((len(name) for name in dataset.values), default=0)
        for letter, least in (("A", longest + 3), ("B", 20 if dataset.values else 0)):
            sheet.column_dimensions[letter].width = min(max(sheet.column_dimensions[letter].width, least), 60)
        title = f"{dataset.id} " * place.is_shared + provenance.title(dataset)
        origin = provenance.origin(dataset)
        sheets.put(sheet, place.offset + 1, 1, title, sheets.TITLE)
        sheets.put(sheet, place.offset + 2, 1, origin, sheets.NOTICE if dataset.sample else sheets.SMALL)

        line = header
        if rows:
            self._write_rows(sheet, header, dataset, fields)
            line += len(rows) + 2
        if dataset.values:
            sheets.put_header(sheet, line, ["field", "value", "unit"], [False, True])
            for name, value in dataset.values.items():
                if dataset.tool in FORECASTING_TOOLS and name == STORED:
                    continue  # It has sheets of its own.
                line += 1
                sheets.put(sheet, line, 1, name)
                unit = _unit(dataset, name, dataset.values)
                self._put(sheet, line, 2, value, f"{dataset.id}.{name}", unit, abs(value) if is_number(value) else 0)
                mark_if_doubtful(sheet.cell(line, 2), dataset.values, name)
                sheets.put(sheet, line, 3, unit, sheets.SMALL).alignment = Alignment(indent=1)
            line += 2
        for offset, note in enumerate(notes):
            sheets.put_note(sheet, line + offset, note, max(min(len(fields), 8), 5))
        if not place.is_shared:
            sheets.freeze_header(sheet, header)
        sheets.redden_negatives(sheet, f"B{header + 1}:{get_column_letter(max(len(fields), 2))}{line}")

    def _write_rows(self, sheet: Worksheet, header: int, dataset: Dataset, fields: list[str]) -> None:
        rows = dataset.rows
        largest = {field: [abs(row[field]) for row in rows if is_number(row.get(field))] for field in fields}
        added = margin_columns(fields, rows, header + 1)
        right = [bool(largest[field]) or _is_date(rows[0].get(field)) for field in fields]
        sheets.put_header(sheet, header, [*fields, *added], right + [True] * len(added))
        for column, (name, formulas) in enumerate(added.items(), len(fields) + 1):
            sheets.widen(sheet, column, len(name) + 3)
            for line, formula in formulas.items():
                sheets.put_formula(sheet, line, column, formula, "0.0%")
        for column, field in enumerate(fields, 1):
            size = max(largest[field], default=0)
            for line, row in enumerate(rows, header + 1):
                reference = f"{dataset.id}.{field}[{row.get('key')}]"
                self._put(sheet, line, column, row.get(field), reference, _unit(dataset, field, row), size)
                mark_if_doubtful(sheet.cell(line, column), row, field)

    def _put(
        self, sheet: Worksheet, row: int, column: int, value: Any, reference: str, unit: str | None, largest: float
    ) -> None:
        if isinstance(value, list | dict):
            value = json.dumps(value, ensure_ascii=False, default=str)
        if isinstance(value, str):
            value = label_periods(value)
        cell = sheets.put(sheet, row, column, value, format=unit_format(unit, largest))
        if is_number(cell.value):
            self._cells[reference] = sheets.address(sheet, cell.coordinate)


def _unit(dataset: Dataset, field: str, row: dict[str, Any]) -> str | None:
    is_printed_line = "under" in row and is_number(row.get(field))
    unit = dataset.units.get(field) or (row.get("unit") if is_printed_line else None)
    return unit and unit.replace("{currency}", str(row.get("currency") or dataset.values.get("currency") or ""))


def _is_date(value: Any) -> bool:
    return isinstance(value, str) and bool(sheets.ISO_DATE.fullmatch(value))


def _sample(value: Any) -> str:
    """About as long as the cell will look."""
    return f"USD {value:,.2f}" if is_number(value) else label_periods(str(value or ""))
