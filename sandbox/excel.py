"""`save_excel`: a workbook with live formulas, each of which also holds its value."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.formatting.rule import CellIsRule, ColorScaleRule, DataBarRule, Rule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from sandbox import spreadsheet, style
from sandbox.tables import as_table, cells, with_suffix

TOTALS = {"sum": "Total", "average": "Average", "min": "Minimum", "max": "Maximum", "count": "Count"}
TOTAL_ALIASES = {"total": "sum", "mean": "average", "avg": "average", "minimum": "min", "maximum": "max"}
COMPARISON = re.compile(r"(<=|>=|<>|!=|==|<|>|=)\s*(-?\d*\.?\d+(?:[eE][+-]?\d+)?%?)")
TEXT_OR_PLACEHOLDER = re.compile(r'"[^"]*"|\{([^{}]+?)(?:\[(:|[+-]?\d+)\])?\}')
# A file must spell functions newer than Excel 2007 with this prefix, or Excel shows #NAME?.
TEXT_OR_NEWER_FUNCTION = re.compile(
    r'"[^"]*"|(?<![\w.])((?:[A-Z]+(?:\.[A-Z0-9]+)+|IFS|IFNA|SWITCH|XOR|CONCAT|TEXTJOIN|MAXIFS|MINIFS|XLOOKUP|XMATCH'
    r"|DAYS|RRI|PDURATION)\()",
    re.IGNORECASE,
)
REACHES_OUT = re.compile(r"[|\[]|\b(WEBSERVICE|HYPERLINK|IMAGE|RTD|CALL|REGISTER|DDE)\s*\(", re.IGNORECASE)
ACCENT = style.PALETTE[0].removeprefix("#")


@dataclass
class Sheet:
    data: Any
    formulas: Mapping[Any, str] = field(default_factory=dict)
    totals: Any = field(default_factory=dict)
    formats: Mapping[Any, str] = field(default_factory=dict)
    conditional: Mapping[Any, str] = field(default_factory=dict)


def save_excel(filename: str | Path, sheets: Any) -> str:
    """Write `{"Sheet": table}`, where a table may be `{"data": table, "formulas": …, "totals": …, …}`.

    formulas: {column: "={a}/{b}"}. {a} is that column's cell in the same row, {a[-1]} the one above, {a[:]} the whole
        column, and {row} the row's number. A row whose formula would reach beyond the table keeps its data.
    totals: {column: "sum" or a list of sum, average, min, max, count}, or only the latter for every numeric column.
    formats: {column: an Excel number format}.
    conditional: {column: "color_scale", "data_bar", "sign" or a comparison such as "> 0.2"}.
    """
    if not isinstance(sheets, Mapping) or _has_options(sheets):
        sheets = {"Sheet1": sheets}
    if not sheets:
        raise ValueError("save_excel needs at least one sheet.")
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    for name, given in sheets.items():
        worksheet = workbook.create_sheet(spreadsheet.sheet_title(str(name), workbook.sheetnames))
        SheetWriter(worksheet, _as_sheet(given)).write()
    data, errors = spreadsheet.calculate(workbook)
    path = with_suffix(filename, ".xlsx")
    path.write_bytes(data)
    for error, places in errors.items():
        print(f"Warning: {path.name} shows {error} in {', '.join(places[:5])}.")
    return str(path)


def _has_options(given: Any) -> bool:
    options = {option.name for option in fields(Sheet)}
    return isinstance(given, Mapping) and "data" in given and len(options & given.keys()) > 1


def _as_sheet(given: Any) -> Sheet:
    if not isinstance(given, Mapping) or "data" not in given:
        return Sheet(given)
    options = [option.name for option in fields(Sheet)]
    if unknown := [name for name in given if name not in options]:
        raise ValueError(f"A sheet has no option {unknown[0]!r}. Its options are: {', '.join(options)}.")
    return Sheet(**{name: value for name, value in given.items() if value is not None or name == "data"})


class SheetWriter:
    def __init__(self, worksheet: Worksheet, sheet: Sheet) -> None:
        self.worksheet = worksheet
        self.sheet = sheet
        self.table = as_table(sheet.data)
        self.formulas = {str(name): formula for name, formula in sheet.formulas.items()}
        self.columns = list(dict.fromkeys([*self.table.columns, *self.formulas]))
        self.rows = range(2, len(self.table) + 2)

    def write(self) -> None:
        self._write_header()
        for row, values in zip(self.rows, cells(self.table), strict=True):
            for column, value in enumerate(values, 1):
                spreadsheet.write_value(self.worksheet.cell(row, column), value)
        for name, formula in self.formulas.items():
            self._write_formulas(name, formula)
        formats = self._apply_formats()
        if self.rows:
            self._write_totals(formats)
            for name, kind in self.sheet.conditional.items():
                for rule in _conditional_rules(kind):
                    self.worksheet.conditional_formatting.add(self._range(name), rule)

    def _letter(self, name: Any) -> str:
        if str(name) not in self.columns:
            known = ", ".join(self.columns)
            raise ValueError(f"The sheet {self.worksheet.title} has no column {name!r}. Its columns are: {known}.")
        return get_column_letter(self.columns.index(str(name)) + 1)

    def _range(self, name: Any) -> str:
        return f"${self._letter(name)}${self.rows[0]}:${self._letter(name)}${self.rows[-1]}"

    def _is_numeric(self, name: str) -> bool:
        return name in self.formulas or self.table[name].dtype.kind in "fiu"

    def _write_header(self) -> None:
        self.worksheet.freeze_panes = "A2"
        self.worksheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        self.worksheet.page_setup.fitToHeight = 0
        for column, name in enumerate(self.columns, 1):
            cell = self.worksheet.cell(1, column)
            spreadsheet.write_text(cell, name)
            cell.font = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
            cell.fill = PatternFill("solid", start_color=ACCENT)
            if self._is_numeric(name):
                cell.alignment = Alignment(horizontal="right")
                widest = 18
            elif self.table[name].dtype.kind == "M":
                cell.alignment = Alignment(horizontal="right")
                widest = 15
            else:
                widest = max((len(str(value)) for value in self.table[name].head(200)), default=0)
            self.worksheet.column_dimensions[cell.column_letter].width = min(60, max(widest, len(name), 8) + 2)

    def _write_formulas(self, name: str, formula: str) -> None:
        if REACHES_OUT.search(TEXT_OR_PLACEHOLDER.sub("", formula)):
            raise ValueError(f"The formula for {name} reaches outside the workbook, which is not allowed.")
        for row in self.rows:
            try:
                text = self._resolve(formula.strip().removeprefix("="), row)
            except IndexError:
                continue
            text = TEXT_OR_NEWER_FUNCTION.sub(lambda found: f"_xlfn.{found[1].upper()}" if found[1] else found[0], text)
            self.worksheet[f"{self._letter(name)}{row}"] = f"={text}"

    def _resolve(self, formula: str, row: int) -> str:
        def address(found: re.Match[str]) -> str:
            name, offset = found.groups()
            if name is None:
                return found[0]
            if name == "row" and name not in self.columns:
                return str(row)
            if offset == ":":
                return self._range(name)
            letter, wanted = self._letter(name), row + int(offset or 0)
            if wanted not in self.rows:
                raise IndexError
            return f"{letter}{wanted}"

        return TEXT_OR_PLACEHOLDER.sub(address, formula)

    def _apply_formats(self) -> dict[str, str]:
        formats = {name: _usual_format(column) for name, column in self.table.items() if column.dtype.kind in "fiu"}
        formats |= {str(name): code for name, code in self.sheet.formats.items()}
        for name, code in formats.items():
            letter = self._letter(name)
            for row in self.rows:
                self.worksheet[f"{letter}{row}"].number_format = code
        return formats

    def _write_totals(self, formats: dict[str, str]) -> None:
        totals = self.sheet.totals
        if not isinstance(totals, Mapping):
            totals = {name: totals for name in self.columns if self._is_numeric(name)}
        wanted = {str(name): _total_kinds(kinds) for name, kinds in totals.items()}
        label_column = len(self.columns) + 1 if self.columns[0] in wanted else 1
        used = [kind for kind in TOTALS if any(kind in kinds for kinds in wanted.values())]
        for row, kind in enumerate(used, self.rows.stop):
            spreadsheet.write_text(self.worksheet.cell(row, label_column), TOTALS[kind])
            for name in (name for name, kinds in wanted.items() if kind in kinds):
                cell = self.worksheet[f"{self._letter(name)}{row}"]
                function = "COUNTA" if kind == "count" and not self._is_numeric(name) else kind.upper()
                cell.value = f"={function}({self._range(name).replace('$', '')})"
                if kind != "count":
                    cell.number_format = formats.get(name, self.worksheet.cell(2, cell.column).number_format)
            for column in range(1, max(label_column, len(self.columns)) + 1):
                self.worksheet.cell(row, column).font = Font(name="Calibri", size=11, bold=True)
                if row == self.rows.stop:
                    self.worksheet.cell(row, column).border = Border(top=Side("thin"))


def _usual_format(column: pd.Series) -> str:
    sizes = column.dropna().abs()
    if sizes.empty or sizes.max() < 10_000:  # Years and small ratios are best left alone.
        return "General"
    return "#,##0" if (sizes % 1 == 0).all() else "#,##0.00"


def _total_kinds(given: Any) -> list[str]:
    names = [str(name).lower() for name in ([given] if isinstance(given, str) else given)]
    kinds = [TOTAL_ALIASES.get(name, name) for name in names]
    if unknown := [kind for kind in kinds if kind not in TOTALS]:
        raise ValueError(f"There is no total {unknown[0]!r}. Choose from: {', '.join(TOTALS)}.")
    return kinds


def _conditional_rules(kind: str) -> list[Rule]:
    if kind == "color_scale":
        return [ColorScaleRule("min", None, "F4B6B0", "percentile", 50, "FFFFFF", "max", None, "A9D8B8")]
    if kind == "data_bar":
        return [DataBarRule(start_type="min", end_type="max", color="8DB4E2")]
    if kind == "sign":
        return [
            CellIsRule("<", ["0"], font=Font(color="B3261E")),
            CellIsRule(">", ["0"], font=Font(color="1B7A4B")),
        ]
    if comparison := COMPARISON.fullmatch(str(kind).strip()):
        operator = comparison[1].replace("<>", "!=")
        return [CellIsRule(operator, [comparison[2]], fill=PatternFill("solid", end_color="FFE9A8"))]
    raise ValueError(f'There is no conditional format {kind!r}. Use color_scale, data_bar, sign or one like "> 0.2".')
