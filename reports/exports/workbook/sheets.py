"""The look that all sheets share."""

from __future__ import annotations

import datetime
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import Cell
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.utils.indexed_list import IndexedList
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet

from reports import summary
from reports.claims import Verdict
from reports.exports import measure, provenance
from sandbox.spreadsheet import LONGEST_TITLE, sheet_title, write_value

NAVY = "14304F"
TEXT = Font(name="Arial", size=10)
BOLD = Font(name="Arial", size=10, bold=True)
TITLE = Font(name="Arial", size=14, bold=True, color=NAVY)
HEADING = Font(name="Arial", size=11, bold=True, color=NAVY)
HEADER = Font(name="Arial", size=10, bold=True, color="FFFFFF")
SMALL = Font(name="Arial", size=9, color="5A6675")
NOTICE = Font(name="Arial", size=10, bold=True, color="8A5200")
LINK = Font(name="Arial", size=10, color="1F5FBF", underline="single")
INPUT = Font(name="Arial", size=10, color="0000FF")
RULE_ABOVE = Border(top=Side(style="thin", color=NAVY))
WRAPPED = Alignment(wrap_text=True, horizontal="left", vertical="top")
ISO_DATE = re.compile(r"(?:19|2\d)\d\d-\d\d-\d\d")
CHARACTERS_PER_EM = 1.9
WIDEST_COLUMN = 60
LINE_POINTS = 13.5
MAX_ROW_POINTS = 409


def fill(colour: str) -> PatternFill:
    return PatternFill("solid", start_color=colour, end_color=colour)


def set_default_font(workbook: Workbook) -> None:
    """Column widths are counted in this font's digits. openpyxl has no public way to change it."""
    workbook._fonts = IndexedList([TEXT])
    workbook._named_styles["Normal"].font = TEXT


def new_sheet(workbook: Workbook, name: str) -> Worksheet:
    whole_words = textwrap.shorten(name, LONGEST_TITLE, placeholder="").rstrip(",:;(")
    sheet = workbook.create_sheet(sheet_title(whole_words or name, workbook.sheetnames))
    sheet.sheet_view.showGridLines = False
    sheet.page_setup.orientation = "landscape"
    sheet.page_setup.fitToHeight = 0
    sheet.page_margins.left = sheet.page_margins.right = 0.4
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    return sheet


@dataclass(frozen=True)
class Place:
    """Where a table or a data set stands: below `offset` rows of a sheet, which it may share with others."""

    sheet: Worksheet
    offset: int = 0
    is_shared: bool = False

    @classmethod
    def below(cls, sheet: Worksheet) -> Place:
        """Under whatever the sheet already holds."""
        return cls(sheet, sheet.max_row + 2 if sheet.max_row > 1 else 0, is_shared=True)


def put(sheet: Worksheet, row: int, column: int, value: Any, font: Font = TEXT, format: str = "") -> Cell:
    """Text stays text, however much it looks like a formula. An ISO date becomes a date."""
    cell = sheet.cell(row, column)
    if isinstance(value, str) and ISO_DATE.fullmatch(value):
        with suppress(ValueError):
            value = datetime.date.fromisoformat(value)
    write_value(cell, None if value == "" else value)
    if font is not TEXT:
        cell.font = font
    if format and isinstance(value, int | float):
        cell.number_format = format
    return cell


def put_formula(sheet: Worksheet, row: int, column: int, formula: str, format: str, font: Font = TEXT) -> Cell:
    cell = sheet.cell(row, column, formula)
    cell.font, cell.number_format = font, format
    return cell


def indent(right: Sequence[bool], index: int) -> int:
    """Text that follows a column of numbers is set in, or the two would touch."""
    return int(0 < index < len(right) and right[index - 1] and not right[index])


def put_header(sheet: Worksheet, row: int, labels: Iterable[str], right: Sequence[bool] = ()) -> None:
    for index, label in enumerate(labels):
        cell = put(sheet, row, index + 1, label, HEADER)
        cell.fill = fill(NAVY)
        side = "right" if index < len(right) and right[index] else "left"
        cell.alignment = Alignment(horizontal=side, vertical="bottom", wrap_text=True, indent=indent(right, index))


def put_note(sheet: Worksheet, row: int, text: str, columns: int, font: Font = SMALL) -> Cell:
    """Text that wraps across the first `columns`, whose widths must already be set."""
    cell = put(sheet, row, 1, text, font)
    cell.alignment = WRAPPED
    if columns > 1:
        sheet.merge_cells(start_row=row, end_row=row, start_column=1, end_column=columns)
    room = sum(sheet.column_dimensions[get_column_letter(index + 1)].width for index in range(columns))
    scale = (font.sz or 10) / 10
    sheet.row_dimensions[row].height = min(line_count(text, room / scale) * LINE_POINTS * scale + 4, MAX_ROW_POINTS)
    return cell


def line_count(text: str, characters: float) -> int:
    widths = (measure.text_width(line) * CHARACTERS_PER_EM for line in text.split("\n"))
    return sum(1 if width <= characters else math.ceil(width * 1.05 / characters) for width in widths)


def fit_row(sheet: Worksheet, row: int, columns: int) -> None:
    """Previews and some programs do not grow a row to hold wrapped text."""
    texts = (cell for index in range(columns) if (cell := sheet.cell(row, index + 1)).data_type == "s")
    lines = max((line_count(c.value, sheet.column_dimensions[c.column_letter].width - 1) for c in texts), default=1)
    if lines > 1:
        sheet.row_dimensions[row].height = min(lines * LINE_POINTS + 2, MAX_ROW_POINTS)


def fit_columns(sheet: Worksheet, rows: Sequence[Sequence[str]], least: float = 11) -> None:
    for index, ems in enumerate(measure.column_needs(rows)[1], 1):
        widen(sheet, index, min(max(ems * CHARACTERS_PER_EM, least), WIDEST_COLUMN))


def widen(sheet: Worksheet, column: int, width: float) -> None:
    """A column that another block of the sheet has set is never narrowed."""
    letter, columns = get_column_letter(column), sheet.column_dimensions
    columns[letter].width = max(width, columns[letter].width if letter in columns else 0)


def freeze_header(sheet: Worksheet, row: int) -> None:
    sheet.freeze_panes = f"B{row + 1}"
    sheet.print_title_rows = f"{row}:{row}"


def redden_negatives(sheet: Worksheet, cells: str) -> None:
    first = cells.partition(":")[0]
    sheet.conditional_formatting.add(
        cells, FormulaRule([f"AND(ISNUMBER({first}),{first}<0)"], font=Font(color="C00000"))
    )


def mark(cell: Cell, verdict: Verdict, explanation: str = "") -> None:
    if verdict == "unconfirmed" and explanation:
        sign = f'"{summary.DIGITS_ONLY_SIGN}"'
        cell.number_format = ";".join(section + sign for section in cell.number_format.split(";"))
    if verdict in provenance.MARK_COLOURS:
        colour, background = provenance.MARK_COLOURS[verdict]
        cell.font, cell.fill = Font(name="Arial", size=10, color=colour, bold=cell.font.b), fill(background)
    if verdict != "verified" and explanation:
        cell.comment = Comment(explanation, "VQuant", height=90, width=300)


def address(sheet: Worksheet, cell: str) -> str:
    return f"{quote_sheetname(sheet.title)}!{cell}"


def link_to_place(cell: Cell, place: Place) -> None:
    location = address(place.sheet, f"A{place.offset + 1}")
    cell.hyperlink, cell.font = Hyperlink(ref=cell.coordinate, location=location), LINK


def link_to_web(cell: Cell, url: str | None) -> None:
    if url := summary.web_address(url):
        cell.hyperlink, cell.font = Hyperlink(ref=cell.coordinate, target=url), LINK
