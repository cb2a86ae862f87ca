"""Small operations on a report's HTML tree."""

from __future__ import annotations

from html import escape

from lxml import html
from lxml.html import HtmlElement

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def parse(fragment: str) -> HtmlElement:
    parser = html.HTMLParser(huge_tree=True)
    return html.document_fromstring(f"<html><body><div>{fragment}</div></body></html>", parser=parser).body[0]


def outer(element: HtmlElement) -> str:
    return html.tostring(element, encoding="unicode", with_tail=False)


def inner(element: HtmlElement) -> str:
    return escape(element.text or "") + "".join(html.tostring(child, encoding="unicode") for child in element)


def element(tag: str, text: str = "", attributes: dict[str, str] | None = None) -> HtmlElement:
    made = html.Element(tag, attributes or {})
    made.text = text
    return made


def replace(old: HtmlElement, new: HtmlElement) -> None:
    new.tail = old.tail
    old.getparent().replace(old, new)


def insert_after(anchor: HtmlElement, new: HtmlElement) -> None:
    """Directly after: lxml's own `addnext` would leave the text that follows in between."""
    new.tail, anchor.tail = anchor.tail, None
    anchor.addnext(new)


def take_title(body: HtmlElement) -> HtmlElement | None:
    """Every format sets the title itself, so it leaves the body."""
    title = body.find("h1")
    if title is not None:
        title.drop_tree()
    return title


def take_footnotes(body: HtmlElement) -> dict[str, HtmlElement]:
    """Remove the footnotes from the body, and return each under the link that leads to it."""
    footnotes = {f"#{note.get('id')}": note for note in body.xpath(".//*[@role='doc-endnote']")}
    for part in body.xpath(".//*[@role='doc-backlink']") + body.xpath(".//*[@role='doc-endnotes']"):
        part.drop_tree()
    return footnotes


def figure_name(image: HtmlElement) -> str:
    return image.get("src", "").removeprefix("figures/")


def table_note(table: HtmlElement) -> HtmlElement | None:
    following = table.getnext()
    return following if following is not None and "table-note" in following.classes else None
