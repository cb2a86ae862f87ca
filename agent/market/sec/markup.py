"""A filed document as a list of paragraphs, headings and tables."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from lxml import etree, html

from agent.market.sec.documents import ParsedDocument, cells_of
from agent.market.sec.grid import Cell, Grid

BLOCK_TAGS = {"p", "div", "li", "tr", "hr", "center", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "dt", "dd"}
EMPHATIC_TAGS = {"b", "strong", "h1", "h2", "h3", "h4", "h5", "h6"}
EMPHATIC = re.compile(r"font-weight:\s*(bold|[6-9]00)|font:\s*bold|font-style:\s*italic", re.I)
RAISED = re.compile(r"vertical-align:\s*super|(?<![\w-])top:\s*-", re.I)
MARK = re.compile(r"(?:\(\w{1,2}\),? ?)+|\d{1,2}(?:, ?\d{1,2})*|[a-z]")
INDENT = re.compile(r"(?:(?:padding|margin)-left:|text-indent:|padding:(?:\s*[^\s;]+){3}\s)\s*(-?\d*\.?\d+)(\w*)", re.I)
POINTS_IN = {"em": 10, "in": 72, "px": 0.75}
RUNNING_HEAD_PAGES = 12
WIDEST_TABLE = 300
HIDDEN = re.compile(r"display:\s*none", re.I)
PAGE_FURNITURE = re.compile(
    r"table of contents|(page |[A-Z]-|- ?)?\d{1,3}( ?-)?|.{0,60}\| .{0,20}Form 10-. \| \d+", re.I
)


@dataclass(frozen=True)
class Block:
    text: str
    kind: Literal["text", "heading", "table"] = "text"
    grid: Grid | None = field(default=None, compare=False)


def read_blocks(document: ParsedDocument) -> list[Block]:
    reader = _Reader(document.root)
    reader.read()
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
    paragraphs = re.split(r"\n\s*\n", text)
    return [Block(paragraph.strip()) for paragraph in paragraphs if paragraph.strip()]


class _Reader:
    def __init__(self, root: html.HtmlElement) -> None:
        self._root = root
        self._table_numbers = {table: number for number, table in enumerate(root.iter("table"))}
        self.blocks: list[Block] = []
        self._pieces: list[str] = []
        self._plain = False

    def read(self) -> None:
        emphatic = [False]
        walk = etree.iterwalk(self._root, events=("start", "end"))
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
        cells = read_cells(table)
        if any(len(row) > WIDEST_TABLE for row in cells):
            return False
        grid = Grid(cells, self._table_numbers[table])
        rows = grid.texts()
        if len(rows) < 2 or len(rows[0]) < 2:
            return False
        lines = ["| " + " | ".join(row) + " |" for row in rows]
        self.blocks.append(Block("\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]]), "table", grid))
        return True


def read_cells(table: html.HtmlElement) -> list[list[Cell]]:
    return [[_cell(cell) for cell in cells_of(row)] for row in table.iter("tr")]


def _cell(cell: html.HtmlElement) -> Cell:
    if HIDDEN.search(cell.get("style", "")):
        return Cell("", columns=0)
    spans = _span(cell, "colspan"), _span(cell, "rowspan")
    if not len(cell) and not cell.text:
        return Cell("", *spans)
    pieces: list[str] = []
    marks, tags, indent = "", [], 0.0
    walk = etree.iterwalk(cell, events=("start", "end"))
    for event, element in walk:
        if element.tag in BLOCK_TAGS or element.tag == "br":
            pieces.append(" ")
        if event == "end":
            pieces.append(element.tail or "" if element is not cell else "")
            continue
        style = element.get("style", "")
        if element.tag in ("script", "style") or HIDDEN.search(style):
            walk.skip_subtree()
        elif (element.tag == "sup" or RAISED.search(style)) and MARK.fullmatch(mark := _tidy(element.text_content())):
            pieces.append(f" ({mark})" if mark[0].isalnum() else mark)
            marks += pieces[-1]
            walk.skip_subtree()
        else:
            if not "".join(pieces[:20]).strip():
                indent += sum(float(size) * POINTS_IN.get(unit, 1) for size, unit in INDENT.findall(style))
            if element.tag.endswith(":nonfraction"):
                tags.append(element.get("id"))
            pieces.append(element.text or "")
    written = "".join(pieces)
    text = _tidy(written).replace("|", "/")
    indent += 2 * written[: len(written) - len(written.lstrip())].count("\xa0")
    return Cell(text, *spans, tags[0] if tags else None, indent, raised=bool(marks) and text == _tidy(marks))


def _is_number(element: html.HtmlElement) -> bool:
    """A raised footnote mark would otherwise become the last digit of the figure before it."""
    return (element.text or "").strip().isdigit()


def _span(cell: html.HtmlElement, attribute: str) -> int:
    value = cell.get(attribute, "").strip()
    return min(max(int(value), 1), 200) if value.isdecimal() else 1


def _tidy(text: str) -> str:
    return " ".join(text.replace("\u200b", "").split())
