"""A filing's table as a reader sees it. Its markup has spacer columns, and cells of their own for $, % and brackets."""

from __future__ import annotations

import re
from typing import NamedTuple

from sandbox.vocabulary.currencies import SIGNS

PREFIXES = {*SIGNS, "(", "$("}
SUFFIX = re.compile(r"\)|%|\) ?%|% ?\)|pts?|bps")


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


class Placed(NamedTuple):
    text: str
    left: int
    right: int

    def overlap(self, other: Placed) -> int:
        return min(self.right, other.right) - max(self.left, other.left)


def table_rows(cells: list[list[Cell]]) -> list[list[str]]:
    """Rows of equal length, each figure under its heading. A heading over several columns is repeated in each."""
    rows = [row for row in map(_join_symbols, _place(cells)) if row]
    columns: list[Placed] = []
    for row in sorted(rows, key=len, reverse=True):
        columns += [cell for cell in row if all(cell.overlap(column) <= 0 for column in columns)]
    columns.sort(key=lambda column: column.left)
    table = []
    for row in rows:
        texts = [""] * len(columns)
        for cell in row:
            under = [index for index, column in enumerate(columns) if cell.overlap(column) > 0]
            if under[0] == 0 or len(cell.text) > 80:
                under = under[:1]
            elif not re.search(r"[A-Za-z]|^\d{4}$", cell.text):
                under = [max(under, key=lambda index: cell.overlap(columns[index]))]
            for index in under:
                texts[index] = f"{texts[index]} {cell.text}".strip()
        table.append(texts)
    return table


def _place(cells: list[list[Cell]]) -> list[list[Placed]]:
    taken_until: dict[int, int] = {}
    placed = []
    for number, row in enumerate(cells):
        left, line = 0, []
        for cell in row:
            while taken_until.get(left, 0) > number:
                left += 1
            if cell.rows > 1:
                taken_until |= dict.fromkeys(range(left, left + cell.columns), number + cell.rows)
            if cell.text:
                line.append(Placed(cell.text, left, left + cell.columns))
            left += cell.columns
        placed.append(line)
    return placed


def _join_symbols(row: list[Placed]) -> list[Placed]:
    joined: list[Placed] = []
    for cell in row:
        last = joined[-1] if joined else None
        if last and last.text in PREFIXES and re.match(r"[\d(.—–-]", cell.text):
            joined[-1] = Placed(last.text + cell.text, last.left, cell.right)
        elif last and SUFFIX.fullmatch(cell.text) and re.search(r"[\d)—–]$", last.text):
            joined[-1] = last._replace(text=last.text + " " * cell.text.isalpha() + cell.text)
        else:
            joined.append(cell)
    return joined
