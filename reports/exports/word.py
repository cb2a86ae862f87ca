"""A Word document: pandoc converts the report's HTML, and python-docx then sets the page, styles and tables."""

from __future__ import annotations

import datetime
import io
import re
from typing import Any

import docx
from docx.document import Document
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from docx.shared import Pt
from docx.text.run import Run

from reports.blocks import Picture, Span, Spans, Table
from reports.document import Claim
from reports.exports import measure, provenance
from reports.exports.annotation import MARGIN_POINTS, PAPER_POINTS, TABLE_SIZES, DocumentWriter, cell_texts, text_points
from reports.exports.cleaning import picture_size
from reports.exports.config import TEMPLATES
from reports.exports.job import Job
from reports.exports.logo import Logo
from reports.exports.page import SHORT_TABLE_ROWS
from reports.exports.rendering import pandoc, render, tex_for_pandoc
from reports.html_writer import element

MAX_FIGURE_POINTS = 250


class _WordWriter(DocumentWriter):
    """`tables` are those written so far, each with its size in points."""

    comma = '<span data-custom-style="Note Again">,</span>'

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.tables: list[tuple[Table, float]] = []

    def table(self, table: Table, attributes: dict[str, str] | None = None) -> str:
        parts = self.fitted(table)
        self.tables += parts
        return "".join(map(super().table, [part for part, _ in parts]))

    def small_print(self, spans: Spans, kind: str) -> str:
        return _styled("div", super().small_print(spans, kind), "Source Line")

    def image_attributes(self, picture: Picture) -> dict[str, str]:
        width, height = picture_size(self.figures[picture.name])
        scale = min(0.75, text_points(self.job) / width, MAX_FIGURE_POINTS / height)
        return super().image_attributes(picture) | {"width": f"{width * scale / 72:.3f}in"}

    def claim(self, html: str, claim: Claim) -> str:
        marked = super().claim(html, claim)
        is_coloured = claim.verdict in provenance.MARK_COLOURS
        return _styled("span", marked, claim.verdict.capitalize()) if is_coloured else marked

    def note_mark(self, number: int, first: bool) -> str:
        if first:
            return element("a", "", {"href": f"#note-{number}", "role": "doc-noteref"})
        return _styled("span", str(number), "Note Again")

    def formula(self, span: Span) -> str:
        return tex_for_pandoc(_group_brackets(span.tex), span.displayed)


def _styled(tag: str, html: str, style: str) -> str:
    return element(tag, html, {"data-custom-style": style})


def write(job: Job) -> bytes:
    writer = _WordWriter(job)
    html = render("word.html", **writer.context(), word_styles=True)
    document = docx.Document(io.BytesIO(pandoc(html, "docx", "--syntax-highlighting=none")))
    _install_styles(document)
    _set_page(document, job)
    for table, (source, size) in zip(document.tables, writer.tables, strict=False):
        _set_table(table, source, size, text_points(job))
    _link_repeated_notes(document)
    # pandoc describes a picture by its address, which here is the whole picture again.
    for picture in document.element.body.xpath(".//pic:cNvPr"):
        picture.set("descr", "")
    # pandoc draws a rule as a shape, which LibreOffice shows as a box.
    for rule in document.element.body.xpath("./w:p[w:r/w:pict]"):
        rule.clear_content()
        rule.style = "Rule"
    properties = document.core_properties
    properties.title, properties.author = job.title[:255], job.author or job.firm
    properties.created = properties.modified = datetime.datetime.combine(job.date, datetime.time())
    output = io.BytesIO()
    document.save(output)
    return output.getvalue()


def _group_brackets(tex: str) -> str:
    """`(1+r)^t` as `{(1+r)}^t`. Else the power belongs to the closing bracket alone, which LibreOffice cannot draw."""
    pieces = re.findall(r"\\(?:left|right|[bB]igg?[lr]?) *[()\[\]]|\\.|.", tex, re.DOTALL)
    opened: list[int] = []
    for index, piece in enumerate(pieces):
        if piece in ("(", "["):
            opened.append(index)
        elif piece in (")", "]") and opened:
            start = opened.pop()
            inside = pieces[start:index]
            if "".join(pieces[index + 1 :]).lstrip()[:1] in ("^", "_") and inside.count("{") == inside.count("}"):
                pieces[start], pieces[index] = "{" + pieces[start], piece + "}"
    return "".join(pieces)


def _install_styles(document: Document) -> None:
    styles = document.styles.element
    for ours in list(parse_xml((TEMPLATES / "word-styles.xml").read_bytes())):
        same = [old for old in styles.findall(ours.tag) if old.get(qn("w:styleId")) == ours.get(qn("w:styleId"))]
        if same:
            styles.replace(same[0], ours)
        else:
            styles.append(ours)


def _set_page(document: Document, job: Job) -> None:
    section = document.sections[0]
    section.page_width, section.page_height = map(Pt, PAPER_POINTS[job.paper])
    section.left_margin = section.right_margin = Pt(MARGIN_POINTS)
    section.top_margin = section.bottom_margin = Pt(64)
    section.header_distance = section.footer_distance = Pt(32)
    section.gutter = Pt(0)
    section.different_first_page_header_footer = True
    section.first_page_header.is_linked_to_previous = False
    if job.logo:
        logo, paragraph = Logo.fitted(job.logo), section.first_page_header.paragraphs[0]
        paragraph.paragraph_format.space_after = Pt(12)
        shape = paragraph.add_run().add_picture(io.BytesIO(logo.png), Pt(logo.width), Pt(logo.height))
        # Unless told otherwise, LibreOffice indents a picture.
        shape._inline.set("distL", "0")
    lines: list[tuple[Any, str]] = [(section.header, f"{job.running_title}\t{job.firm}")]
    lines += [(footer, f"{job.footer}\tPage ") for footer in (section.footer, section.first_page_footer)]
    for margin, text in lines:
        paragraph = margin.paragraphs[0]
        paragraph.paragraph_format.tab_stops.add_tab_stop(Pt(text_points(job)), WD_TAB_ALIGNMENT.RIGHT)
        paragraph.add_run(text)
        if margin is not lines[0][0]:
            _make_field(paragraph.add_run("1")._r, "PAGE")


def _set_table(table: Any, source: Table, size: float, points: float) -> None:
    widths = [Pt(ems * size) for ems in measure.column_widths(cell_texts(source), points / size)]
    table.autofit = False
    total = table._tbl.tblPr.find(qn("w:tblW"))
    total.set(qn("w:type"), "pct")
    total.set(qn("w:w"), "5000")
    for column, width in zip(table.columns, widths, strict=False):
        column.width = width
    rows = list(table.rows)
    for row in rows:
        row._tr.get_or_add_trPr().insert(0, OxmlElement("w:cantSplit"))
        for cell, width in zip(row._tr.tc_lst, widths, strict=False):
            cell.width = width
            for paragraph in cell.p_lst:
                paragraph.style = "TableHeading" if row is rows[0] else "TableText"
                if row is rows[0] or (len(rows) <= SHORT_TABLE_ROWS and row is not rows[-1]):
                    paragraph.pPr.keepNext_val = True
            if size != TABLE_SIZES[0]:
                for run in cell.iter(qn("w:r")):
                    Run(run, table).font.size = Pt(size)
    # Word puts no space after a table, and joins two tables that touch.
    following = table._tbl.getnext()
    if following.tag != qn("w:p") or following.style != "SourceLine":
        gap: Any = OxmlElement("w:p")
        gap.style = "TableGap"
        table._tbl.addnext(gap)


def _link_repeated_notes(document: Document) -> None:
    """A second mention of a note is a cross-reference, so it follows when an editor adds a footnote."""
    body = document.element.body
    for number, run in enumerate(body.xpath(".//w:r[w:footnoteReference]"), 1):
        identity = {qn("w:id"): str(1_000_000 + number)}
        run.addprevious(OxmlElement("w:bookmarkStart", {**identity, qn("w:name"): f"_RefNote{number}"}))
        run.addnext(OxmlElement("w:bookmarkEnd", identity))
    for run in body.xpath(".//w:r[w:rPr/w:rStyle/@w:val='NoteAgain']"):
        if run.text.isdigit():
            _make_field(run, f"NOTEREF _RefNote{run.text} \\f \\h")


def _make_field(run: Any, instruction: str) -> None:
    field = OxmlElement("w:fldSimple", {qn("w:instr"): instruction})
    run.addprevious(field)
    field.append(run)
