"""From a file's bytes to its lines of cells."""

from __future__ import annotations

import csv
import io
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import charset_normalizer

from agent.evidence.result import ToolError
from agent.market.files.limits import MAX_CELLS, MAX_COLUMNS, MAX_PADDED_CELLS, MAX_ROWS

# A workbook's numbers stay floats, so that they are never read by the rules for decimal commas.
Cell = str | float

CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b\x0e-\x1f\x7f\u200b\ufeff]")
# Other code pages read the same bytes as letters: in Windows-1250, £ is Ł.
# Where several fit, the lowest rank is taken: UTF-8's £ would also pass in Windows-1252, as Â£.
ENCODINGS = {"utf_8": 0, "utf_16": 0, "utf_32": 0, "cp1252": 1, "utf_16_le": 2, "utf_16_be": 2}
# The library measures mess against prose. A table of accented names is far messier, and binary data more so still.
TOLERATED_MESS = 1.5
NOT_DATA = re.compile(r"```\w*|sep=.")


class Line(NamedTuple):
    number: int
    cells: list[Cell]


@dataclass
class Grid:
    """`unkept` counts the lines that follow `lines`, where only the start of a file was wanted."""

    lines: list[Line]
    separator: str = ""
    unkept: int = 0
    notes: list[str] = field(default_factory=list)


def text_lines(name: str, data: bytes, judged_bytes: int) -> Iterator[str]:
    """Decoded a line at a time, in the encoding that the first `judged_bytes` show."""
    if len(data) > judged_bytes and (end := data.rfind(b"\n", 0, judged_bytes)) > 0:
        # An even length, so as not to split a character of UTF-16.
        judged_bytes = end + end % 2
    fits = charset_normalizer.from_bytes(data[:judged_bytes], cp_isolation=list(ENCODINGS), threshold=TOLERATED_MESS)
    found = min(fits, key=lambda fit: ENCODINGS[fit.encoding], default=None)
    if found is None:
        raise ToolError(f"{name} is not text. If it is a workbook, save it as XLSX; otherwise save it as UTF-8.")
    return (CONTROLS.sub("", line) for line in io.TextIOWrapper(io.BytesIO(data), found.encoding, errors="replace"))


def delimited(name: str, text: Iterator[str], kept_cells: int) -> Grid:
    head = list(itertools.islice(text, 200))
    separator = _separator(head)
    reader = csv.reader(itertools.chain(head, text), delimiter=separator, skipinitialspace=True)
    try:
        grid = read_grid(name, ((reader.line_num, row) for row in reader if any(row)), kept_cells)
    except csv.Error:
        raise ToolError(f"{name}, line {reader.line_num}: a cell never ends. Look for an unclosed quote.") from None
    lines = [line for line in grid.lines if not NOT_DATA.fullmatch(str(line.cells[0]))]
    return Grid(lines, separator, grid.unkept)


def read_grid(name: str, rows: Iterable[tuple[int, Sequence[object]]], kept_cells: int) -> Grid:
    """All the rows are held to the limits. Those that would take the table past `kept_cells` are only counted."""
    grid = Grid([])
    count = size = width = 0
    for number, row in rows:
        cells = ["" if value is None or value == "" else _cell(value) for value in row]
        while cells and cells[-1] == "":
            cells.pop()
        if not cells:
            continue
        count, size, width = count + 1, size + len(cells), max(width, len(cells))
        if count > MAX_ROWS or width > MAX_COLUMNS or size > MAX_CELLS or count * width > MAX_PADDED_CELLS:
            raise ToolError(
                f"{name} is past the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells "
                f"at line {number:,}. Attach a part of it."
            )
        if count * width <= kept_cells:
            grid.lines.append(Line(number, cells))
        else:
            grid.unkept += 1
    return grid


def _separator(lines: list[str]) -> str:
    """Commas also stand inside numbers, so another separator wins when it fits nearly as many lines."""
    head = "".join(line[:100_000] for line in lines)[:100_000].splitlines(keepends=True)
    fits = {}
    for separator in "\t;|,":
        widths = Counter(len(row) for row in csv.reader(head, delimiter=separator, skipinitialspace=True))
        fits[separator] = max((count for width, count in widths.items() if width > 1), default=0)
    return next((separator for separator, fit in fits.items() if fit and fit >= 0.7 * max(fits.values())), ",")


def _cell(value: object) -> Cell:
    if isinstance(value, str):
        return " ".join(unicodedata.normalize("NFKC", value).split())
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return str(value)
