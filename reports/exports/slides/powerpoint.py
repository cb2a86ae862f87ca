"""A deck as an editable PowerPoint file: real titles, bullets and tables, on a master that carries the look."""

from __future__ import annotations

import datetime
import io
import re
from typing import Any

from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from reports.blocks import Span, Spans, plain
from reports.exports import measure, provenance
from reports.exports.cleaning import picture_size
from reports.exports.job import Job
from reports.exports.logo import SLIDE_BOX_POINTS, Logo
from reports.exports.slides import layout
from reports.exports.slides.deck import Deck, Page
from reports.exports.slides.layout import Equation, Grid, Listing, Text
from reports.exports.slides.powerpoint_master import MUTED, NAVY, NUMBER_WIDTH, SCALE, Master, box, drawing, length
from reports.linear_math import Piece, linear

ALIGNMENTS = {"right": PP_ALIGN.RIGHT, "center": PP_ALIGN.CENTER}
PLAIN_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
FORMULA_DPI = 600


def write(job: Job) -> bytes:
    deck, master = Deck(job), Master()
    _cover(master, deck)
    for page in deck.pages:
        _slide(master, deck, page)
    properties = master.presentation.core_properties
    properties.title, properties.comments = job.title[:255], ""
    properties.author = properties.last_modified_by = job.author or job.firm
    properties.created = properties.modified = datetime.datetime.combine(job.date, datetime.time())
    output = io.BytesIO()
    master.presentation.save(output)
    return output.getvalue()


def _cover(master: Master, deck: Deck) -> None:
    slide = master.add_cover()
    _runs(slide.shapes.title.text_frame.paragraphs[0], deck.title, deck.title_size)
    _runs(slide.placeholders[1].text_frame.paragraphs[0], [Span(deck.job.byline)], 10, MUTED)
    if deck.job.logo:
        logo = Logo.fitted(deck.job.logo, SLIDE_BOX_POINTS)
        _picture(slide, logo.png, deck.job.firm or "Logo", box(12, logo.height, logo.width, layout.MARGIN))
    if notes := [Text(note, layout.SMALL_SIZE) for note in deck.cover_notes]:
        _paragraphs(_text_box(slide, 166, 76), notes)


def _slide(master: Master, deck: Deck, page: Page) -> None:
    groups: list[Any] = []
    for item in page.items:
        if isinstance(item, Text) and groups and isinstance(groups[-1], list):
            groups[-1].append(item)
        else:
            groups.append([item] if isinstance(item, Text) else item)
    first_text: Any = next((group for group in groups if isinstance(group, list)), None)
    slide = master.add_slide(with_body=first_text is not None)
    _runs(slide.shapes.title.text_frame.paragraphs[0], page.title, page.title_size)
    footer = _text_box(slide, layout.FOOTER_TOP, 7, layout.WIDTH - NUMBER_WIDTH)
    _runs(footer.paragraphs[0], [Span(deck.running_foot)], layout.NOTES_SIZE, MUTED)
    top: float = layout.BODY_TOP
    for group in groups:
        height = sum(item.height + layout.GAP for item in (group if isinstance(group, list) else [group])) - layout.GAP
        if group is first_text:
            body = slide.placeholders[1]
            if len(groups) > 1:
                body.left, body.top, body.width, body.height = box(top, height)
            _paragraphs(body.text_frame, group)
        elif isinstance(group, list):
            _paragraphs(_text_box(slide, top, height), group)
        elif isinstance(group, Listing):
            code = Span("\n".join(group.lines), code=True)
            _paragraphs(_text_box(slide, top, height), [Text([code], layout.CODE_SIZE)])
        elif isinstance(group, Equation):
            _equation(slide, group, top)
        else:
            _table(slide, group, top)
        top += height + layout.GAP
    if page.figure:
        width, height = picture_size(page.figure)
        scale = min(layout.WIDTH / width, layout.BODY_HEIGHT / height)
        _picture(slide, page.figure.data, plain(page.title), box(top, height * scale, width * scale))
    if page.notes:
        frame = _text_box(slide, layout.NOTES_TOP - 2, layout.FOOTER_TOP - layout.NOTES_TOP + 1)
        frame.vertical_anchor = MSO_ANCHOR.BOTTOM
        _runs(frame.paragraphs[0], page.notes, layout.NOTES_SIZE, MUTED)


def _text_box(slide: Any, top: float, height: float, width: float = layout.WIDTH) -> Any:
    frame = slide.shapes.add_textbox(*box(top, height, width, layout.MARGIN)).text_frame
    frame.word_wrap = True
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    return frame


def _picture(slide: Any, data: bytes, description: str, place: tuple[int, ...]) -> None:
    picture = slide.shapes.add_picture(io.BytesIO(data), *place)
    picture._element.nvPicPr.cNvPr.set("descr", description)


def _paragraphs(frame: Any, texts: list[Text]) -> None:
    for number, text in enumerate(texts):
        paragraph = frame.add_paragraph() if number else frame.paragraphs[0]
        paragraph.level = max(0, min(text.depth, layout.MAX_DEPTH) - 1)
        paragraph.space_before = length(layout.GAP if number else 0)
        properties = paragraph._p.get_or_add_pPr()
        properties.set("marL", str(length(text.indent)))
        hanging = text.indent if text.marker.startswith("[") else layout.INDENT
        properties.set("indent", str(-length(hanging) if text.marker else 0))
        if text.marker.startswith("["):
            paragraph.add_run().text = f"{text.marker}\t"
            paragraph.runs[0].font.size = Pt(round(text.size * SCALE))
        properties.append(drawing(_bullet(texts, number)))
        _runs(paragraph, text.spans, text.size)


def _bullet(texts: list[Text], index: int) -> str:
    """PowerPoint counts on from `startAt`, so every item of a list names the number that the list began with."""
    text = texts[index]
    if not re.fullmatch(r"[1-9]\d*\.", text.marker):
        return '<a:buChar char="•"/>' if text.marker == "•" else "<a:buNone/>"
    start = int(text.marker[:-1])
    for before in reversed(texts[:index]):
        if before.depth <= text.depth:
            if (before.depth, before.marker) != (text.depth, f"{start - 1}."):
                break
            start -= 1
    return f'<a:buAutoNum type="arabicPeriod" startAt="{max(start, 1)}"/>'


def _runs(paragraph: Any, spans: Spans, size: float, colour: str | None = None) -> None:
    points = Pt(int(size * SCALE * 2) / 2)
    for span in spans:
        pieces = [Piece(span.text, int(span.raised), span.italic)]
        if span.mathml:
            pieces = linear(span.mathml, scripts=True)
        for piece in pieces:
            for number, line in enumerate(piece.text.split("\n")):
                if number:
                    paragraph.add_line_break()
                    paragraph._p.content_children[-1].get_or_add_rPr().sz = points.centipoints
                run = paragraph.add_run()
                run.text, run.font.size = line, points
                _style(run, span, piece, colour)
    if not spans:
        paragraph._p.get_or_add_endParaRPr().sz = points.centipoints


def _style(run: Any, span: Span, piece: Piece, colour: str | None) -> None:
    font, verdict = run.font, span.claim.verdict if span.claim else "verified"
    properties = font._rPr
    font.bold, font.italic = span.bold or verdict == "mismatch" or None, piece.italic or None
    if piece.shift:
        properties.set("baseline", "30000" if piece.shift > 0 else "-25000")
    if span.struck:
        properties.set("strike", "sngStrike")
    if verdict in provenance.MARK_COLOURS:
        colour, background = provenance.MARK_COLOURS[verdict]
        properties.set("u", {"unsourced": "dash", "assumed": "dotted", "doubtful": "dbl"}.get(verdict, "none"))
    if colour:
        font.color.rgb = RGBColor.from_string(colour)
    if verdict in ("mismatch", "doubtful", "unsourced"):
        properties.append(drawing(f'<a:highlight><a:srgbClr val="{background}"/></a:highlight>'))
    if span.code:
        font.name = "Courier New"
    if span.url:
        run.hyperlink.address = span.url


def _table(slide: Any, grid: Grid, top: float) -> None:
    table = slide.shapes.add_table(len(grid.rows), len(grid.widths), *box(top, grid.height)).table
    table._tbl.tblPr[0].text = PLAIN_TABLE_STYLE
    table.horz_banding = False
    for column, width in zip(table.columns, grid.widths, strict=True):
        column.width = length(width)
    for number, (row, cells) in enumerate(zip(table.rows, grid.rows, strict=True)):
        row.height = length(grid.row_height(cells))
        rule = NAVY if number in (0, len(grid.rows) - 1) else "DDE2E8"
        for cell, spans, align in zip(row.cells, cells, grid.aligns, strict=True):
            cell.margin_left = cell.margin_right = length(grid.size * measure.CELL_PADDING / 2.4)
            cell.margin_top = cell.margin_bottom = length(grid.size * layout.ROW_PADDING / 2)
            fill = f'<a:solidFill><a:srgbClr val="{rule}"/></a:solidFill>'
            cell._tc.get_or_add_tcPr().append(drawing(f'<a:lnB w="9525">{fill}</a:lnB>'))
            if not number:
                cell.vertical_anchor = MSO_ANCHOR.BOTTOM
                cell._tc.tcPr.append(drawing('<a:solidFill><a:srgbClr val="EEF2F7"/></a:solidFill>'))
            paragraph = cell.text_frame.paragraphs[0]
            paragraph.alignment = ALIGNMENTS.get(align, PP_ALIGN.LEFT)
            _runs(paragraph, spans, grid.size, None if number else NAVY)


def _equation(slide: Any, equation: Equation, top: float) -> None:
    """A picture where matplotlib can typeset the formula, else one line of text."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import math_to_image
    from PIL import Image

    span, image = equation.formula.span, io.BytesIO()
    tex = re.sub(r"\\frac(?![a-z])", r"\\dfrac", " ".join(span.tex.split()))
    try:
        if re.search(r"[^\x00-\u03ff]|(?<!\\)\$", tex):
            raise ValueError(tex)
        font = FontProperties(size=10, math_fontfamily="stix")
        math_to_image(f"${tex}$", image, prop=font, dpi=FORMULA_DPI, format="png")
    except (ValueError, RecursionError):
        frame = _text_box(slide, top, equation.height)
        frame.vertical_anchor, frame.paragraphs[0].alignment = MSO_ANCHOR.MIDDLE, PP_ALIGN.CENTER
        size = layout.title_size([Span(span.text)], (10, 8, 6, 4), equation.height)
        _runs(frame.paragraphs[0], [span], size)
        return
    width, height = Image.open(image).size
    scale = min(72 / FORMULA_DPI, layout.WIDTH / width, equation.height / height)
    place = box(top + (equation.height - height * scale) / 2, height * scale, width * scale)
    _picture(slide, image.getvalue(), span.text, place)
