"""Which rows of a table are headings, and which headings stand over and beside each cell."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from agent.market.sec.grid import Grid, Placed
from agent.market.sec.tables.dates import names_a_time, only_a_time
from agent.market.sec.tables.figures import Figure, figures_in, is_year, without_marks
from agent.market.sec.tables.scales import stated, without_scale

TOTAL = re.compile(r"(?:sub-?)?totals?\b", re.I)
_MARK = re.compile(r"(?:\(\w{1,2}\),? ?)+|\*+")
_NOTHING = re.compile(r"n\.?/?[ma]\.?|[*#]+|—|–|-", re.I)
_REFERENCES = re.compile(r"(?:notes?|pages?|exhibit)(?: no\.?| number| ref\w*)?", re.I)
_POINTS_PER_COLUMN = 10
MOST_HEADING_ROWS = 8


class Entry(NamedTuple):
    """A cell of the table's body. `headings` run from the top down, and are None where it straddles two columns."""

    placed: Placed
    column: int
    headings: tuple[str, ...] | None
    figures: tuple[Figure, ...]


@dataclass
class Line:
    """A row with figures. `sections` are the sub-headings that it stands under, and `parent` the line that it details.

    `corner` is what the heading rows say over the labels. `part` counts the times that headings began again.
    """

    label: str
    sections: tuple[str, ...]
    parent: str
    corner: tuple[str, ...]
    part: int
    entries: list[Entry]


@dataclass
class _Section:
    text: str
    indent: float
    indents_its_lines: bool | None = None


def read_lines(grid: Grid) -> list[Line]:
    """Empty for a table that has no figures."""
    layout = _Layout(grid)
    for row in grid.rows:
        layout.add([cell for cell in row if not cell.cell.raised])
    _drop_marks_and_links(layout.lines)
    lines = [line for line in layout.lines if line.entries]
    figures = (figure for line in lines for entry in line.entries for figure in entry.figures)
    return lines if any(figure.currency or not figure.is_dash for figure in figures) else []


def borrow_headings(lines: list[Line], above: list[Line]) -> None:
    """A table with no headings, set directly under one with the same columns, reads under that one's."""
    entries, theirs = [entry for line in lines for entry in line.entries], above[-1].entries
    if not any(entry.headings for entry in entries) and all(len(line.entries) == len(theirs) for line in lines):
        for line in lines:
            line.entries = [
                own._replace(headings=other.headings) for own, other in zip(line.entries, theirs, strict=True)
            ]


@dataclass
class _Layout:
    grid: Grid
    lines: list[Line] = field(default_factory=list)
    _heading_rows: list[list[Placed]] = field(default_factory=list)
    _new_heading_rows: list[list[Placed]] = field(default_factory=list)
    _corner: list[str] = field(default_factory=list)
    _sections: list[_Section] = field(default_factory=list)
    _dated_section: str = ""
    _parents: list[_Section] = field(default_factory=list)
    _part: int = 0
    _label_spans_until: int = 0

    def __post_init__(self) -> None:
        rows = self.grid.rows
        amounts = [cell for row in rows for cell in row[1:] if _is_amount(cell)]
        firsts = [row[0] for row in rows if any(map(_is_amount, row[1:]))]
        has_labels = not all(_is_amount(cell) and re.search(r"[$€£%,]", cell.text) for cell in firsts)
        self._body_starts = min((cell.left for cell in amounts), default=0) if has_labels else 0

    def add(self, row: list[Placed]) -> None:
        label = row[0] if row and row[0].left < self._body_starts and not self._is_later_stub(row[0]) else None
        rest = row[1:] if label else row
        if not rest:
            if label:
                self._add_section(label)
        elif not self._is_heading_row(label, rest):
            self._add_line(label, rest)
        elif self.lines and len(row) == 1 and not self._new_heading_rows and self._spans_the_body(row[0]):
            self._add_section(row[0]._replace(left=0))
        else:
            self._new_heading_rows.append(rest)
            if label:
                self._corner.append(label.text)
                if label.text.endswith(":") or (self.lines and not stated(label.text).power):
                    self._add_section(label)

    def _is_later_stub(self, cell: Placed) -> bool:
        """A row that begins with the second of two labels, as with the years under a name in a pay table."""
        if cell.left == 0:
            return False
        above = self.lines[-1].entries if self.lines and not self._new_heading_rows else []
        return cell.right > self._body_starts or any(cell.overlap(entry.placed) > 0 for entry in above)

    def _spans_the_body(self, cell: Placed) -> bool:
        return all(cell.overlap(entry.placed) > 0 for entry in self.lines[-1].entries if entry.figures)

    def _is_heading_row(self, label: Placed | None, rest: list[Placed]) -> bool:
        texts = [cell.text for cell in rest]
        if any(_is_amount(cell) and not stated(cell.text).power for cell in rest):
            # Figures can head columns: the bands of a price, or the steps of a sensitivity table.
            if self.lines or not self._body_starts:
                return False
            if label:
                return bool(stated(label.text).power) and not without_scale(label.text)
            words = sum(not figures_in(text) and not _NOTHING.fullmatch(text) for text in texts)
            return 2 * words >= len(texts) or not self._new_heading_rows
        if not self.lines or self._new_heading_rows:
            has_words = any(re.search("[A-Za-z]", text) and not _NOTHING.fullmatch(text) for text in texts)
            return not label or has_words or any(map(names_a_time, texts))
        known = {re.sub(r"\d", "", cell.text) for row in self._heading_rows for cell in row}
        in_body = [cell.text for cell in rest if cell.right > self._body_starts]
        alike = [only_a_time(text) or stated(text).power or re.sub(r"\d", "", text) in known for text in in_body]
        if label:
            return len(in_body) > 1 and all(alike)
        return bool(in_body) and not all(map(_NOTHING.fullmatch, texts))

    def _add_section(self, cell: Placed) -> None:
        text, indent = without_marks(cell.text).rstrip(": "), _indent(cell)
        if only_a_time(text):
            self._dated_section, self._sections = text, []
        elif stated(text).power and (text.startswith("(") or not self.lines):
            self._corner.append(text)
        else:
            self._sections = [*(outer for outer in self._sections if outer.indent < indent), _Section(text, indent)]
        self._parents = []

    def _add_line(self, label: Placed | None, cells: list[Placed]) -> None:
        self._begin_new_headings()
        text = without_marks(label.text).rstrip(": ") if label else ""
        if label:
            self._leave_sections(text, _indent(label))
            if self._is_grand_total(text):
                self._sections.pop()
            self._parents = [parent for parent in self._parents if parent.indent < _indent(label)]
        elif self.lines and cells[0].left < self._body_starts:
            text = self.lines[-1].label
        sections = tuple(filter(None, [self._dated_section, *(section.text for section in self._sections)]))
        parent = self._parents[-1].text if self._parents and label else ""
        entries = [self._entry(cell) for cell in cells]
        self.lines.append(Line(text, sections, parent, tuple(self._corner[-8:]), self._part, entries))
        if label:
            self._parents.append(_Section(text, _indent(label)))
        if self._sections and _closes(text, self._sections[-1]):
            self._sections.pop()

    def _is_grand_total(self, label: str) -> bool:
        """The first total after several sections, none of which had its own."""
        if not self._sections or not TOTAL.match(label) or self._sections[-1].text.lower() in label.lower():
            return False
        before = next((line for line in reversed(self.lines) if line.sections[-1:] != (self._sections[-1].text,)), None)
        is_beside = (
            before is not None and len(before.sections) == len(self.lines[-1].sections) and bool(before.sections)
        )
        return is_beside and before is not None and not TOTAL.match(before.label) and label.lower() == "total"

    def _leave_sections(self, label: str, indent: float) -> None:
        for section in self._sections:
            if section.indents_its_lines is None:
                section.indents_its_lines = indent > section.indent
        while self._sections and (last := self._sections[-1]).indents_its_lines and indent <= last.indent:
            if TOTAL.match(label):
                return
            self._sections.pop()

    def _begin_new_headings(self) -> None:
        """Headings that begin again replace those of their own sort, so new dates keep the old names of columns."""
        if new := self._new_heading_rows:
            sorts = {_is_dated(row) for row in new}
            self._heading_rows = [row for row in self._heading_rows if _is_dated(row) not in sorts] + new
            del self._heading_rows[:-MOST_HEADING_ROWS]
            self._new_heading_rows = []
            self._part += 1

    def _entry(self, cell: Placed) -> Entry:
        headings = self._headings_over(cell)
        is_reference = bool(headings and _REFERENCES.fullmatch(headings[-1]))
        is_text = is_reference or cell.right <= self._body_starts or _is_year_in_words(cell, headings or ())
        return Entry(cell, self.grid.column_of(cell), headings, () if is_text else figures_in(cell.text))

    def _headings_over(self, cell: Placed) -> tuple[str, ...] | None:
        headings = []
        for row in self._heading_rows:
            over = sorted((heading for heading in row if heading.overlap(cell) > 0), key=cell.overlap)
            if len(over) > 1 and cell.overlap(over[-1]) == cell.overlap(over[-2]):
                return None
            if not over and len(row) == 1 and names_a_time(row[0].text) and row[0].text.endswith(","):
                over = row  # "Year ended December 31," is often centred over the middle column alone.
            headings += [without_marks(heading.text) for heading in over[-1:]]
        return tuple(headings)


def _is_amount(cell: Placed) -> bool:
    return bool(figures_in(cell.text)) and not is_year(cell.text) and not cell.cell.raised and not _is_term(cell.text)


def _is_term(text: str) -> bool:
    """As in the headings "1-3 years" and "30-59 days"."""
    return len(figures := figures_in(text)) > 1 and figures[0].form in ("years", "days")


def _is_year_in_words(cell: Placed, headings: tuple[str, ...]) -> bool:
    return is_year(cell.text) and bool(
        re.search(r"matur|expir|\bdue\b|^(?:fiscal )?year$|date", " ".join(headings), re.I)
    )


def _is_dated(row: list[Placed]) -> bool:
    return any(re.search(r"\b(?:19|20)\d\d\b", cell.text) for cell in row)


def _indent(cell: Placed) -> float:
    return cell.cell.indent + cell.left * _POINTS_PER_COLUMN


def _closes(label: str, section: _Section) -> bool:
    """A total ends its section, unless indents show where that ends and the total is of something else."""
    return bool(TOTAL.match(label)) and (not section.indents_its_lines or section.text.lower() in label.lower())


def _drop_marks_and_links(lines: list[Line]) -> None:
    """A column with no heading of its own that holds only `(1)`, or only the dash between the ends of a range."""
    columns: dict[tuple[int, int], list[bool]] = defaultdict(list)
    for line in lines:
        for before, entry, after in zip([None, *line.entries], line.entries, [*line.entries[1:], None], strict=False):
            follows = before is not None and entry.headings in ((), before.headings, (before.headings or ())[:-1])
            between = after is not None and after.headings == entry.headings and bool(entry.headings)
            is_link = entry.placed.text == "to" or (entry.placed.text in "–-—" and between)
            is_mark = bool(_MARK.fullmatch(entry.placed.text) and before and before.headings)
            columns[line.part, entry.column].append(follows and (is_link or is_mark))
    dropped = {column for column, fits in columns.items() if all(fits)}
    for line in lines:
        line.entries = [entry for entry in line.entries if (line.part, entry.column) not in dropped]
