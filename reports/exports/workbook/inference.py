"""Find the cells of a printed table that are totals, margins or growth rates of other cells.

A label must suggest the relation, and the formula must give the printed number at its printed precision. So a formula
never changes what the table says, and a total that does not add up stays as it was typed.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

from reports.exports.workbook.numbers import Number

TOTAL = re.compile(r"\b(?:(?:sub)?totals?|sum|consolidated)\b", re.IGNORECASE)
RATIO = re.compile(r"margin|%|share|mix|weight|ratio|rate|yield|percent", re.IGNORECASE)
GROWTH = re.compile(r"growth|change|chg|y/?o?/?y|q/?o?/?q|upside|return|Δ", re.IGNORECASE)
# Pairs of lines are tried against each other, so the search is bounded.
MAX_LINES = 40

Place = tuple[int, int]
Address = Callable[[int, int], str]


@dataclass
class View:
    """A table as labelled lines of cells: its rows, or its columns."""

    texts: list[list[str]]
    lines: list[list[Number | None]]
    address: Address

    @cached_property
    def labels(self) -> list[str]:
        return [line[0] for line in self.texts]

    @cached_property
    def totals(self) -> list[int]:
        return [index for index, label in enumerate(self.labels) if index and TOTAL.search(label)]

    @cached_property
    def amounts(self) -> list[int]:
        return [index for index, line in enumerate(self.lines) if any(each and not each.percent for each in line)]


Found = dict[int, str]


def infer_formulas(texts: list[list[str]], numbers: list[list[Number | None]], address: Address) -> dict[Place, str]:
    """`texts` and `numbers` include the header row. `address` names the cell at a row and a column."""
    rows = View(texts, numbers, address)
    columns = View(_turned(texts), _turned(numbers), lambda line, at: address(at, line))
    formulas: dict[Place, str] = {}
    for find in (_ratios, _totals):
        for view in (rows, columns):
            for line in range(1, len(view.lines)):
                for at, formula in find(view, line).items():
                    formulas.setdefault((line, at) if view is rows else (at, line), formula)
    return formulas


def _turned(rows: list[list[Any]]) -> list[list[Any]]:
    return [list(column) for column in zip(*rows, strict=True)]


def _totals(view: View, line: int) -> Found:
    if not TOTAL.search(view.labels[line]):
        return {}
    earlier = view.totals[: bisect_left(view.totals, line)]
    first = earlier[-1] + 1 if earlier else 1
    # The lines since the last total; those with it; or the subtotals alone.
    choices = [list(range(first, line)), list(range(max(first - 1, 1), line)), earlier[-MAX_LINES:]]
    found = {}
    for at, total in enumerate(view.lines[line]):
        for members in choices if total else ():
            # Excel would add a doubted number or a date that lies in the range, though it is not counted here.
            if any(not view.lines[index][at] and re.match(r"\D{0,4}\d", view.texts[index][at]) for index in members):
                continue
            parts = [part for index in members if (part := view.lines[index][at])]
            alike = len(parts) > 1 and total and all(part.percent == total.percent for part in parts)
            if alike and total and total.shows(sum(part.value for part in parts)):
                cells = [view.address(index, at) for index in members]
                found[at] = f"=SUM({','.join(cells) if members is choices[2] else f'{cells[0]}:{cells[-1]}'})"
                break
    return found


def _ratios(view: View, line: int) -> Found:
    cells = {at: number for at, number in enumerate(view.lines[line]) if number and number.percent}
    label = view.labels[line]
    if not cells or not (RATIO.search(label) or GROWTH.search(label)):
        return {}
    middle = bisect_left(view.amounts, line)
    around = view.amounts[max(0, middle - MAX_LINES // 2) : middle + MAX_LINES // 2]
    nearest = sorted(around, key=lambda index: (abs(index - line), index))
    for pairing, less in _candidates(view, nearest, bool(GROWTH.search(label))):
        found = {}
        for at, shown in cells.items():
            top, bottom = pairing(at)
            above, below = _amount(view, top), _amount(view, bottom)
            if above is None or not below:
                continue
            if not shown.shows(above / below - less):
                break
            found[at] = f"={view.address(*top)}/{view.address(*bottom)}{'-1' if less else ''}"
        else:
            # One cell may have nothing to be computed from, such as the first year's growth.
            if found and len(found) >= len(cells) - 1 and (len(found) > 1 or len(nearest) <= 4):
                return found
    return {}


def _candidates(
    view: View, lines: list[int], growth: bool
) -> Iterator[tuple[Callable[[int], tuple[Place, Place]], int]]:
    def beside(top: int, bottom: int, offset: int = 0) -> Callable[[int], tuple[Place, Place]]:
        return lambda at: ((top, at), (bottom, at + offset))

    def of_last(line: int) -> Callable[[int], tuple[Place, Place]]:
        return lambda at: ((line, at), (line, len(view.lines[line]) - 1))

    if growth:
        yield from ((beside(line, line, offset), 1) for line in lines for offset in (-1, 1, -4, 4))
    yield from ((beside(top, bottom), int(growth)) for top, bottom in permutations(lines, 2))
    if not growth:
        yield from ((of_last(line), 0) for line in lines)


def _amount(view: View, place: Place) -> float | None:
    line, at = place
    number = view.lines[line][at] if 0 < at < len(view.lines[line]) else None
    return number.value if number and not number.percent else None
