"""A shared report's words as Markdown, since a share does not hold what its author's model wrote."""

from __future__ import annotations

from collections.abc import Callable

from agent.runs.stored_reports import figure_source
from reports import blocks
from reports.document import Claim, Report
from reports.exports import provenance
from reports.markdown.tables import markdown_text


def with_citations(report: Report) -> str:
    return _markdown(report, _citation, _placement)


def for_the_model(report: Report) -> str:
    def write(claim: Claim) -> str:
        doubtful = claim.status in ("mismatch", "unsourced")
        return claim.text + provenance.written_mark(claim) if doubtful else _citation(claim)

    return "\n\n".join([*(f"Notice: {notice}" for notice in report.notices), _markdown(report, write, _placement)])


def for_reading(report: Report) -> str:
    return _markdown(report, lambda claim: markdown_text(claim.text), "figures/{}".format)


def _citation(claim: Claim) -> str:
    return f"[{markdown_text(claim.text)}](ev:{claim.reference})" if claim.reference else markdown_text(claim.text)


def _placement(name: str) -> str:
    return "figure:{}.{}".format(*figure_source(name))


def _markdown(report: Report, claim: Callable[[Claim], str], figure: Callable[[str], str]) -> str:
    def words(span: blocks.Span) -> str:
        if span.mathml:
            return f"\\({span.tex}\\)"
        return claim(span.claim) if span.claim else markdown_text(f"x{span.text}x")[1:-1]  # Padding keeps its spaces.

    def line(spans: blocks.Spans) -> str:
        return "".join(words(span) for span in spans if not span.note)

    def written(block: blocks.Block) -> str:
        match block:
            case blocks.Heading():
                return f"{'#' * block.level} {line(block.spans)}"
            case blocks.Table():
                header, *rows = (f"| {' | '.join(map(line, row))} |" for row in block.rows)
                grid = "\n".join([header, "|--" * len(block.aligns) + "|", *rows])
                return "\n\n".join(filter(None, [line(block.caption), grid, line(block.note)]))
            case blocks.Picture():
                return f"![{markdown_text(blocks.plain(block.caption))}]({figure(block.name)})"
            case blocks.Code():
                return "    " + block.text.replace("\n", "\n    ")
            case blocks.Paragraph(marker=marker) if marker:
                return f"{marker.replace('•', '-')} {line(block.spans)}"
        return line(blocks.spans_of(block))

    return "\n\n".join(filter(None, map(written, report.body)))
