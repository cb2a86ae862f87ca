"""`save_word`: a document of headings, paragraphs, lists, tables and figures."""

from __future__ import annotations

import io
import re
from collections.abc import Mapping
from datetime import date
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import docx
import pandas as pd
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Inches, Pt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sandbox.inside import figures
from sandbox.spreadsheet import NOT_IN_XML
from sandbox.tables import as_table, cells, with_suffix

HEADING = re.compile(r"(#{1,6}) +(.*)")
BULLET = re.compile(r"\s*[-*•] +(.*)")
EMPHASIS = re.compile(r"(\*\*\S.*?\*\*|(?<![\w*])\*[^\s*][^*]*(?<=\S)\*(?![\w*]))")
TEXT_WIDTH, TALLEST_PICTURE = Inches(6), Inches(7.5)
LONGEST_TABLE = 5_000


def save_word(filename: str | Path, content: Any, title: str = "") -> str:
    """Write the items of `content` in order.

    Text is a paragraph a line, with "# " for a heading, "- " for a bullet, **bold** and *italics*. A DataFrame, a dict
    or a list of dicts is a table. A Matplotlib figure, or the name of an image file, is a picture.
    """
    document = docx.Document()
    document.core_properties.author = "VQuant"
    document.core_properties.comments = ""
    if title:
        document.core_properties.title = _clean(title)[:255]
        document.add_heading(_clean(title), 0)
    for item in content if isinstance(content, list | tuple) else [content]:
        _add(document, item)
    path = with_suffix(filename, ".docx")
    document.save(str(path))
    return str(path)


def _add(document: Document, item: Any) -> None:
    if isinstance(item, Axes):
        item = item.figure
    if isinstance(item, Figure):
        _add_picture(document, figures.render(item), figures.caption(item))
    elif isinstance(item, Path) or (isinstance(item, str) and re.fullmatch(r"\S+\.(png|jpe?g)", item, re.IGNORECASE)):
        _add_picture(document, Path(item).read_bytes(), Path(item).stem)
    elif isinstance(item, str):
        for line in filter(str.strip, _clean(item).splitlines()):
            _add_line(document, line)
    elif isinstance(item, list | tuple) and all(isinstance(part, str) for part in item):
        for part in item:
            _add_line(document, f"- {_clean(part)}")
    elif isinstance(item, pd.DataFrame | pd.Series | Mapping | list | tuple) or hasattr(item, "to_pandas"):
        _add_table(document, as_table(item))
    else:
        raise TypeError(f"save_word takes text, tables and Matplotlib figures, not {type(item).__name__}.")


def _add_line(document: Document, line: str) -> None:
    if heading := HEADING.fullmatch(line):
        document.add_heading(heading[2], len(heading[1]))
        return
    bullet = BULLET.fullmatch(line)
    paragraph = document.add_paragraph(style="List Bullet" if bullet else None)
    for position, piece in enumerate(EMPHASIS.split(bullet[1] if bullet else line.strip())):
        if position % 2 == 0:
            paragraph.add_run(piece)
        else:
            paragraph.add_run(piece.strip("*"), "Strong" if piece.startswith("**") else "Emphasis")


def _add_picture(document: Document, image: bytes, description: str) -> None:
    picture = document.add_picture(io.BytesIO(image))
    scale = min(1, TEXT_WIDTH / picture.width, TALLEST_PICTURE / picture.height)
    picture.width, picture.height = Inches(picture.width.inches * scale), Inches(picture.height.inches * scale)
    picture._inline.docPr.set("descr", _clean(description))
    document.paragraphs[-1].alignment = WD_ALIGN_PARAGRAPH.CENTER


def _add_table(document: Document, table: pd.DataFrame) -> None:
    if len(table) > LONGEST_TABLE:
        raise ValueError(f"A table in Word may have {LONGEST_TABLE:,} rows. Use save_excel for more.")
    if table.columns.empty:
        return
    grid = document.add_table(len(table) + 1, len(table.columns), "Light List Accent 1")
    grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    numeric = [dtype.kind in "fiu" for dtype in table.dtypes]
    for row, values in zip(grid.rows, [list(table.columns), *cells(table)], strict=True):
        for cell, value, is_number in zip(row.cells, values, numeric, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(_shown(value)).font.size = Pt(9)
            if is_number:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    document.add_paragraph()


def _shown(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, Real):
        return _clean(str(value))
    number = float(value)
    if isinstance(value, Integral) or (number.is_integer() and abs(number) >= 10_000):
        return f"{int(number):,}" if abs(number) >= 10_000 else str(value)
    return f"{number:,.2f}" if abs(number) >= 1 or number == 0 else f"{number:.4g}"


def _clean(text: str) -> str:
    return NOT_IN_XML.sub("", text)
