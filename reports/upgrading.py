"""Snapshots and outlines of version 1 held HTML. This reads it into blocks, and is the only place that parses any."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from lxml import html
from lxml.html import HtmlElement

from reports import blocks
from reports.blocks import Block, Level, Picture, Span, Spans

_STYLES = {"strong": "bold", "em": "italic", "s": "struck", "code": "code", "sup": "raised"}


def blocks_from_html(fragment: str) -> list[Block]:
    page = html.document_fromstring(f"<html><body><div>{fragment}</div></body></html>", html.HTMLParser(huge_tree=True))
    return blocks.paragraphs(_content(page.body))


def spans_from_html(fragment: str) -> Spans:
    return blocks.as_line(blocks_from_html(fragment))


def _text_of(node: HtmlElement | None) -> Spans:
    """A figure in a heading or a cell is left out here, and follows its block."""
    parts = () if node is None else _content(node)
    return blocks.as_line(part for part in parts if not isinstance(part, Picture))


def _content(parent: HtmlElement, style: Span | None = None) -> Iterator[Span | Block]:
    style = style or Span("")
    yield replace(style, text=(parent.text or "").replace("\n", " "))
    for child in parent:
        yield from _node(child, style)
        yield replace(style, text=(child.tail or "").replace("\n", " "))


def _node(node: HtmlElement, style: Span) -> Iterator[Span | Block]:
    match node.tag:
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
            yield blocks.Heading(_text_of(node), int(node.tag[1]))
            yield from map(_picture, node.iter("figure"))
        case "p":
            if "table-note" not in node.classes:
                yield from blocks.paragraphs(_content(node))
        case "blockquote":
            yield from blocks.inside(Level("quote"), blocks.paragraphs(_content(node)))
        case "ul" | "ol":
            for number, item in enumerate(node.findall("li"), int(node.get("start", 1))):
                level = Level("footnote" if item.get("role") else "numbered", number)
                content = blocks.paragraphs(_content(item), tight=True)
                yield from blocks.inside(Level("bullet") if node.tag == "ul" else level, content)
        case "table":
            yield _table(node)
            yield from map(_picture, node.iter("figure"))
        case "figure":
            yield _picture(node)
        case "pre":
            yield blocks.Code(node.text_content(), node.xpath("string(code/@class)").removeprefix("language-"))
        case "hr":
            yield blocks.Rule()
        case "br":
            yield replace(style, text="\n")
        case "math":
            yield blocks.formula(node.get("data-tex", ""), node.get("display") == "block")
        case _:
            yield from _content(node, _styled(node, style))


def _styled(node: HtmlElement, style: Span) -> Span:
    if node.tag in _STYLES:
        return replace(style, **{_STYLES[node.tag]: True})  # type: ignore[arg-type]
    if node.get("data-claim"):
        return replace(style, claim=blocks.claim_by_id(int(node.get("data-claim"))))
    if node.get("role") == "doc-noteref":
        return replace(style, note=node.text_content())
    return replace(style, url=node.get("href", style.url))


def _picture(figure: HtmlElement) -> Picture:
    name = figure.xpath("string(img/@src)").removeprefix("figures/")
    return Picture(name, _text_of(figure.find("figcaption")), figure.xpath("string(img/@alt)"))


def _table(table: HtmlElement) -> blocks.Table:
    rows = table.xpath("./*/tr")
    notes = table.xpath("following-sibling::*[1][@class='table-note']")
    return blocks.Table(
        [[_text_of(cell) for cell in row] for row in rows],
        [cell.get("align", "") for cell in rows[0]],
        _text_of(table.find("caption")),
        _text_of(notes[0] if notes else None),
    )
