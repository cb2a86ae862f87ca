"""A filed document, parsed once however many questions are asked of it."""

from __future__ import annotations

import hashlib
import re
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from cachetools import LRUCache, cached
from lxml import etree, html

from agent.evidence.result import Place, ToolError

T = TypeVar("T")

MAX_BYTES = 50 * 2**20
# Counted in bytes of HTML. A parsed document takes about twelve times that.
KEPT_BYTES = 24 * 2**20


class ParsedDocument:
    """`root` is shared between threads, so nothing may change it. Tag and attribute names are in lower case."""

    def __init__(self, body: bytes) -> None:
        self.size = len(body)
        self.root = parse_html(body)
        self._readings: dict[tuple[Any, ...], Any] = {}
        self._lock = threading.RLock()

    def read(self, reader: Callable[..., T], *arguments: Any) -> T:
        """`reader(document, *arguments)`, which runs once and is then remembered for as long as the document is."""
        with self._lock:
            if (reader, *arguments) not in self._readings:
                self._readings[reader, *arguments] = reader(self, *arguments)
            return self._readings[reader, *arguments]


def parsed(body: bytes, name: str = "The document") -> ParsedDocument:
    if len(body) > MAX_BYTES:
        raise ToolError(
            f"{name} is {len(body) / 2**20:.0f} MB, past the limit of {MAX_BYTES // 2**20} MB for one document. "
            "The statement tools and get_xbrl_concept give its main figures without reading it."
        )
    return _parsed(body)


@cached(
    LRUCache(KEPT_BYTES, getsizeof=lambda document: min(max(document.size, 2**16), KEPT_BYTES)),
    key=lambda body: hashlib.sha256(body).digest(),
    condition=threading.Condition(),
)
def _parsed(body: bytes) -> ParsedDocument:
    return ParsedDocument(body)


def parse_html(body: bytes) -> html.HtmlElement:
    """A tree of the caller's own, numbered as every `Place` is. Plain text, as filed before 2001, is a `<pre>`."""
    text = _decoded(body)
    if not re.search(r"<(html|body|div|p|font|tr)[\s>]", text[:200_000], re.I):
        root = html.Element("html")
        plain = re.sub(r"</?(PAGE|TABLE|CAPTION|S|C|FN)>|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", text)
        etree.SubElement(etree.SubElement(root, "body"), "pre").text = plain
        return root
    parser = html.HTMLParser(huge_tree=True, remove_comments=True, remove_pis=True)
    try:
        return html.document_fromstring(re.sub(r"<\?xml.*?\?>", "", text, count=1), parser)
    except etree.ParserError:
        return html.Element("html")


def _decoded(body: bytes) -> str:
    """EDGAR's documents are ASCII. One that a browser or Word saved is UTF-8, UTF-16 or Windows-1252."""
    if body.startswith((b"\xff\xfe", b"\xfe\xff")):
        return body.decode("utf-16", errors="replace")
    try:
        return body.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        cut_in_a_character = error.end == len(body)
        return body.decode("utf-8-sig" if cut_in_a_character else "cp1252", errors="replace")


def cells_of(row: html.HtmlElement) -> list[html.HtmlElement]:
    return [cell for cell in row if cell.tag in ("td", "th")]


def element_at(root: html.HtmlElement, place: Place) -> html.HtmlElement | None:
    """The cell that a place names or, for a figure in prose, its tag."""
    if place.table is None or place.row is None or place.cell is None:
        return root.get_element_by_id(place.element, None) if place.element else None
    try:
        return cells_of(list(list(root.iter("table"))[place.table].iter("tr"))[place.row])[place.cell]
    except IndexError:
        return None
