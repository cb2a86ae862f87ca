"""Outlines: from the report's own sections, or from a model's reply, whose numbers are checked again."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from reports import blocks
from reports.blocks import Block, Heading, Paragraph, Span, Spans, plain
from reports.document import Claim, Dataset, Report
from reports.exports.outline import Outline, Slide
from reports.exports.plain_markdown import PlainMarkdown, citation_or_doubt

MAX_SLIDES = 60
MAX_ROWS_SHOWN = 15
MAX_LEAD = 200
LABEL = re.compile(r"`?\[\[ *(table|figure) +(\d{1,4}) *\]\]`?", re.IGNORECASE)
LABEL_LINE = re.compile(rf"^[ \t]*(?:[-*+] +)?{LABEL.pattern}.*$", re.IGNORECASE | re.MULTILINE)
FENCED = re.compile(r"^```(?:markdown|md)? *\n(#.*)\n```", re.DOTALL | re.MULTILINE)
# Stands for an exhibit while the reply is read. It has no digit, which could be taken for a claim.
EXHIBIT = "VQuantExhibit"


def outline_from_report(report: Report) -> Outline:
    """A slide for each section, with nothing left out."""
    footnotes, body = blocks.take_footnotes(blocks.take_title(report.body)[1])
    lead: Spans = []
    match body:
        # One short, plain line above the first section would make a nearly empty slide.
        case [Paragraph(spans, within=()), Heading(level=2, within=()), *_] if _is_short_and_plain(spans):
            lead, body = spans, body[1:]
    body = [blocks.edited(block, _bold_numbers) if isinstance(block, Paragraph) else block for block in body]
    return _outline(_slides(body, deepest=3), report.claims, report.datasets, footnotes, lead)


def _is_short_and_plain(spans: Spans) -> bool:
    return len(plain(spans)) < MAX_LEAD and not any(span.claim or span.note or span.tex for span in spans)


def _bold_numbers(spans: Spans) -> Spans:
    return [replace(span, bold=True) if span.claim and not span.italic else span for span in spans]


class _Material(PlainMarkdown):
    """The report as the model reads it: no code, and each table and figure under the label that places it."""

    def __init__(self) -> None:
        super().__init__(citation_or_doubt)
        self._counts: Counter[str] = Counter()

    def block(self, block: Block) -> str:
        if isinstance(block, blocks.Picture):
            return f"{self._label('figure')} {self.line(block.caption)}"
        if isinstance(block, blocks.Table):
            rows = block.rows[: MAX_ROWS_SHOWN + 1]
            more = f"\n({len(block.rows) - len(rows)} more rows)" if rows != block.rows else ""
            return f"{self._label('table')} {super().block(replace(block, rows=rows))}{more}"
        return "" if isinstance(block, blocks.Code) else super().block(block)

    def _label(self, kind: str) -> str:
        self._counts[kind] += 1
        return f"[[{kind} {self._counts[kind]}]]"


def outline_request(report: Report) -> tuple[str, str]:
    """The system prompt and the user's message for the model that writes an outline."""
    system = Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")
    text = re.sub(r"<(/?report)", r"< \1", _Material().with_notices(report), flags=re.IGNORECASE)
    return system, f"<report>\n{text}\n</report>"


def parse_outline(reply_text: str, report: Report, read: Callable[[str], Report]) -> Outline:
    """`read` checks Markdown with citations against the evidence. Raises ValueError for a reply that is no outline."""
    text = reply_text.replace("\r\n", "\n").replace(EXHIBIT, "")
    if (fenced := FENCED.search(text)) and not re.search(r"^##? ", text[: fenced.start()], re.MULTILINE):
        text = fenced[1]
    first = re.search(r"^## +\S", text, re.MULTILINE)
    if not first:
        raise ValueError("The reply has no slide: none of its lines begins with '## '.")
    text = LABEL_LINE.sub(lambda label: f"\n{EXHIBIT}{label[1].lower()}{'x' * int(label[2])}\n", text[first.start() :])
    checked = read(LABEL.sub(r"\1 \2", text))
    footnotes, body = blocks.take_footnotes(checked.body)

    # The reply's claims are numbered from 1, like those in the report's tables, so they move past them.
    offset = max((claim.id for claim in report.claims), default=0)
    for claim in checked.claims:
        claim.id += offset

    slides = _slides([placed for block in body for placed in _with_exhibit(block, report)], deepest=2)
    if not any(slide.body for slide in slides):
        raise ValueError("The reply has headings and nothing under them.")
    if len(slides) > MAX_SLIDES:
        raise ValueError(f"The reply has {len(slides)} slides, and the limit is {MAX_SLIDES}.")
    return _outline(slides, report.claims + checked.claims, report.datasets + checked.datasets, footnotes, [])


def _with_exhibit(block: Block, report: Report) -> list[Block]:
    """The block or, if it is a label, the table or figure that it names, without the report's footnotes."""
    label = isinstance(block, Paragraph) and re.fullmatch(f"{EXHIBIT}(table|figure)(x*)", plain(block.spans))
    if not label:
        return [block]
    kind, number = blocks.Table if label[1] == "table" else blocks.Picture, len(label[2])
    named = [each for each in report.body if isinstance(each, kind)][number - 1 : number]
    return [blocks.edited(each, lambda spans: [span for span in spans if not span.note]) for each in named]


def _slides(body: list[Block], deepest: int) -> list[Slide]:
    """Each heading starts a slide. One that is directly followed by its first subheading shares that slide."""
    slides, level = [Slide(title=[Span("Overview")])], 0
    for block in body:
        if isinstance(block, Heading) and block.level <= deepest and not block.within:
            title, above = block.spans, slides[-1]
            if not above.body and level < block.level:
                slides.pop()
                title = blocks.tidy([*above.title, Span(": "), *title]) if level else title
            slides.append(Slide(title=title))
            level = block.level
        elif not isinstance(block, blocks.Rule):
            slides[-1].body.append(block)
    return slides if level or slides[0].body else []


def _outline(
    slides: list[Slide], claims: list[Claim], datasets: list[Dataset], footnotes: dict[str, Spans], lead: Spans
) -> Outline:
    described = {each.id: each.model_copy(update={"rows": [], "values": {}, "arguments": {}}) for each in datasets}
    outline = Outline(lead=lead, slides=slides, datasets=list(described.values()), footnotes=footnotes)
    used = {span.claim.id for span in outline.spans if span.claim}
    outline.claims = [claim for claim in claims if claim.id in used]
    return outline
