"""A table's cells as a reader sees them. Its markup has spacer columns, and separate cells for $, % and brackets."""

from __future__ import annotations

import re
from typing import NamedTuple

from sandbox.vocabulary.currencies import CODES, SIGN

CURRENCY = "|".join([SIGN, *CODES, "RMB"])
PREFIX = re.compile(rf"(?:{CURRENCY}) ?\(?|\((?:{CURRENCY})?")
SUFFIX = re.compile(r"\)? ?(?:%|pts?\.?|bps|x)? ?\)?(?: ?\(\w{1,2}\))?")


class Cell(NamedTuple):
    """`element` is the id of its inline XBRL tag. `indent` is in points. A `raised` cell is only a footnote mark."""

    text: str
    columns: int = 1
    rows: int = 1
    element: str | None = None
    indent: float = 0
    raised: bool = False


class Placed(NamedTuple):
    """`left` and `right` count the columns of the markup. `row` and `position` find `cell` in the markup again."""

    text: str
    left: int
    right: int
    row: int
    position: int
    cell: Cell

    def overlap(self, other: Placed) -> int:
        return min(self.right, other.right) - max(self.left, other.left)


class Grid:
    """The rows that have text. `number` counts the document's tables, and `columns` holds one cell of each."""

    def __init__(self, cells: list[list[Cell]], number: int = 0) -> None:
        self.number = number
        self.rows = [row for row in map(_join_symbols, _place(cells)) if row]
        self.columns: list[Placed] = []
        for row in sorted(self.rows, key=len, reverse=True):
            self.columns += [cell for cell in row if all(cell.overlap(column) <= 0 for column in self.columns)]
        self.columns.sort(key=lambda column: column.left)

    def column_of(self, cell: Placed) -> int:
        """A label belongs to the first column that it spans, and a figure to the one that it overlaps most."""
        under = self._under(cell)
        return 0 if under[0] == 0 else max(under, key=lambda index: cell.overlap(self.columns[index]))

    def texts(self) -> list[list[str]]:
        """Rows of equal length, each figure under its heading. A heading over several columns is repeated in each."""
        table = []
        for row in self.rows:
            texts = [""] * len(self.columns)
            for cell in row:
                under = self._under(cell)
                if under[0] == 0 or len(cell.text) > 80:
                    under = under[:1]
                elif not re.search(r"[A-Za-z]|^\d{4}$", cell.text):
                    under = [self.column_of(cell)]
                for index in under:
                    texts[index] = f"{texts[index]} {cell.text}".strip()
            table.append(texts)
        return table

    def _under(self, cell: Placed) -> list[int]:
        return [i for i, column in enumerate(self.columns) if column.left < cell.right and cell.left < column.right]


def _place(cells: list[list[Cell]]) -> list[list[Placed]]:
    taken_until: dict[int, int] = {}
    placed = []
    for number, row in enumerate(cells):
        left, line = 0, []
        for index, cell in enumerate(row):
            while taken_until.get(left, 0) > number:
                left += 1
            if cell.rows > 1:
                taken_until |= dict.fromkeys(range(left, left + cell.columns), number + cell.rows)
            if cell.text:
                line.append(Placed(cell.text, left, left + cell.columns, number, index, cell))
            left += cell.columns
        placed.append(line)
    return placed


def _join_symbols(row: list[Placed]) -> list[Placed]:
    """The joined cell keeps the place of the one with the digits."""
    joined: list[Placed] = []
    for cell in row:
        last = joined[-1] if joined else None
        if last and PREFIX.fullmatch(last.text) and re.match(r"[\d(.—–−-]", cell.text):
            joined[-1] = cell._replace(text=last.text + cell.text, left=last.left)
        elif last and cell.text[0] not in " (" and SUFFIX.fullmatch(cell.text) and re.search(r"[\d)—–-]$", last.text):
            joined[-1] = last._replace(text=last.text + " " * cell.text[0].isalpha() + cell.text)
        else:
            joined.append(cell)
    return joined
