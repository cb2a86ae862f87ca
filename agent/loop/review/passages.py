"""A report as passages: paragraphs, headings, captions and table rows, each with what it must be read under."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from reports.blocks import Heading, Paragraph, Picture, Span, Spans, Table, plain
from reports.document import Claim, Report


@dataclass(eq=False)
class Passage:
    """`spans` of a table row hold its cells between bars. `header` is its table's first row.

    `lead_ins` are the earlier passages that may name its subject or period: the paragraph before it, the items and
    the paragraph that its list hangs from, or its table's caption and sub-heading.
    """

    spans: Spans
    headings: tuple[Passage, ...] = ()
    lead_ins: tuple[Passage, ...] = ()
    header: Passage | None = None
    marker: str = ""

    @property
    def text(self) -> str:
        return plain(self.spans)

    @property
    def claims(self) -> list[Claim]:
        """Those that the author wrote. The server's own table cells need no review."""
        return [span.claim for span in self.spans if span.claim and not span.claim.placed]

    @property
    def context(self) -> list[Passage]:
        return [*self.headings, *self.lead_ins, *filter(None, [self.header])]


def passages_of(report: Report) -> Iterator[Passage]:
    headings: dict[int, Passage] = {}
    # The latest paragraph at each depth of a list, where 0 is outside any list.
    latest: dict[int, Passage] = {}
    for block in report.body:
        if isinstance(block, Heading):
            headings, latest = {level: heading for level, heading in headings.items() if level < block.level}, {}
        above, before = tuple(headings.values()), tuple(latest.values())
        match block:
            case Heading():
                headings[block.level] = Passage(block.spans, above, marker="#" * block.level + " ")
                yield headings[block.level]
            case Paragraph():
                latest = {depth: passage for depth, passage in latest.items() if depth <= block.depth}
                marker = "  " * (block.depth - 1) + "- " if block.depth else ""
                latest[block.depth] = Passage(block.spans, above, tuple(latest.values()), marker=marker)
                yield latest[block.depth]
            case Picture():
                yield Passage(block.caption, above, before)
            case Table():
                yield from _table_passages(block, above, before)


def _table_passages(table: Table, headings: tuple[Passage, ...], lead_ins: tuple[Passage, ...]) -> Iterator[Passage]:
    if table.caption:
        lead_ins = (*lead_ins, Passage(table.caption, headings, lead_ins))
        yield lead_ins[-1]
    header = Passage(_between_bars(table.rows[0]), headings, lead_ins)
    yield header
    sub_heading: tuple[Passage, ...] = ()
    for cells in table.rows[1:]:
        row = Passage(_between_bars(cells), headings, lead_ins + sub_heading, header)
        if not any(cells[1:]):
            sub_heading = (row,)
        yield row


def _between_bars(cells: list[Spans]) -> Spans:
    return [Span("|"), *(span for cell in cells for span in (Span(" "), *cell, Span(" |")))]
