"""A workbook's filled cells, as a stream.

Sheets are often formatted far beyond their values. openpyxl makes an object of each such blank cell, and calamine
holds the whole rectangle around the values. Here blank cells get no further than the XML parser.
"""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from lxml import etree
from openpyxl.styles import numbers
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601

from agent.evidence.result import ToolError
from agent.market.files.grids import Grid, read_grid
from agent.market.files.limits import MAX_UNPACKED_BYTES, Deadline
from sandbox.vocabulary.notes import Note

CHUNK_BYTES = 2**16
# Blank rows as Excel and LibreOffice write them. Cutting them out is several times quicker than parsing them.
BLANK_ROW = re.compile(rb'<row r="[^>]*+(?:(?<=/)>|>(?:<c [^>]*+(?<=/)>)*+</row>)')
# A cell with no address follows the one before it, which is therefore needed even if it is blank.
NEEDED_CELLS = etree.XPath("*[node() or not(following-sibling::*[1]/@r)]")


def grids(name: str, data: bytes, sheet: str | None, kept_cells: int) -> Iterator[Grid]:
    """The named sheet, or each visible sheet that holds something."""
    try:
        book = Workbook(name, data)
        titles = [title for title, (_, visible) in book.sheets.items() if visible]
        wanted = [title for title in book.sheets if title.casefold() == sheet.casefold()] if sheet else titles
        if not wanted:
            raise ToolError(f"{name} has no sheet named {sheet}. Its sheets are: {', '.join(titles)}.")
        for title in wanted:
            grid = read_grid(name, book.rows(title), kept_cells)
            if others := ", ".join(other for other in titles if other != title):
                grid.notes += [f"Read the sheet {title}.", Note(f"Name `sheet` to read another: {others}.", "advice")]
            if grid.lines:
                yield grid
    except ToolError:
        raise
    except Exception:  # A damaged archive or part can fail in many ways.
        raise ToolError(f"{name} is damaged, locked with a password or not a workbook. Save it again.") from None


class Workbook:
    """`sheets` gives, by title, each worksheet's part and whether it is visible."""

    def __init__(self, name: str, data: bytes) -> None:
        self._deadline = Deadline(name)
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in self._archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ToolError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB. Attach one sheet of it.")
        (main,) = self._related("", "officeDocument").values()
        self._main = main
        parts = self._related(main, "worksheet")
        self.sheets: dict[str, tuple[str, bool]] = {}
        for sheet in self._children(main, "sheets"):
            if part := parts.get(sheet.xpath("string(@*[local-name()='id'])")):
                self.sheets[sheet.get("name")] = part, sheet.get("state", "visible") == "visible"
        from_1904 = list(self._children(main, "workbook", "[@date1904='1' or @date1904='true']"))
        self._epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH

    def rows(self, title: str) -> Iterator[tuple[int, list[object]]]:
        """Each row that holds something, with its number."""
        number = 0
        for row in self._children(self.sheets[title][0], "sheetData", "[not(@r) or */*]"):
            number, column = int(row.get("r", number + 1)), 0
            values: list[object] = []
            for cell in NEEDED_CELLS(row):
                address = cell.get("r")
                column = column_index_from_string(address.rstrip("0123456789")) if address else column + 1
                if (value := self._value(cell)) not in (None, ""):
                    values += [None] * (column - len(values))
                    values[column - 1] = value
            yield number, values

    def _value(self, cell: Any) -> object:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "".join(map(_text, cell.iterchildren("{*}is")))
        written = None
        for child in cell:
            if child.tag.endswith("}v"):
                written = child.text
        if not written:
            return None
        if kind == "s":
            return self._strings[int(written)]
        if kind == "b":
            return bool(int(written))
        if kind != "n":
            return from_ISO8601(written) if kind == "d" else written
        if (is_duration := self._date_styles.get(int(cell.get("s", 0)))) is None:
            return float(written)
        with suppress(OverflowError, ValueError):
            return from_excel(float(written), self._epoch, timedelta=is_duration)
        return "#VALUE!"

    @cached_property
    def _strings(self) -> list[str]:
        parts = self._related(self._main, "sharedStrings").values()
        return [_text(string) for part in parts for string in self._children(part, "sst")]

    @cached_property
    def _date_styles(self) -> dict[int, bool]:
        """The styles that show a number as a date or a time, and for each whether it is a duration."""
        styles = {}
        for part in self._related(self._main, "styles").values():
            own = {int(each.get("numFmtId")): each.get("formatCode") for each in self._children(part, "numFmts")}
            formats = numbers.BUILTIN_FORMATS | own
            for index, style in enumerate(self._children(part, "cellXfs")):
                if numbers.is_date_format(code := formats.get(int(style.get("numFmtId", 0)))):
                    styles[index] = numbers.is_timedelta_format(code)
        return styles

    def _related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part refers to, by id."""
        folder, name = posixpath.split(part)
        return {
            link.get("Id"): posixpath.normpath(posixpath.join("/", folder, link.get("Target")))[1:]
            for link in self._children(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationships")
            if link.get("Type").endswith(f"/{kind}")
        }

    def _children(self, part: str, parent: str, condition: str = "") -> Iterator[Any]:
        """The children of the element named `parent` that meet an XPath condition. Each is dropped after its turn."""
        parser = etree.XMLPullParser(["start"], tag=f"{{*}}{parent}", resolve_entities=False, remove_comments=True)
        element = None
        with self._archive.open(part) as source:
            while chunk := source.read(CHUNK_BYTES):
                self._deadline.check()
                parser.feed(BLANK_ROW.sub(b"", chunk))
                element = next((found for _, found in parser.read_events()), element)
                if element is not None:
                    # The last child may not be whole yet.
                    yield from element.xpath(f"*[position() < last()]{condition}")
                    del element[:-1]
                    if element.getnext() is not None:
                        break
            else:
                parser.close()
        if element is not None:
            yield from element.xpath(f"*{condition}")


def _text(string: Any) -> str:
    """Plain or in several fonts, without the guide to its pronunciation."""
    pieces = (piece for piece in string.iter("{*}t") if not piece.getparent().tag.endswith("rPh"))
    return "".join(piece.text or "" for piece in pieces).replace("x005F_", "")
