"""Every table of a document, with the value, unit and time of each cell."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from agent.evidence.result import Place
from agent.market.sec.documents import ParsedDocument
from agent.market.sec.markup import Block, read_blocks
from agent.market.sec.tables.dates import When, days_in, only_a_time, times_in, when_of
from agent.market.sec.tables.layout import Entry, Line, borrow_headings, read_lines
from agent.market.sec.tables.measuring import Measurer
from agent.market.sec.tables.scales import Stated, currency_in, stated, without_scale

LEAD_IN_BLOCKS = 5
REACH_OF_A_HEADING = 25
COVER_BLOCKS = 60
SHORT_BLOCK = 160
MOST_FOOTNOTES = 8
_STANDING = re.compile(
    r"unless (?:otherwise|noted|stated|indicated)|tabular|\ball (?:dollar )?amounts|in (?:the )?tables", re.I
)
_NOTES = re.compile(r"notes to .{0,40}financial statements|management.s discussion", re.I)
_ITEM = re.compile(r"item \d+[a-c]?\b", re.I)
_EXHIBITS = re.compile(r"\bexhibits\b|exhibit (?:index|and)", re.I)
_INDEXED = re.compile(r"cumulative total|\$100 (?:was )?invest|invest\w+ of \$100\b", re.I)
_PROXY = re.compile(r"proxy statement|schedule 14[AC]", re.I)
_REPORT = re.compile(r"^form (?:10-[KQ]|20-F)", re.I)
_SPEAKS_OF_SCALE = re.compile(r"in (?:thousands|millions|billions)", re.I)
_FOOTNOTE = re.compile(r"\((?:\d{1,2}|[a-z]|\*+)\)|\*", re.I)
_REPORTS_IN = re.compile(
    r"(?:amounts|statements|figures)[^.]{0,80}(?:expressed|presented|stated|are) in ([\w. ]{2,16} dollars)", re.I
)
_BALANCE = re.compile(r"(?:\b(?:at|as of)|^balances?,?) (.{8,20})$", re.I)
_SPAN = re.compile(r"\bended\b", re.I)
_OPENING = re.compile(r"\bbeginning\b|^opening", re.I)
_COMPARES = re.compile(r"change|increase|decrease|\bvs\b|variance|growth|\b[yq]/[yq]\b|\b[yq]o[yq]\b", re.I)


class PrintedCell(NamedTuple):
    """`number` is as printed and `power` its scale, None where that cannot be told. A cell of words has no `number`.

    `headings` is None where the column cannot be told. `part` names one of a cell's several numbers, such as `low`.
    `when` is what the print says, and `tagged` the first and last day that its tag gives.
    """

    text: str
    number: Decimal | None
    power: int | None
    unit: str | None
    when: When
    column: int
    headings: tuple[str, ...] | None
    part: str
    place: Place
    dated_by_row: bool = False
    concept: str | None = None
    tagged: tuple[str | None, str] | None = None

    @property
    def value(self) -> int | float | None:
        if self.number is None or self.power is None:
            return None
        value = self.number.scaleb(self.power)
        return int(value) if value == value.to_integral_value() else float(value)


class PrintedLine(NamedTuple):
    """As `Line`, with its cells read."""

    label: str
    sections: tuple[str, ...]
    parent: str
    part: int
    cells: list[PrintedCell]


@dataclass(frozen=True)
class PrintedTable:
    """`blocks` are the table itself, at `position`, between the lines that introduce it and its footnotes."""

    number: int
    title: str
    blocks: list[Block]
    position: int
    corner: tuple[str, ...]
    lines: list[PrintedLine]
    taken_as_printed: bool  # It has amounts and states no scale.


class _Setting(NamedTuple):
    """A table with the text that bears on it. `around` is what that text says of scale, nearest first."""

    position: int
    number: int
    lines: list[Line]
    title: str
    lead_in: list[Block]
    around: list[Stated]

    @property
    def scales(self) -> list[Stated]:
        texts = {text for line in self.lines for entry in line.entries for text in entry.headings or ()}
        texts |= {text for line in self.lines for text in (*line.corner, *line.sections)}
        return [said for said in (*map(stated, sorted(texts)), *self.around) if said.power]


def read_tables(document: ParsedDocument) -> dict[int, PrintedTable]:
    """The tables that hold figures, by their number in the document, from the print alone."""
    blocks = document.read(read_blocks)
    settings = list(_settings(blocks))
    unscaled_is_whole = _prints_whole_amounts(blocks, settings)
    reports_in = (match for block in blocks if "dollars" in block.text and (match := _REPORTS_IN.search(block.text)))
    dollar = next((code for match in reports_in if (code := currency_in(match[1])) and code != "$"), "USD")
    return {setting.number: _table(setting, blocks, unscaled_is_whole, dollar) for setting in settings}


def _prints_whole_amounts(blocks: list[Block], settings: list[_Setting]) -> bool:
    """Whether a table that states no scale has none, and has not merely lost it.

    The SEC's rules put a proxy statement's tables in dollars. A small company's report speaks of no scale anywhere.
    """
    if any(_PROXY.search(block.text) for block in blocks[:COVER_BLOCKS] if len(block.text) < SHORT_BLOCK):
        return not any(_REPORT.search(block.text) for block in blocks[:COVER_BLOCKS] if len(block.text) < SHORT_BLOCK)
    if any(setting.scales for setting in settings) or any(_SPEAKS_OF_SCALE.search(block.text) for block in blocks):
        return False
    return any(re.search(r"\d,\d{3},\d{3}", blocks[setting.position].text) for setting in settings)


def _settings(blocks: list[Block]) -> Iterator[_Setting]:
    standing: list[Stated] = []
    previous: _Setting | None = None
    heading, headed_at = "", 0
    for position, block in enumerate(blocks):
        if block.grid is None:
            if block.kind == "heading" and _ITEM.match(block.text):
                standing = []
            if _is_standing(blocks, position):
                standing = [stated(block.text)]
            if (
                block.kind == "heading"
                and re.search("[A-Za-z]{3}", without_scale(block.text))
                and not block.text.startswith("(")
            ):
                heading, headed_at = block.text, position
        elif (lines := read_lines(block.grid)) and not _is_an_index(lines, heading, block):
            if previous and previous.position == position - 1:
                borrow_headings(lines, previous.lines)
            lead_in = _lead_in(blocks, position)
            around = [stated(before.text) for before in lead_in[::-1]]
            setting = _Setting(
                position,
                block.grid.number,
                lines,
                heading * (position - headed_at <= REACH_OF_A_HEADING),
                lead_in,
                around,
            )
            if previous and not setting.scales and _continues(setting, previous, blocks):
                around += previous.scales if len({said.power for said in previous.scales}) == 1 else []
            around += standing
            yield (previous := setting)


def _is_an_index(lines: list[Line], heading: str, block: Block) -> bool:
    """The cover, a list of exhibits, or a table of contents, whose only figures are page numbers that rise."""
    if "I.R.S. Employer" in block.text or (_EXHIBITS.search(heading) and "| $" not in block.text):
        return True
    entries = [entry for line in lines for entry in line.entries if entry.figures]
    pages = [
        int(entry.placed.text)
        for entry in entries
        if re.fullmatch(r"\d{1,3}", entry.placed.text) and not entry.headings
    ]
    return len(pages) == len(entries) > 2 and pages == sorted(pages)


def _is_standing(blocks: list[Block], position: int) -> bool:
    """Whether a block gives the scale of all the tables that follow, as a line under the heading of the notes does."""
    text = blocks[position].text
    if not re.search("illions|housands", text, re.I) or not stated(text).power:
        return False
    under_notes = any(
        _NOTES.match(block.text) and len(block.text) < SHORT_BLOCK
        for block in blocks[max(0, position - 2) : position + 1]
    )
    return bool(_STANDING.search(text)) or (under_notes and len(text) < SHORT_BLOCK)


def _lead_in(blocks: list[Block], position: int) -> list[Block]:
    """The headings and short lines just before a table, back to the paragraph that introduces it."""
    lead_in: list[Block] = []
    for block in blocks[max(0, position - LEAD_IN_BLOCKS) : position][::-1]:
        if block.kind == "table" or (_FOOTNOTE.match(block.text) and block.kind == "text"):
            break
        is_paragraph = len(block.text) > SHORT_BLOCK or (block.kind == "text" and block.text.endswith((":", ".")))
        if is_paragraph and lead_in and not re.search(r":$|\btables?\b|follow|below", block.text):
            break
        lead_in.insert(0, block)
        if is_paragraph:
            break
    return lead_in


def _continues(setting: _Setting, previous: _Setting, blocks: list[Block]) -> bool:
    """A table with the same columns or rows as the one just before it, which no new sentence introduces."""
    between = blocks[previous.position + 1 : setting.position]
    if any(
        block.kind == "text" and not _FOOTNOTE.match(block.text) and block.text.endswith((":", "."))
        for block in between
    ):
        return False
    columns, earlier = (
        [
            re.sub(r"\d", "", without_scale(text))
            for entry in each.lines[0].entries
            for text in (entry.headings or ())[-1:]
        ]
        for each in (setting, previous)
    )
    labels = {line.label for line in setting.lines}
    return columns == earlier or 2 * len(labels & {line.label for line in previous.lines}) > len(labels)


def _table(setting: _Setting, blocks: list[Block], unscaled_is_whole: bool, dollar: str) -> PrintedTable:
    is_index = any(_INDEXED.search(block.text) for block in blocks[max(0, setting.position - 3) : setting.position])
    measurer = Measurer(setting.lines, setting.around, unscaled_is_whole or is_index)
    introduction = [re.split(r"(?<=[a-z]{2}\.) (?=[A-Z])", block.text)[-1] for block in setting.lead_in[::-1]]
    lines = []
    for line in setting.lines:
        cells = []
        for entry in line.entries:
            placed, when = entry.placed, _when(line, entry, introduction)
            place = Place(table=setting.number, row=placed.row, cell=placed.position, element=placed.cell.element)
            words = PrintedCell(
                placed.text, None, None, None, when, entry.column, entry.headings, "", place, only_a_time(line.label)
            )
            for figure in entry.figures:
                unit, power = measurer.measure(line, entry, figure)
                unit = unit and unit.replace("$", dollar)
                cells.append(words._replace(number=figure.number, power=power, unit=unit, part=figure.part))
            cells += [] if entry.figures else [words]
        lines.append(PrintedLine(line.label, line.sections, line.parent, line.part, cells))
    shown = [*setting.lead_in, blocks[setting.position], *_footnotes(blocks, setting.position)]
    return PrintedTable(
        setting.number,
        setting.title,
        shown,
        len(setting.lead_in),
        setting.lines[0].corner,
        lines,
        measurer.took_as_printed,
    )


def _footnotes(blocks: list[Block], position: int) -> Iterator[Block]:
    for block in blocks[position + 1 : position + 1 + MOST_FOOTNOTES]:
        if _FOOTNOTE.match(block.text):
            yield block
        elif block.text.strip("_—- "):
            return


def _when(line: Line, entry: Entry, introduction: list[str]) -> When:
    """From the cell's column, then its row, its sub-headings and the corner, and only then the sentence before."""
    column = " ".join(entry.headings or ())
    if entry.headings is None or _OPENING.search(f"{line.label} {column}"):
        return When()
    balances = (when_of([match[1]]) for text in (line.label, *line.sections[::-1]) if (match := _BALANCE.search(text)))
    if not when_of([column]).year and (balance := next((when for when in balances if when.end), None)):
        return balance
    stubs = [line.label, *(other.placed.text for other in line.entries[:1] if not other.figures)]
    in_row = [text for text in stubs if only_a_time(text)]
    in_sections = [text for text in line.sections[::-1] if only_a_time(without_scale(text))]
    texts = [column, *in_row, *in_sections, *line.corner[::-1]]
    when = when_of(texts)
    if not when.year and (_COMPARES.search(column) or any(len(values) > 1 for values in times_in(column))):
        return When()
    if when.end or when.quarter or in_row or (when.year and when.months == 12):
        return when
    sentence = " ".join(introduction[:2])
    if when.year and not when.month and not _SPAN.search(sentence):
        # "As of September 30, 2023 and December 31, 2022" introduces columns headed 2023 and 2022.
        days = {day for day in days_in(sentence) if day.year == when.year}
        return days.pop()._replace(months=when.months) if len(days) == 1 else when
    introduced = when_of([*texts, *introduction[:2]])
    return introduced if introduced.year else when
