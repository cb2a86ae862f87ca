"""A filing as it was printed, with one place marked, and with nothing left in it that could run or make a request."""

from __future__ import annotations

import copy

import nh3
from lxml import etree, html

from agent.market.sec.locating import standing_alone

MARK = "cited"
# fmt: off
TAGS = {
    "a", "b", "big", "blockquote", "br", "caption", "center", "col", "colgroup", "dd", "div", "dl", "dt", "em", "font",
    "h1", "h2", "h3", "h4", "h5", "h6", "hr", "i", "li", "mark", "ol", "p", "pre", "s", "small", "span", "strong",
    "sub", "sup", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "u", "ul",
}
ATTRIBUTES = {
    "id", "style", "align", "valign", "colspan", "rowspan", "width", "bgcolor", "nowrap", "cellpadding", "cellspacing",
    "size", "face",
}
STYLES = {
    "background-color", "border-collapse", "color", "display", "font", "font-family", "font-size", "font-style",
    "font-weight", "height", "line-height", "min-height", "text-align", "text-decoration", "text-indent",
    "vertical-align", "white-space", "width",
    *(box + side for box in ("border", "margin", "padding") for side in ("", "-top", "-right", "-bottom", "-left")),
}
# fmt: on
_CLEANER = nh3.Cleaner(
    tags=TAGS,
    clean_content_tags={"script", "style", "title", "ix:header"},
    attributes={"*": ATTRIBUTES, "a": {"href", "name"}},
    # Links within the document keep its table of contents working. Any other would be a request.
    attribute_filter=lambda _, name, value: None if name == "href" and not value.startswith("#") else value,
    filter_style_properties=STYLES,
    link_rel=None,
)


def facsimile(root: html.HtmlElement, cited: html.HtmlElement | None, digits: str | None = None) -> str:
    """The body's HTML. `cited`, or its cell, or just these digits in its prose, gets the id MARK."""
    own = copy.deepcopy(root)
    # A filing must not be able to put our mark on another of its cells.
    for taken in own.xpath("//*[@id=$mark or @name=$mark]", mark=MARK):
        taken.attrib.pop("id", None), taken.attrib.pop("name", None)
    if cited is not None:
        twin = next(mine for theirs, mine in zip(root.iter(), own.iter(), strict=True) if theirs is cited)
        _to_mark(twin, digits).set("id", MARK)
    return _CLEANER.clean(html.tostring(own, encoding="unicode"))


def _to_mark(element: html.HtmlElement, digits: str | None) -> html.HtmlElement:
    if digits and (found := standing_alone(digits).search(element.text or "")):
        mark = etree.Element("mark")
        element.text, mark.text, mark.tail = found.string[: found.start()], digits, found.string[found.end() :]
        element.insert(0, mark)
        element = mark
    cell = next((outer for outer in (element, *element.iterancestors()) if outer.tag in ("td", "th")), None)
    # Tables also lay out whole paragraphs.
    if cell is not None and len(cell.text_content()) < 60:
        return cell
    if element.tag not in TAGS:
        element.tag = "mark"
    return element
