"""Where each of the model's cells stands in the workbook, and how it looks there."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from openpyxl.cell.cell import Cell as SheetCell
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet

from reports import summary
from reports.exports.workbook import sheets
from reports.exports.workbook.numbers import unit_format
from sandbox.forecast.doubts import doubts
from sandbox.forecast.expressions import Expression, Reference
from sandbox.forecast.grid import Cell
from sandbox.forecast.lines import Line
from sandbox.forecast.model import Model
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.periods import period_label

FIRST_ROW = 5
LABEL_WIDTH, NUMBER_WIDTH = 44, 12.5
RIGHT = Alignment(horizontal="right")
BOLD_INPUT = Font(name="Arial", size=10, bold=True, color="0000FF")
INPUT_FILL, FORECAST_FILL, SECTION_FILL = sheets.fill("FFFBE6"), sheets.fill("3B6491"), sheets.fill("E4EAF1")
ALARM = Font(bold=True, color="C00000")
# By the last year's revenue: the word for the scale, and the commas by which a format divides by it.
SCALES = ((2e8, "millions", ",,"), (2e5, "thousands", ","), (0, "units", ""))
FORMATS = {
    "fraction": "0.0%_);(0.0%)",
    "multiple": '0.0"x"_)',
    "ratio": "0.000_)",
    "days": "0.0_)",
    "years": "0.00_)",
    "date": "yyyy-mm-dd_)",
    "check": '[Red][>1]#,##0_);[Red][<-1](#,##0);"OK"_)',
}


class Place(NamedTuple):
    sheet: Worksheet
    row: int
    column: int

    @property
    def cell(self) -> SheetCell:
        return self.sheet.cell(self.row, self.column)

    def seen_from(self, sheet: Worksheet | None, fixed: bool = False) -> str:
        sign = "$" * fixed
        local = f"{sign}{get_column_letter(self.column)}{sign}{self.row}"
        return local if sheet is self.sheet else sheets.address(self.sheet, local)


class Layout:
    """Lines are first given their places, and then filled in, since a formula may refer to a later sheet."""

    def __init__(self, model: Model) -> None:
        self.model, self.grid = model, model.grid
        self.places: dict[Cell, Place] = {}
        self.doubts = doubts(model)
        revenue = model.basis.history[-1].amounts["revenue"]
        self.scale, self._commas = next((word, commas) for least, word, commas in SCALES if revenue >= least)
        self.all_years = range(len(self.grid.years))

    def format(self, unit: str, precise: bool = False) -> str:
        if unit == "per_share":
            digits = unit_format(f"{self.model.basis.currency}/share", 0)
        elif unit in ("money", "shares"):
            digits = f"#,##0{'.0' * (unit == 'shares')}{self._commas}"
            return f'{digits}_);({digits});"–"_)'
        elif unit == "fraction" and precise:
            digits = "0.00%"
        else:
            return FORMATS.get(unit, "General")
        return f"{digits}_);({digits})"

    def address(self, cell: Cell, sheet: Worksheet) -> str:
        """A single value's is fixed, so that a year's formulas can be copied across."""
        return self.places[cell].seen_from(sheet, fixed=cell[1] is None)

    def fixed_range(self, cells: Sequence[Cell]) -> str:
        first, last = self.places[cells[0]], self.places[cells[-1]]
        return first.seen_from(None, True) + (f":{last.seen_from(last.sheet, True)}" if len(cells) > 1 else "")

    def excel(self, expression: Expression, year: int | None, address: Callable[[Cell], str]) -> str:
        def refer(reference: Reference) -> str:
            parts = [address(cell) for cell in self.grid.referred_to(reference, year)]
            if len(parts) == 1:
                return parts[0]
            in_a_row = not any("(" in part.rpartition("!")[2] or part.startswith("(") for part in parts)
            return f"SUM({parts[0]}:{parts[-1].rpartition('!')[2]})" if in_a_row else f"SUM({','.join(parts)})"

        return expression.excel(refer)

    def formula(self, expression: Expression, year: int | None, sheet: Worksheet) -> str:
        return self.excel(expression, year, lambda cell: self.address(cell, sheet))

    def widths(self, sheet: Worksheet, columns: int, width: float = NUMBER_WIDTH) -> None:
        sheet.column_dimensions["A"].width = LABEL_WIDTH
        for column in range(2, columns + 2):
            sheet.column_dimensions[get_column_letter(column)].width = width

    def year_header(self, sheet: Worksheet, row: int, title: str, years: range) -> None:
        """A is for actual and E for estimated, as analysts write them."""
        shown = [self.grid.years[year] for year in years]
        labels = [period_label(year.key) + "AE"[year.forecast] for year in shown]
        sheets.put_header(sheet, row, [title, *labels], [False, *[True] * len(shown)])
        for column, year in enumerate(shown, 2):
            if year.forecast:
                sheet.cell(row, column).fill = FORECAST_FILL

    def subheading(self, sheet: Worksheet, row: int, title: str, columns: int) -> None:
        sheets.put(sheet, row, 1, title, sheets.BOLD)
        for column in range(1, columns + 2):
            sheet.cell(row, column).fill = SECTION_FILL

    def lines(self, section: str) -> list[Line]:
        return [line for line in (*self.grid.yearly.values(), *self.grid.single.values()) if line.section == section]

    def put_label(self, sheet: Worksheet, row: int, line: Line, columns: int) -> None:
        text = line.label
        if line.deducted:
            text = f"Less: {text[0].lower() if text[1].islower() else text[0]}{text[1:]}"
        sheets.put(sheet, row, 1, text, sheets.BOLD if line.total else sheets.TEXT)
        for column in range(1, columns + 2) if line.total else ():
            sheet.cell(row, column).border = sheets.RULE_ABOVE

    def place(self, sheet: Worksheet, row: int, line: Line, years: Sequence[int | None] = (None,)) -> None:
        self.put_label(sheet, row, line, len(years))
        for column, year in enumerate(years, 2):
            self.places[line.name, year] = Place(sheet, row, column)

    def show(self, place: Place, formula: str, unit: str, bold: bool = False, precise: bool = False) -> SheetCell:
        cell = place.cell
        cell.value, cell.number_format, cell.alignment = f"={formula}", self.format(unit, precise), RIGHT
        if bold:
            cell.font = sheets.BOLD
        return cell

    def repeat(self, sheet: Worksheet, row: int, line: Line, years: Sequence[int | None] = (None,)) -> None:
        """A line that has its place elsewhere. What is empty there stays empty."""
        self.put_label(sheet, row, line, len(years))
        for column, year in enumerate(years, 2):
            if self.model.values[line.name, year] is not None or not self.grid.is_past(year):
                address = self.address((line.name, year), sheet)
                formula = address if self.grid.expression((line.name, year)) else f'IF({address}="","n/a",{address})'
                shown = self.show(Place(sheet, row, column), formula, line.unit, line.total, year is None)
                if line.name == "value_per_share":
                    self._mark_doubt(shown, (line.name, year))

    def fill(self) -> None:
        for cell, place in self.places.items():
            line, expression = self.grid.line(cell), self.grid.expression(cell)
            if expression is None:
                self._constant(cell, place, line)
            elif not self.grid.is_past(cell[1]) or self.model.values[cell] is not None:
                formula = self.formula(expression, cell[1], place.sheet)
                unit = "check" if line.name == "imbalance" else line.unit
                self.show(place, formula, unit, line.total, cell[1] is None)
            if expression is None or line.name == "value_per_share":
                self._mark_doubt(place.cell, cell)

    def _constant(self, cell: Cell, place: Place, line: Line) -> None:
        value, font = self.model.values[cell], BOLD_INPUT if line.total else sheets.INPUT
        written = sheets.put(place.sheet, place.row, place.column, value, font)
        written.number_format, written.alignment = self.format(line.unit, cell[1] is None), RIGHT
        basis, (name, year) = self.model.basis, cell
        figures = basis.latest if year is None else basis.history[year] if self.grid.is_past(year) else None
        if figures and name in figures.filed_in:
            filing = basis.filings[figures.filed_in[name]]
            if url := summary.web_address(filing.url):
                tip = f"{filing.form}, filed {filing.filed}"
                written.hyperlink = Hyperlink(ref=written.coordinate, target=url, tooltip=tip)

    def _mark_doubt(self, written: SheetCell, cell: Cell) -> None:
        if doubt := self.doubts.get(cell):
            sheets.mark(written, "doubtful", " ".join(["Doubtful.", *for_readers([doubt])]))

    def head(self, sheet: Worksheet, title: str, failed_checks: Place) -> None:
        """The three rows with which every sheet begins, and its print set-up."""
        basis, failed = self.model.basis, failed_checks.seen_from(sheet, fixed=True)
        company = f"{basis.name} ({basis.symbol})" if basis.name else basis.symbol
        sheets.put(sheet, 1, 1, f"{company}: {title.lower()}", sheets.TITLE)
        legend = "Blue is an input or a filed figure, which links to its filing. Black is a formula."
        units = f"{basis.currency} {self.scale}, except per share; cells hold whole units."
        sheets.put(sheet, 2, 1, f"{units} {legend}", sheets.SMALL)
        checks = f'IF({failed}=0,"All checks pass","Warnings: "&{failed}&", see the summary")'
        scenario = self.address(("scenario", None), sheet)
        sheets.put_formula(sheet, 3, 1, f'="Scenario: "&{scenario}&".  "&{checks}', "General", sheets.BOLD)
        sheet.conditional_formatting.add("A3", FormulaRule(['ISNUMBER(SEARCH("Warnings",A3))'], font=ALARM))
        sheet.freeze_panes = sheet.freeze_panes or "A4"
        sheet.print_title_rows = "1:3"
        sheet.oddFooter.left.text, sheet.oddFooter.right.text = "&A", "Page &P of &N"
