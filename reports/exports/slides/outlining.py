"""Outlines: from the report's own sections, or from a model's reply, whose numbers are checked again."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable
from pathlib import Path

from lxml.html import HtmlElement

from reports.document import Claim, Dataset, Report
from reports.exports import blocks, markup, provenance
from reports.exports.outline import Outline, Slide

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
    body = markup.parse(report.html)
    markup.take_title(body)
    footnotes = markup.take_footnotes(body)
    for span in body.xpath(".//*[self::p or self::li]/span[@data-claim]"):
        span.tag = "strong"
    # One short, plain line above the first section would make a nearly empty slide.
    short = f"string-length() < {MAX_LEAD} and not(.//*[@data-claim or @role or self::math])"
    lead = body.xpath(f"./*[1][self::p and {short} and following-sibling::*[1][self::h2]]")
    for paragraph in lead:
        paragraph.drop_tree()
    outline = _outline(_slides(body, markup.HEADINGS[:3]), report.claims, report.datasets, footnotes)
    return outline.model_copy(update={"lead": "".join(map(markup.inner, lead))})


def outline_request(report: Report) -> tuple[str, str]:
    """The system prompt and the user's message for the model that writes an outline."""
    system = Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")
    counts = {"table": 0, "figure": 0}
    lines = [f"Notice: {notice}" for notice in report.notices]
    for block in blocks.BlockReader(report.claims).blocks(markup.parse(report.html)):
        if isinstance(block, blocks.Table | blocks.Picture):
            kind = "table" if isinstance(block, blocks.Table) else "figure"
            counts[kind] += 1
            lines.append(f"[[{kind} {counts[kind]}]] {_described(block)}")
        elif isinstance(block, blocks.Heading):
            lines.append(f"{'#' * block.level} {_cited(block.spans)}")
        elif isinstance(block, blocks.Paragraph):
            lines.append(f"{'  ' * (block.depth - 1)}{block.marker.replace('•', '-')} {_cited(block.spans)}")
        elif isinstance(block, blocks.Formula):
            lines.append(f"\\[{block.span.tex}\\]")
    text = re.sub(r"<(/?report)", r"< \1", "\n\n".join(lines), flags=re.IGNORECASE)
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
    body = markup.parse(checked.html)
    footnotes = markup.take_footnotes(body)

    # The reply's claims are numbered from 1, like those in the report's tables, so they move past them.
    offset = max((claim.id for claim in report.claims), default=0)
    for span in (span for part in (body, *footnotes.values()) for span in part.xpath(".//*[@data-claim]")):
        span.set("data-claim", str(int(span.get("data-claim")) + offset))
    claims = [*report.claims, *(claim.model_copy(update={"id": claim.id + offset}) for claim in checked.claims)]
    _place_exhibits(body, report)

    slides = _slides(body, markup.HEADINGS[:2])
    if not any(slide.html for slide in slides):
        raise ValueError("The reply has headings and nothing under them.")
    if len(slides) > MAX_SLIDES:
        raise ValueError(f"The reply has {len(slides)} slides, and the limit is {MAX_SLIDES}.")
    return _outline(slides, claims, [*report.datasets, *checked.datasets], footnotes)


def _place_exhibits(body: HtmlElement, report: Report) -> None:
    source = markup.parse(report.html)
    for paragraph in list(body.iter("p")):
        if label := re.fullmatch(f"{EXHIBIT}(table|figure)(x*)", paragraph.text_content().strip()):
            found = source.xpath(f"(.//{label[1]})[{len(label[2])}]")
            exhibit = copy.deepcopy(found[0]) if found else markup.element("div")
            for mention in exhibit.xpath(".//*[@role='doc-noteref']"):
                mention.drop_tree()
            markup.replace(paragraph, exhibit)
            if found and (note := markup.table_note(found[0])) is not None:
                exhibit.addnext(copy.deepcopy(note))


def _slides(body: HtmlElement, starters: tuple[str, ...]) -> list[Slide]:
    """Each heading starts a slide. One that is directly followed by its first subheading shares that slide."""
    slides, level = [Slide(title="Overview", html="")], 0
    for child in body:
        if child.tag in starters:
            title, above = markup.inner(child), slides[-1]
            if not above.html and level < int(child.tag[1]):
                slides.pop()
                title = f"{above.title}: {title}" if level else title
            slides.append(Slide(title=title, html=""))
            level = int(child.tag[1])
        elif child.text_content().strip() or child.find(".//img") is not None:
            slides[-1].html += markup.outer(child)
    return slides if level or slides[0].html else []


def _outline(
    slides: list[Slide], claims: list[Claim], datasets: list[Dataset], footnotes: dict[str, HtmlElement]
) -> Outline:
    notes = {link: markup.inner(note) for link, note in footnotes.items()}
    everything = "".join([*(slide.title + slide.html for slide in slides), *notes.values()])
    used = set(markup.parse(everything).xpath(".//@data-claim"))
    described = {each.id: each.model_copy(update={"rows": [], "values": {}, "arguments": {}}) for each in datasets}
    return Outline(
        slides=slides,
        claims=[claim for claim in claims if str(claim.id) in used],
        datasets=list(described.values()),
        footnotes=notes,
    )


def _described(exhibit: blocks.Table | blocks.Picture) -> str:
    if isinstance(exhibit, blocks.Picture):
        return exhibit.caption
    rows = [" | ".join(map(_cited, row)) for row in exhibit.rows[: MAX_ROWS_SHOWN + 1]]
    if (more := len(exhibit.rows) - len(rows)) > 0:
        rows.append(f"({more} more rows)")
    return "\n".join([_cited(exhibit.caption), *rows])


def _cited(spans: blocks.Spans) -> str:
    """Text with its citations put back, which the report's own Markdown no longer has."""
    parts = []
    for span in spans:
        if span.claim and span.claim.status in ("mismatch", "unsourced"):
            parts.append(span.text + provenance.written_mark(span.claim))
        elif span.claim and (reference := span.claim.reference.removeprefix("ev:")):
            parts.append(f"[{span.text}](ev:{reference})")
        elif not span.note:
            parts.append(f"\\({span.tex}\\)" if span.mathml else span.text)
    return "".join(parts)
