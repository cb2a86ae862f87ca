"""The numbers that stand in a text, each with the scale of its table and the words around it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent.checking.numerals import CURRENCIES, CURRENCY_BEFORE, Numeral, find_numerals
from agent.checking.unsourced import is_year, label_spans
from agent.checking.wording import PER_SHARE, sentence_bounds, stated_scale
from agent.evidence.result import Evidence, Passage
from sandbox.vocabulary.periods import label_periods
from sandbox.vocabulary.scales import WORDS

_REACH = 300
_SHORT_LINE = 80
_NOT_PER_SHARE = re.compile(r"except|shares used|used in|average shares|purchase price", re.IGNORECASE)


class Printed(NamedTuple):
    """A number in a passage. `value` is its size in whole units or as a fraction, with its table's scale applied."""

    value: float
    numeral: Numeral
    passage: Passage
    negative: bool
    table_scale: float
    in_table: bool
    is_label: bool

    @property
    def text(self) -> str:
        return f"{self.passage.text[self.numeral.start : self.numeral.end]} {WORDS.get(self.table_scale, '')}".rstrip()

    @property
    def statement(self) -> str:
        """Its sentence, or its row of a table."""
        text, numeral = self.passage.text, self.numeral
        if not self.in_table:
            start, end = sentence_bounds(text, numeral)
            return text[start : end + 1].strip()
        before = text[max(0, numeral.start - _REACH) : numeral.start].rpartition("\n")[2]
        return before + text[numeral.start : numeral.end + _REACH].partition("\n")[0]

    @property
    def excerpt(self) -> str:
        """Its statement, under its table's headings."""
        if not self.in_table:
            return self.statement
        above = self.passage.text[: self.numeral.start].rpartition("\n\n")[2].split("\n")[:-1]
        headings = [row for row in above[:5] if re.search(r"\b(?:19|20)\d\d\b", row) or stated_scale(row)]
        rows = [" | ".join(dict.fromkeys(cell.strip() for cell in row.split("|") if cell.strip())) for row in headings]
        return "\n".join(row.strip("| ")[:_REACH] for row in [*rows[:2], self.statement])

    @property
    def table_currencies(self) -> set[str]:
        """A statement prints its currency sign on the first and last rows only."""
        text, start = self.passage.text, self.numeral.start
        above, below = text[max(0, start - 4000) : start], text[start : start + 4000]
        table = above.rpartition("\n\n")[2] + below.partition("\n\n")[0]
        return {code for sign in re.findall(CURRENCY_BEFORE, table) for code in CURRENCIES[sign]}


def passages_of(evidence: Evidence) -> list[Passage]:
    """Its passages, and the longer texts in its rows, such as headlines."""
    texts = [
        Passage(text=cell, title=label_periods(str(row.get("key", ""))))
        for row in evidence.result.rows[:500]
        for cell in row.values()
        if isinstance(cell, str) and cell.count(" ") >= 3
    ]
    return evidence.result.passages + texts


def printed_numbers(passage: Passage) -> Iterator[Printed]:
    text = passage.text
    labels = {position for start, end in label_spans(text) for position in range(start, end)}
    numerals = find_numerals(text)[::-1]
    scales, end = _Scales(stated_scale(passage.title) or 1.0), -1
    for line in text.split("\n"):
        start, end = end + 1, end + len(line) + 1
        own = []
        while numerals and numerals[-1].first < end:
            numeral = numerals.pop()
            named = numeral.first in labels or is_year(numeral) or text[numeral.start - 1 : numeral.start].isalpha()
            own.append((numeral, named and numeral.bare))
        measures = [numeral for numeral, is_label in own if not is_label]
        # Text taken from a PDF has no rules between cells, only lines that end in a number.
        is_row = "|" in line or "\t" in line or (bool(measures) and measures[-1].end >= end - 1 and line[-1] != ".")
        scales.read(line, is_row, has_figures=bool(measures))
        column, counted = 0, start
        for numeral, is_label in own:
            column, counted = column + text.count("|", counted, numeral.first), numeral.first
            scale = scales.of(numeral, column) if is_row and not is_label else 1.0
            negative = numeral.sign < 0 or (numeral.bracketed and (is_row or text[numeral.last] == ")"))
            yield Printed(
                numeral.size * numeral.multiplier * scale, numeral, passage, negative, scale, is_row, is_label
            )


class _Scales:
    """What "in millions" applies to, line by line: the next table, less its rows and columns that are per share."""

    def __init__(self, scale: float) -> None:
        self._scale = scale
        self._columns: dict[int, float] = {}
        self._in_table = self._per_share_section = self._per_share_row = False

    def read(self, line: str, is_row: bool, has_figures: bool) -> None:
        if self._in_table and not is_row:
            self._columns = {}
            if len(line) > _SHORT_LINE:
                self._scale, self._in_table, self._per_share_section = 1.0, False, False
        self._in_table |= is_row
        cells = line.split("|")
        stated = {column: scale for column, cell in enumerate(cells) if (scale := stated_scale(cell))}
        label = next((cell for cell in cells if cell.strip()), "")
        self._per_share_row = _is_per_share(label)
        if is_row and not has_figures:
            self._columns |= {column: 1.0 for column, cell in enumerate(cells) if column > 1 and _is_per_share(cell)}
            self._per_share_section = self._per_share_row
        if len(set(stated.values())) > 1:
            self._scale, self._columns = 1.0, self._columns | stated
        elif stated:
            self._scale, self._per_share_section = next(iter(stated.values())), False

    def of(self, numeral: Numeral, column: int) -> float:
        per_share = self._per_share_row or (self._per_share_section and numeral.step < 1)
        if per_share or numeral.form != "plain" or numeral.scale != 1:
            return 1.0
        return self._columns.get(column, self._scale)


def _is_per_share(label: str) -> bool:
    return bool(PER_SHARE.search(label)) and not _NOT_PER_SHARE.search(label)
