"""The table within a grid: its header, its rows, and its columns read as numbers or dates."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from agent.evidence.result import ToolError
from agent.market.files import dates, headings, numbers
from agent.market.files.errors import NeedsNaming
from agent.market.files.grids import Cell, Grid, Line

HEADER_WITHIN = 60
YEAR = re.compile(r"(?:19|20)\d\d")
TOTAL = re.compile(r"(?:account |grand |portfolio |positions )?(?:sub-?)?(?:totals?|sum|average):?", re.IGNORECASE)


def text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else str(cell).removesuffix(".0")


@dataclass
class FileTable:
    """`groups` holds a second row of headings, where one tells columns of the same name apart."""

    name: str
    header: list[str]
    lines: list[Line]
    separator: str = ""
    groups: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unkept: int = 0

    @cached_property
    def fields(self) -> dict[str, int]:
        """The column of each recognised field."""
        fields = {field: index for (field, _), index in reversed(self._meanings)}
        # Beside a column of values, Amount is how many are held.
        for index in self.columns_of("market_value")[1:]:
            if headings.words(self.header[index]) == "amount":
                fields.setdefault("quantity", index)
        return fields

    def columns_of(self, field: str) -> list[int]:
        """Every column whose heading may mean this field, the likeliest first."""
        return [index for (meant, _), index in self._meanings if meant == field]

    @cached_property
    def _meanings(self) -> list[tuple[tuple[str, int], int]]:
        return sorted((meant, index) for index, each in enumerate(self.header) if (meant := headings.meaning(each)))

    def cells(self, column: int) -> list[Cell]:
        return [line.cells[column] for line in self.lines]

    def only(self, lines: list[Line]) -> FileTable:
        return replace(self, lines=lines)

    def named(self, heading: str) -> int | None:
        for spelling in (str.casefold, headings.words):
            for index, candidate in enumerate(self.header):
                if spelling(candidate) == spelling(heading.strip()):
                    return index
        return None

    def is_numeric(self, column: int) -> bool:
        present = [cell for cell in self.cells(column) if not numbers.is_missing(cell)][:200]
        return bool(present) and sum(map(numbers.is_number, present)) >= 0.6 * len(present)

    def numbers(self, column: int, *, strict: bool = True) -> list[float | None]:
        """A cell that is not a number is an error or, when not `strict`, a missing value and a note."""
        cells = self.cells(column)
        mark = numbers.decimal_mark(cells) or self._decimal_mark or self._usual_mark(column)
        values = [numbers.parse(cell, mark) for cell in cells]
        unread = [
            line
            for line, cell, value in zip(self.lines, cells, values, strict=True)
            if value is None and not numbers.is_missing(cell)
        ]
        if unread:
            fault = f"{self._place(unread[0], column)} is not a number"
            if numbers.is_number(unread[0].cells[column]):
                fault += f" with “{mark}” as the decimal mark, which others in the column have"
            if strict:
                raise ToolError(f"{fault}. Correct or empty that cell.")
            self.notes.append(f"{fault}. Cells like it are left empty: {len(unread):,}.")
        return values

    def dates(self, column: int, order: dates.DateOrder | None) -> list[datetime]:
        cells = self.cells(column)
        readings: dict[dates.DateOrder, list[datetime]] = {}
        for each in [order] if order else dates.ORDERS[:2]:
            read = readings[each] = []
            for cell in cells:
                if not (day := dates.parse(cell, each)):
                    break
                read.append(day)
        complete = [read for read in readings.values() if len(read) == len(cells)]
        if not complete:
            line = self.lines[max(map(len, readings.values()))]
            how = f"in the order {order}" if order else "in the same spelling as the others"
            raise ToolError(f"{self._place(line, column)} is not a date {how}. Correct it, or name date_order.")
        for line, one, other in zip(self.lines, complete[0], complete[-1], strict=True):
            if one != other:
                raise NeedsNaming(
                    f"{self._place(line, column)} could be {one.day} {one:%B} or {other.day} {other:%B}, and no date "
                    "in the file settles it. Name date_order: dmy for day first, or mdy for month first."
                )
        return complete[0]

    @cached_property
    def _decimal_mark(self) -> str | None:
        return numbers.decimal_mark(cell for line in self.lines[:2_000] for cell in line.cells)

    def _usual_mark(self, column: int) -> str:
        """Files with semicolons come from places that use either mark, so there it has to be shown."""
        for line in self.lines if self.separator == ";" else []:
            if numbers.parse(line.cells[column], ".") != numbers.parse(line.cells[column], ","):
                raise ToolError(
                    f"{self._place(line, column)} could have a decimal mark or a thousands mark, and no number in "
                    "the file settles it. Save it as XLSX, or without thousands marks and with two decimals."
                )
        return "."

    def _place(self, line: Line, column: int) -> str:
        return f"{self.name}, line {line.number}: “{text(line.cells[column])[:40]}” under {self.header[column]}"


def find_table(name: str, grid: Grid) -> FileTable:
    if not grid.lines:
        raise ToolError(f"{name} is empty. Export it again.")
    at = _header_position(grid.lines)
    body = grid.lines if at is None else grid.lines[at + 1 :]
    if not body:
        raise ToolError(f"{name} has a header and no rows below it. Export it again.")
    written = [] if at is None else [text(cell) for cell in grid.lines[at].cells]
    check_width(name, written, body, grid.separator)
    width = max(len(written), *(len(line.cells) for line in body))
    header = [heading or f"Column {n}" for n, heading in enumerate(_padded(written, width), 1)]
    groups = [] if at is None else _groups(written, grid.lines[max(at - 1, 0) : at + 2], width)
    lines = _aligned(written, body, width)
    table = FileTable(name, header, lines, grid.separator, groups, list(grid.notes), grid.unkept)
    if (dated := table.fields.get("date")) is not None:
        for line, moment in zip(lines, dates.early_unix_times(table.cells(dated)) or (), strict=False):
            line.cells[dated] = moment
    return table


def is_total(line: Line) -> bool:
    return any(isinstance(cell, str) and TOTAL.fullmatch(cell) for cell in line.cells)


def is_value(cell: Cell) -> bool:
    return (numbers.is_number(cell) and not YEAR.fullmatch(text(cell))) or dates.is_written_date(cell)


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _known(line: Line) -> int:
    return len({meant[0] for cell in line.cells if (meant := headings.meaning(text(cell)))})


def _header_position(lines: list[Line]) -> int | None:
    """The line that names the most known columns; failing that, the fullest line of words above the data."""
    head = lines[:HEADER_WITHIN]
    filled = [sum(cell != "" for cell in line.cells) for line in lines[:500]]
    usual = Counter(filled).most_common(1)[0][0]
    best, best_score, data_lines = None, (0, 0), 0
    for position, line in enumerate(head):
        score = (_known(line), len(set(line.cells) - {""}))
        if _holds_values(line.cells) and score[0] < 2:
            data_lines += filled[position] >= usual
        elif score[0] >= 2 or (data_lines < 3 and 2 * filled[position] > usual):
            fuller = best is None or (score > best_score and filled[best] < usual - 1)
            if fuller or score[0] > best_score[0]:
                best, best_score = position, score
    return best


def _holds_values(cells: list[Cell]) -> bool:
    """Beside a date heading, 3M and 7203 are headings too. So are a statement's dates, after a label."""
    first = headings.meaning(text(cells[0]))
    if first and first[0] == "date" and not any(map(dates.is_written_date, cells)):
        return False
    if any(map(numbers.is_number, filter(is_value, cells))):
        return True
    return is_value(cells[0]) or (len(cells) == 2 and is_value(cells[1]))


def check_width(name: str, header: list[str], body: list[Line], separator: str) -> None:
    """A number beyond the last heading means that a separator inside a value has shifted the cells."""
    for line in body if header and separator else []:
        if len(line.cells) > len(header) and numbers.is_number(line.cells[-1]) and len(header) > 1:
            raise ToolError(
                f"{name}, line {line.number} has {len(line.cells)} cells under {len(header)} headings. "
                "Give each column a heading, and put quotes around values that hold the separator."
            )


def _groups(header: list[str], neighbours: list[Line], width: int) -> list[str]:
    """yfinance writes several symbols as a row of fields and a row of symbols, either one first."""
    for line in neighbours if len(set(header)) < len(header) else []:
        cells = [text(cell) for cell in line.cells]
        if cells != header and not any(map(is_value, cells)):
            for index, cell in enumerate(cells[2:], 2):
                cells[index] = cell or cells[index - 1]
            return ["", *(cells[1:] + cells[-1:] * (width - len(cells)))][:width]
    return []


def _aligned(header: list[str], body: list[Line], width: int) -> list[Line]:
    """Each account of a statement repeats the header, not always with the same columns."""
    lines, layout = [], None
    known = {heading for heading in header if headings.meaning(heading)}
    for line in body:
        if len(known.intersection(line.cells)) >= 2:
            layout = [line.cells.index(heading) if heading in line.cells else None for heading in header]
            continue
        cells = line.cells
        if layout:
            cells = [cells[index] if index is not None and index < len(cells) else "" for index in layout]
        cells.extend([""] * (width - len(cells)))
        lines.append(Line(line.number, cells))
    return lines
