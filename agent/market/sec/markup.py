"""A filed document as a list of paragraphs, headings and tables."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from lxml import etree, html

from agent.market.sec.tables import Cell, table_rows

BLOCK_TAGS = {"p", "div", "li", "tr", "hr", "center", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "dt", "dd"}
EMPHATIC_TAGS = {"b", "strong", "h1", "h2", "h3", "h4", "h5", "h6"}
EMPHATIC = re.compile(r"font-weight:\s*(bold|[6-9]00)|font:\s*bold|font-style:\s*italic", re.I)
RUNNING_HEAD_PAGES = 12
HIDDEN = re.compile(r"display:\s*none", re.I)
PAGE_FURNITURE = re.compile(
    r"table of contents|(page |[A-Z]-|- ?)?\d{1,3}( ?-)?|.{0,60}\| .{0,20}Form 10-. \| \d+", re.I
)


@dataclass(frozen=True)
class Block:
    text: str
    kind: Literal["text", "heading", "table"] = "text"


def read_blocks(document: bytes) -> list[Block]:
    if not re.search(rb"<(html|body|div|p|font)[\s>]", document[:200_000], re.I):
        # Filings before 2001 are plain text, whose tables are laid out with spaces.
        return _plain_blocks(document.decode(errors="replace"))
    text = re.sub(r"<\?xml.*?\?>", "", document.decode(errors="replace"), count=1)
    reader = _Reader()
    reader.read(html.document_fromstring(text, html.HTMLParser(huge_tree=True, remove_comments=True, remove_pis=True)))
    return _without_running_heads(reader.blocks)


def _without_running_heads(blocks: list[Block]) -> list[Block]:
    """A heading that tops many pages is kept the first time. One in brackets may give a table's units, and stays."""
    times = Counter(block for block in blocks if block.kind == "heading" and not block.text.startswith("("))
    seen: set[Block] = set()
    kept = []
    for block in blocks:
        continued = block.kind == "heading" and block.text.lower().endswith("(continued)")
        if not continued and not (times[block] >= RUNNING_HEAD_PAGES and block in seen):
            kept.append(block)
        seen.add(block)
    return kept


def _plain_blocks(text: str) -> list[Block]:
    paragraphs = re.split(r"\n\s*\n", re.sub(r"</?(PAGE|TABLE|CAPTION|S|C|FN)>", "", text))
    return [Block(paragraph.strip()) for paragraph in paragraphs if paragraph.strip()]


class _Reader:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._pieces: list[str] = []
        self._plain = False

    def read(self, root: html.HtmlElement) -> None:
        emphatic = [False]
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            tag = element.tag
            if tag in BLOCK_TAGS or tag == "table":
                self._finish()
            if event == "end":
                emphatic.pop()
                self._add(" " if tag in ("br", "td") else "", False)
                self._add(element.tail, emphatic[-1])
                continue
            style = element.get("style", "")
            emphatic.append(emphatic[-1] or tag in EMPHATIC_TAGS or bool(EMPHATIC.search(style)))
            if tag in ("script", "style"):
                continue
            if tag in ("head", "ix:header") or HIDDEN.search(style) or (tag == "table" and self._table(element)):
                walk.skip_subtree()
            elif tag == "pre":
                self.blocks += _plain_blocks(element.text_content())
                walk.skip_subtree()
            else:
                self._add(f" ({element.text})" if tag == "sup" and _is_number(element) else element.text, emphatic[-1])
        self._finish()

    def _add(self, text: str | None, emphatic: bool) -> None:
        if text:
            self._pieces.append(text)
            self._plain |= not emphatic and any(map(str.isalpha, text))

    def _finish(self) -> None:
        text = _tidy("".join(self._pieces))
        if text and not PAGE_FURNITURE.fullmatch(text):
            last = self.blocks[-1] if self.blocks else Block("", "table")
            if last.kind == "text" and len(last.text) > 80 and last.text[-1] not in ".:;" and text[0].islower():
                # A paragraph that runs over a page break is two in the markup.
                self.blocks[-1] = Block(f"{last.text} {text}")
            else:
                self.blocks.append(Block(text, "text" if self._plain or len(text) > 500 else "heading"))
        self._pieces, self._plain = [], False

    def _table(self, table: html.HtmlElement) -> bool:
        """Whether this is a table of data. Filers also use tables to lay out a heading, a bullet or a whole page."""
        if table.find(".//table") is not None:
            return False
        rows = table_rows([[_cell(cell) for cell in row if cell.tag in ("td", "th")] for row in table.iter("tr")])
        if len(rows) < 2 or len(rows[0]) < 2:
            return False
        lines = ["| " + " | ".join(row) + " |" for row in rows]
        self.blocks.append(Block("\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]]), "table"))
        return True


def _cell(cell: html.HtmlElement) -> Cell:
    pieces = []
    for event, element in etree.iterwalk(cell, events=("start", "end")):
        if element.tag in BLOCK_TAGS or element.tag == "br":
            pieces.append(" ")
        if event == "start":
            pieces.append(f" ({element.text})" if element.tag == "sup" and _is_number(element) else element.text or "")
        elif element is not cell:
            pieces.append(element.tail or "")
    return Cell(_tidy("".join(pieces)).replace("|", "/"), _span(cell, "colspan"), _span(cell, "rowspan"))


def _is_number(element: html.HtmlElement) -> bool:
    """A raised footnote mark would otherwise become the last digit of the figure before it."""
    return (element.text or "").strip().isdigit()


def _span(cell: html.HtmlElement, attribute: str) -> int:
    value = cell.get(attribute, "").strip()
    return min(max(int(value), 1), 200) if value.isdecimal() else 1


def _tidy(text: str) -> str:
    return " ".join(text.replace("\u200b", "").split())
