"""A shared report as Markdown again, with its citations, for a session that holds only its cited values."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from agent.checking.reading import read
from agent.evidence.fields import Lookup
from agent.publishing.extracts import figures_of
from reports.document import Claim, Report
from reports.exports import blocks, markup, provenance
from reports.markdown.tables import markdown_text

NOWHERE = "unsourced"
RULES = {"left": ":--", "right": "--:", "center": ":-:"}


def for_the_page(report: Report, lookup: Lookup) -> str:
    """A number that the cited values alone would judge differently shows as unsourced, never as verified by chance."""
    verdicts = set(map(_verdict, read(_Writer(report, _citation).markdown(), lookup).claims))

    def write(claim: Claim) -> str:
        return _citation(claim) if _verdict(claim) in verdicts else _link(claim, NOWHERE)

    return _Writer(report, write).markdown()


def for_the_model(report: Report) -> str:
    def write(claim: Claim) -> str:
        doubtful = claim.status in ("mismatch", "unsourced")
        return claim.text + provenance.written_mark(claim) if doubtful else _citation(claim)

    return "\n\n".join([*(f"Notice: {notice}" for notice in report.notices), _Writer(report, write).markdown()])


def _verdict(claim: Claim) -> tuple[str, str, str]:
    return claim.text, claim.reference, claim.status


def _citation(claim: Claim) -> str:
    return _link(claim, NOWHERE if claim.status == "unsourced" else claim.reference)


def _link(claim: Claim, reference: str) -> str:
    return f"[{markdown_text(claim.text)}](ev:{reference})"


class _Writer:
    def __init__(self, report: Report, claim: Callable[[Claim], str]) -> None:
        self.report, self.claim = report, claim
        self.reader = blocks.BlockReader(report.claims)

    def markdown(self) -> str:
        body = markup.parse(self.report.html)
        footnotes = markup.take_footnotes(body)
        notes = (f"[^{link[1:]}]: {self._inline(self.reader.inline(note))}" for link, note in footnotes.items())
        return "\n\n".join(filter(None, [*map(self._block, self.reader.blocks(body)), *notes]))

    def _block(self, block: blocks.Block) -> str:
        match block:
            case blocks.Heading():
                return f"{'#' * block.level} {self._inline(block.spans)}"
            case blocks.Paragraph():
                marker = block.marker.replace("•", "-").ljust(3) + " " if block.marker else "    " * bool(block.depth)
                return f"{'> ' * block.quoted}{'    ' * (block.depth - 1)}{marker}{self._inline(block.spans)}"
            case blocks.Table():
                return "\n\n".join(self._table(block))
            case blocks.Picture():
                evidence_id = block.name.partition("-")[0]
                number = [figure.name for figure in figures_of(self.report, evidence_id)].index(block.name) + 1
                return f"![{markdown_text(block.caption)}](figure:{evidence_id}.{number})"
            case blocks.Formula():
                return f"\\[{block.span.tex}\\]"
            case blocks.Code():
                fence = "```" + max(re.findall("`+", block.text), key=len, default="")
                return f"{fence}\n{block.text}\n{fence}"

    def _table(self, table: blocks.Table) -> Iterator[str]:
        if table.caption:
            yield self._inline([replace(span, bold=True) for span in table.caption])
        header, *rows = (f"| {' | '.join(map(self._inline, row))} |" for row in table.rows)
        yield "\n".join([header, f"|{'|'.join(RULES[align] for align in table.aligns)}|", *rows])
        if table.note:
            yield self._inline([replace(span, italic=True) for span in table.note])

    def _inline(self, spans: blocks.Spans) -> str:
        parts = []
        for marks, alike in itertools.groupby(spans, lambda s: "~~" * s.struck + "**" * s.bold + "*" * s.italic):
            text = "".join(map(self._span, alike))
            parts.append(text.replace(text.strip(), marks + text.strip() + marks[::-1], 1) if text.strip() else text)
        return "".join(parts)

    def _span(self, span: blocks.Span) -> str:
        if span.claim:
            return self.claim(span.claim)
        if span.note:
            return f"[^{span.note[1:]}]"
        if span.mathml:
            return f"\\({span.tex}\\)"
        if span.code:
            return f"`` {span.text} ``" if "`" in span.text else f"`{span.text}`"
        text = markdown_text(f"x{span.text}x")[1:-1]  # The padding keeps the spaces at its ends.
        return f"[{text}](<{span.url}>)" if span.url else text
