"""The name under which a table prints a member: its row's label, its column's heading, or a heading above it."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain, islice, takewhile

from lxml.html import HtmlElement

from agent.market.sec.documents import cells_of
from agent.market.sec.inline import TaggedNumber, cell_text
from agent.market.sec.segments.axes import local_name
from sandbox.vocabulary.periods import MONTH

ALIKE, THE_SAME = 0.6, 0.85
LONGEST_NAME = 90
LINES_ABOVE_A_TABLE = 4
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
INDENT = re.compile(
    r"(?:(?:padding|margin)-left|text-indent):\s*(-?\d+(?:\.\d+)?)|padding:(?:\s*[^\s;]+){3}\s+(\d+(?:\.\d+)?)"
)


class TableLayout:
    """One printed table, with the tagged numbers that stand in each of its rows."""

    def __init__(self, table: HtmlElement, numbers: list[TaggedNumber]) -> None:
        self._table = table
        self._rows = list(table.iter("tr"))
        self._position = {row: index for index, row in enumerate(self._rows)}
        self._numbers: list[list[TaggedNumber]] = [[] for _ in self._rows]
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
        for cell in cells_of(self._rows[index]) if index is not None else []:
            if (text := cell.text_content()).strip():
                lengths = [a or b for part in cell.iter() for a, b in INDENT.findall(part.get("style", ""))]
                spaces = text[: len(text) - len(text.lstrip())].count("\xa0")
                return sum(map(float, lengths)) + 2 * spaces + 10 * self._columns[cell].start
        return 0.0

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
        own = self._columns.get(number.cell, range(0))
        others = [self._columns.get(n.cell, range(0)) for n in self._numbers[index] if not _is_for(n, member)]
        lines: list[str] = []
        for row, numbers in zip(reversed(self._rows[:index]), reversed(self._numbers[:index]), strict=True):
            if numbers and lines:
                break
            for cell in [] if numbers else cells_of(row):
                over = self._columns[cell]
                if _overlap(over, own) and not any(_overlap(over, other) for other in others):
                    text = _cleaned(cell_text(cell))
                    if any(map(str.isalpha, text)) and not DATE_OR_SCALE.search(text):
                        lines.insert(0, text)
        names = [" ".join(lines[start:end]) for start in range(len(lines)) for end in range(len(lines), start, -1)]
        names = [name for name in names if _is_name(name)]
        return _most_like([name for name in names if _likeness(name, member) >= ALIKE] or names[:1], member)

    def _heading_above(self, number: TaggedNumber, index: int, member: str) -> str | None:
        headings: list[str] = []
        for row, numbers in zip(reversed(self._rows[:index]), reversed(self._numbers[:index]), strict=True):
            if any(not _is_for(other, member) for other in numbers):
                break
            if not numbers:
                headings += [text for cell in cells_of(row) if _is_name(text := _cleaned(cell_text(cell)))]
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

    @cached_property
    def _columns(self) -> dict[HtmlElement | None, range]:
        columns: dict[HtmlElement | None, range] = {}
        taken_until: dict[int, int] = {}
        for index, row in enumerate(self._rows):
            left = 0
            for cell in cells_of(row):
                while taken_until.get(left, 0) > index:
                    left += 1
                columns[cell] = range(left, left + _span(cell, "colspan"))
                taken_until |= dict.fromkeys(columns[cell], index + _span(cell, "rowspan"))
                left = columns[cell].stop
        return columns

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


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


def _span(cell: HtmlElement, attribute: str) -> int:
    value = cell.get(attribute, "").strip()
    return min(max(int(value), 1), 200) if value.isdecimal() else 1
