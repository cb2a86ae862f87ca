"""A report's HTML as a flat list of blocks, for the formats that do their own layout: slides and workbooks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from lxml.html import HtmlElement

from reports.document import Claim
from reports.exports import markup
from reports.exports.linear_math import linear

EMPHASIS = {"strong": "bold", "b": "bold", "em": "italic", "i": "italic", "code": "code", "s": "struck"}
BLOCK_TAGS = {"p", "ul", "ol", "table", "pre", "blockquote", "figure", "hr", "section", "div", *markup.HEADINGS}


@dataclass(frozen=True)
class Span:
    """A stretch of text in one style. For a formula, `text` is how it reads on one line."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    struck: bool = False
    raised: bool = False
    url: str | None = None
    claim: Claim | None = None
    mathml: str | None = None
    tex: str = ""
    displayed: bool = False
    note: str | None = None


Spans = list[Span]


@dataclass
class Heading:
    spans: Spans
    level: int


@dataclass
class Paragraph:
    """A list item has a `depth` from 1 up, and its first paragraph has a `marker`."""

    spans: Spans
    depth: int = 0
    marker: str = ""
    quoted: bool = False


@dataclass
class Table:
    """The first row is the header, and all rows are of one length."""

    rows: list[list[Spans]]
    aligns: list[str]
    caption: Spans = field(default_factory=list)
    note: Spans = field(default_factory=list)

    @property
    def texts(self) -> list[list[str]]:
        return [[plain(cell) for cell in row] for row in self.rows]


@dataclass
class Picture:
    name: str
    caption: str


@dataclass
class Code:
    text: str


@dataclass
class Formula:
    span: Span


Block = Heading | Paragraph | Table | Picture | Code | Formula


def plain(spans: Iterable[Span]) -> str:
    return "".join(span.text for span in spans)


def spans_of(block: Block) -> Spans:
    if isinstance(block, Table):
        return [*block.caption, *(span for row in block.rows for cell in row for span in cell)]
    if isinstance(block, Formula):
        return [block.span]
    return block.spans if isinstance(block, Heading | Paragraph) else []


def stripped(spans: Spans) -> Spans:
    spans = [span for span in spans if span.text]
    while spans and not spans[0].text.strip():
        spans = spans[1:]
    while spans and not spans[-1].text.strip():
        spans = spans[:-1]
    if spans:
        spans[0] = replace(spans[0], text=spans[0].text.lstrip())
        spans[-1] = replace(spans[-1], text=spans[-1].text.rstrip())
    return spans


class BlockReader:
    def __init__(self, claims: Iterable[Claim]) -> None:
        self.claims = {str(claim.id): claim for claim in claims}

    def blocks(self, parent: HtmlElement, depth: int = 0, marker: str = "", quoted: bool = False) -> Iterator[Block]:
        run = self._text(parent.text, Span(""))
        for child in [*parent, None]:
            if child is not None and child.tag not in BLOCK_TAGS and not _is_displayed(child):
                run += self._spans(child, Span("")) + self._text(child.tail, Span(""))
                continue
            if spans := stripped(run):
                yield Paragraph(spans, depth, marker, quoted)
                marker = ""
            if child is not None:
                yield from self._block(child, depth, marker, quoted)
                marker, run = "", self._text(child.tail, Span(""))

    def inline(self, parent: HtmlElement) -> Spans:
        return stripped(self._spans(parent, Span("")))

    def _block(self, node: HtmlElement, depth: int, marker: str, quoted: bool) -> Iterator[Block]:
        if node.tag in markup.HEADINGS:
            yield Heading(self.inline(node), int(node.tag[1]))
        elif node.tag in ("ul", "ol"):
            for number, item in enumerate(node.findall("li"), int(node.get("start", 1))):
                yield from self.blocks(item, depth + 1, "•" if node.tag == "ul" else f"{number}.", quoted)
        elif node.tag == "table":
            yield self._table(node)
        elif node.tag == "pre":
            yield Code(node.text_content().expandtabs(4).rstrip())
        elif node.tag == "figure":
            caption = node.find("figcaption")
            for image in node.iter("img"):
                yield Picture(markup.figure_name(image), "" if caption is None else caption.text_content())
        elif node.tag == "math":
            yield Formula(self._spans(node, Span(""))[0])
        elif "table-note" not in node.classes:
            yield from self.blocks(node, depth, marker, quoted or node.tag == "blockquote")

    def _table(self, table: HtmlElement) -> Table:
        rows = [[self.inline(cell) for cell in row] for row in table.iter("tr")]
        width = max(map(len, rows))
        aligns = [cell.get("align", "left") for cell in next(table.iter("tr"))]
        caption, note = table.find("caption"), markup.table_note(table)
        return Table(
            [row + [[]] * (width - len(row)) for row in rows],
            aligns + ["left"] * (width - len(aligns)),
            [] if caption is None else self.inline(caption),
            [] if note is None else self.inline(note),
        )

    def _spans(self, node: HtmlElement, style: Span) -> Spans:
        if node.tag == "math":
            tex = node.get("data-tex", "")
            text = "".join(piece.text for piece in linear(node, scripts=False)).strip() or tex
            return [Span(text, mathml=markup.outer(node), tex=tex, displayed=_is_displayed(node))]
        if node.tag in ("br", "img"):
            return [replace(style, text=node.get("alt", "\n"))]
        if node.tag in EMPHASIS:
            style = replace(style, **{EMPHASIS[node.tag]: True})  # type: ignore[arg-type]
        elif node.tag == "sup":
            style = replace(style, raised=True)
        elif node.get("role") == "doc-noteref":
            style = replace(style, note=node.get("href"))
        elif node.tag == "a":
            style = replace(style, url=node.get("href"))
        if node.get("data-claim"):
            style = replace(style, claim=self.claims.get(node.get("data-claim")))
        spans = self._text(node.text, style)
        for child in node:
            spans += self._spans(child, style) + self._text(child.tail, style)
        return spans

    def _text(self, text: str | None, style: Span) -> Spans:
        return [replace(style, text=re.sub(r"[ \t\r\n]+", " ", text))] if text else []


def _is_displayed(node: HtmlElement) -> bool:
    return node.tag == "math" and node.get("display") == "block"
