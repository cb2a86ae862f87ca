"""From a file's bytes to its lines of cells."""

from __future__ import annotations

import csv
import io
import itertools
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import charset_normalizer

from agent.market.files.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES
from agent.result import ToolError

# A workbook's numbers stay floats, so that they are never read by the rules for decimal commas.
Cell = str | float

CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b\x0e-\x1f\x7f\u200b\ufeff]")
NOT_DATA = re.compile(r"```\w*|sep=.")


class Line(NamedTuple):
    number: int
    cells: list[Cell]


@dataclass
class Grid:
    lines: list[Line]
    separator: str = ""
    sheet: str | None = None
    notes: list[str] = field(default_factory=list)


def decode(name: str, data: bytes) -> str:
    decoded = charset_normalizer.from_bytes(data).best()
    if decoded is None:
        raise ToolError(f"{name} is not text. If it is a workbook, save it as XLSX; otherwise save it as UTF-8.")
    return CONTROLS.sub("", str(decoded))


def delimited(name: str, text: str) -> Grid:
    separator = _separator(text)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        lines = _lines(name, ((reader.line_num, row) for row in reader))
    except csv.Error:
        raise ToolError(f"{name}, line {reader.line_num}: a cell never ends. Look for an unclosed quote.") from None
    return Grid([line for line in lines if not NOT_DATA.fullmatch(str(line.cells[0]))], separator)


def workbook(name: str, data: bytes, sheet: str | None) -> Iterator[Grid]:
    """The named sheet, or each visible sheet that holds something."""
    import openpyxl

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
            raise ToolError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB. Attach one sheet of it.")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        titles = [each.title for each in book.worksheets if each.sheet_state == "visible"]
        wanted = [title for title in book.sheetnames if title.casefold() == sheet.casefold()] if sheet else titles
        if not wanted:
            raise ToolError(f"{name} has no sheet named {sheet}. Its sheets are: {', '.join(titles)}.")
        for title in wanted:
            # The stated size of a sheet is often wrong, in either direction.
            book[title].reset_dimensions()
            if lines := _lines(name, enumerate(book[title].iter_rows(values_only=True), 1)):
                others = ", ".join(other for other in titles if other != title)
                notes = [f"Read the sheet {title}. Name `sheet` to read another: {others}."] if others else []
                yield Grid(lines, sheet=title, notes=notes)
    except ToolError:
        raise
    except Exception:  # openpyxl has no error class of its own for a damaged part
        raise ToolError(f"{name} is damaged, locked with a password or not a workbook. Save it again.") from None


def _separator(text: str) -> str:
    """Commas also stand inside numbers, so another separator wins when it fits nearly as many lines."""
    head = list(itertools.islice(io.StringIO(text[:100_000], newline=None), 200))
    fits = {}
    for separator in "\t;|,":
        widths = Counter(len(row) for row in csv.reader(head, delimiter=separator, skipinitialspace=True))
        fits[separator] = max((count for width, count in widths.items() if width > 1), default=0)
    return next((separator for separator, fit in fits.items() if fit and fit >= 0.7 * max(fits.values())), ",")


def _lines(name: str, rows: Iterable[tuple[int, Sequence[object]]]) -> list[Line]:
    lines: list[Line] = []
    size = 0
    for number, row in rows:
        cells = [_cell(value) for value in row]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            lines.append(Line(number, cells))
        size += len(cells)
        if len(lines) > MAX_ROWS or len(cells) > MAX_COLUMNS or size > MAX_CELLS or number > 10 * MAX_ROWS:
            raise ToolError(
                f"{name} is past the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. "
                "Attach a part of it."
            )
    return lines


def _cell(value: object) -> Cell:
    if isinstance(value, str):
        return " ".join(unicodedata.normalize("NFKC", value).split())
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return "" if value is None else str(value)
