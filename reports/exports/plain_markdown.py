"""Blocks as Markdown with no emphasis or links, and with the citations that a report's own Markdown no longer has."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from reports.blocks import Block, Code, Heading, Paragraph, Picture, Span, Spans, Table, spans_of
from reports.document import Claim, Report
from reports.exports import provenance
from reports.markdown.tables import markdown_text


def citation(claim: Claim) -> str:
    return f"[{markdown_text(claim.text)}](ev:{claim.reference})" if claim.reference else markdown_text(claim.text)


def citation_or_doubt(claim: Claim) -> str:
    """For a model, which must not be handed a link to repeat for a number that failed its check."""
    doubtful = claim.status in ("mismatch", "unsourced")
    return claim.text + provenance.written_mark(claim) if doubtful else citation(claim)


@dataclass
class PlainMarkdown:
    """`figure` gives the address of a figure from its name."""

    claim: Callable[[Claim], str]
    figure: Callable[[str], str] = "figures/{}".format

    def with_notices(self, report: Report) -> str:
        return "\n\n".join([*(f"Notice: {notice}" for notice in report.notices), self.blocks(report.body)])

    def blocks(self, body: list[Block]) -> str:
        return "\n\n".join(filter(None, map(self.block, body)))

    def block(self, block: Block) -> str:
        match block:
            case Heading():
                return f"{'#' * block.level} {self.line(block.spans)}"
            case Table():
                header, *rows = (f"| {' | '.join(map(self.line, row))} |" for row in block.rows)
                grid = "\n".join([header, "|--" * len(block.aligns) + "|", *rows])
                return "\n\n".join(filter(None, [self.line(block.caption), grid, self.line(block.note)]))
            case Picture():
                return f"![{self.line(block.caption)}]({self.figure(block.name)})"
            case Code():
                return "    " + block.text.replace("\n", "\n    ")
            case Paragraph(marker=marker) if marker:
                return f"{'    ' * (block.depth - 1)}{marker.replace('•', '-')} {self.line(block.spans)}"
        return self.line(spans_of(block))

    def line(self, spans: Spans) -> str:
        return "".join(self._span(span) for span in spans if not span.note)

    def _span(self, span: Span) -> str:
        if span.tex:
            return f"\\[{span.tex}\\]" if span.displayed else f"\\({span.tex}\\)"
        # The padding keeps the spaces at the ends of the words.
        return self.claim(span.claim) if span.claim else markdown_text(f"x{span.text}x")[1:-1]
