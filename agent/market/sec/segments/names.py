"""The name under which a table prints a member: its row's label, its column's heading, or a heading above it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain, islice, takewhile

from lxml.html import HtmlElement

from agent.market.sec.documents import cells_of
from agent.market.sec.grid import Grid, Placed
from agent.market.sec.inline import TaggedNumber, cell_text
from agent.market.sec.markup import WIDEST_TABLE, read_cells
from agent.market.sec.segments.axes import local_name
from sandbox.vocabulary.periods import MONTH

ALIKE, THE_SAME = 0.6, 0.85
LONGEST_NAME = 90
LINES_ABOVE_A_TABLE = 4
POINTS_IN_A_COLUMN = 10
FOOTNOTE_MARKS = re.compile(r"(?:\s*\((?:\d{1,2}|[a-z])\),?|\s*[*†‡:])+$")
RUN_IN = re.compile(r"([^.:—–]{3,70}?) ?[—–] ?[A-Z]")
DATE_OR_SCALE = re.compile(
    rf"{MONTH} \d|\b(?:19|20)\d\d\b|\b(?:ended|ending|unaudited|millions?|thousands?|billions?)\b", re.I
)
# A label made only of these words says what is measured, and not for whom.
MEASURE_WORDS = re.compile(
    r"(?:\b(?:total|net|gross|operating|consolidated|reportable|segments?|revenues?|sales|turnover|external|customers?"
    r"|unaffiliated|contracts?|income|loss|profit|earnings|assets|of|from|to|with|and|by|interest expense|amount|years?"
    r"|fiscal|quarter|months|three|six|nine)\b|[\W\d])*",
    re.I,
)


class TableLayout:
    """One printed table, with the tagged numbers that stand in each of its rows."""

    def __init__(self, table: HtmlElement, numbers: list[TaggedNumber]) -> None:
        self._table = table
        self._rows = list(table.iter("tr"))
        self._position = {row: index for index, row in enumerate(self._rows)}
        self._numbers: list[list[TaggedNumber]] = [[] for _ in self._rows]
        self._cells: list[list[Placed]] = [[] for _ in self._rows]
        for cells in Grid([row[:WIDEST_TABLE] for row in read_cells(table)]).rows:
            self._cells[cells[0].row] = cells
        for number in numbers:
            if (index := self._row_of(number)) is not None:
                self._numbers[index].append(number)

    def name(self, number: TaggedNumber, member: str) -> str | None:
        index = self._row_of(number)
        if index is None:
            return None
        if not all(_is_for(other, member) for other in self._numbers[index]):
            return self._column_heading(number, index, member)
        if self._label_names(number, index, member):
            return _cleaned(number.label)
        return self._heading_above(number, index, member)

    def indent(self, number: TaggedNumber) -> float:
        """How far its row's label is set in. Only the order of two indents in one table means anything."""
        index = self._row_of(number)
        cells = [] if index is None else self._cells[index]
        return cells[0].cell.indent + POINTS_IN_A_COLUMN * cells[0].left if cells else 0.0

    def _label_names(self, number: TaggedNumber, index: int, member: str) -> bool:
        if not _is_name(number.label):
            return False
        if _likeness(number.label, member) >= ALIKE:
            return True
        if any(_likeness(number.label, other) >= THE_SAME for _, other in number.dimensions):
            return False
        # Several rows for the same member, along the same axes, are its block of line items or of products.
        beside = (other for row in self._numbers[max(index - 1, 0) : index + 2] for other in row)
        alike = (other for other in beside if dict(other.dimensions).keys() == dict(number.dimensions).keys())
        return not any(_is_for(other, member) and other.label != number.label for other in alike)

    def _column_heading(self, number: TaggedNumber, index: int, member: str) -> str | None:
        """The nearest headings over this figure that stand over no other member's. One may run over several rows."""
        own = self._cell_of(number, index)
        others = [self._cell_of(other, index) for other in self._numbers[index] if not _is_for(other, member)]
        lines: list[str] = []
        for cells, numbers in self._rows_above(index):
            if numbers and lines:
                break
            for cell in [] if numbers else cells:
                if _stands_over(cell, own) and not any(_stands_over(cell, other) for other in others):
                    text = _cleaned(cell.text)
                    if any(map(str.isalpha, text)) and not DATE_OR_SCALE.search(text):
                        lines.insert(0, text)
        names = [" ".join(lines[start:end]) for start in range(len(lines)) for end in range(len(lines), start, -1)]
        names = [name for name in names if _is_name(name)]
        return _most_like([name for name in names if _likeness(name, member) >= ALIKE] or names[:1], member)

    def _heading_above(self, number: TaggedNumber, index: int, member: str) -> str | None:
        headings: list[str] = []
        for cells, numbers in self._rows_above(index):
            if any(not _is_for(other, member) for other in numbers):
                break
            if not numbers:
                headings += [text for cell in cells if _is_name(text := _cleaned(cell.text))]
        alike = [text for text in headings + self._lines_above if _likeness(text, member) >= ALIKE]
        # With no likeness to go by, a heading is trusted only where it can be for nothing else.
        sole = headings if len(headings) == 1 and len(self._members) > 1 else []
        return _most_like(alike or sole, member)

    @cached_property
    def _members(self) -> set[str]:
        return {member for row in self._numbers for number in row for _, member in number.dimensions}

    @cached_property
    def _lines_above(self) -> list[str]:
        """The names among the few lines of text between the table and the one before it."""
        outwards = chain([self._table], self._table.iterancestors())
        before = chain.from_iterable(element.itersiblings(preceding=True) for element in outwards)
        blocks = takewhile(lambda block: next(block.iter("table"), None) is None, before)
        lines = islice(filter(None, map(cell_text, blocks)), LINES_ABOVE_A_TABLE)
        return [text for text in map(_cleaned, lines) if _is_name(text)]

    def _rows_above(self, index: int) -> Iterator[tuple[list[Placed], list[TaggedNumber]]]:
        return ((self._cells[above], self._numbers[above]) for above in reversed(range(index)))

    def _cell_of(self, number: TaggedNumber, index: int) -> Placed | None:
        markup = cells_of(self._rows[index])
        return next((cell for cell in self._cells[index] if markup[cell.position] is number.cell), None)

    def _row_of(self, number: TaggedNumber) -> int | None:
        return self._position.get(next(number.element.iterancestors("tr"), None))


def run_in_heading(number: TaggedNumber) -> str | None:
    """The words that open a paragraph such as "Closing fees — …"."""
    paragraph = next(number.element.iterancestors("div", "p"), None)
    opening = RUN_IN.match(cell_text(paragraph)) if paragraph is not None else None
    return _cleaned(opening[1]) if opening and _is_name(opening[1]) else None


def name_in_tag(member: str) -> str:
    """For a member that no table names: `acme:CloudAndAISegmentMember` is `Cloud and AI`."""
    name = re.sub(r"(?<=.)(?:Segments?)?Member$", "", local_name(member))
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)
    return " ".join(word.lower() if word in ("And", "Of", "The") else word for word in words) or name


def _is_for(number: TaggedNumber, member: str) -> bool:
    return any(member == own for _, own in number.dimensions)


def _is_name(text: str) -> bool:
    return len(text) <= LONGEST_NAME and not MEASURE_WORDS.fullmatch(text) and not DATE_OR_SCALE.search(text)


def _cleaned(text: str) -> str:
    name = re.sub(r"^(?:total |of which:? |[-–—•] ?)", "", FOOTNOTE_MARKS.sub("", text[:200]), flags=re.I)
    return name[:1].upper() + name[1:] if name != text and name[:2].islower() else name


def _likeness(text: str, member: str) -> float:
    printed, tagged = (re.sub(r"[\W_]|\band\b", "", each.lower()) for each in (_cleaned(text), name_in_tag(member)))
    return SequenceMatcher(None, printed, tagged).ratio()


def _most_like(names: list[str], member: str) -> str | None:
    return max(names, key=lambda name: _likeness(name, member), default=None)


def _stands_over(heading: Placed, cell: Placed | None) -> bool:
    return cell is not None and heading.overlap(cell) > 0
