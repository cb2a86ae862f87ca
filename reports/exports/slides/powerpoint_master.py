"""python-pptx's default template, made widescreen and given our fonts, colours and margins."""

from __future__ import annotations

import copy
import re
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import MSO_CONNECTOR, PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Emu, Pt

from reports.exports.slides import layout

SCALE = 960 / layout.PAGE_WIDTH
INK, NAVY, MUTED, LINK = "1B2430", "14304F", "5A6675", "1F5FBF"
LAYOUTS = ("Title Slide", "Title and Content", "Title Only")
NUMBER_WIDTH = 20


def length(points: float) -> Emu:
    return Emu(round(points * SCALE * Pt(1)))


def box(top: float, height: float, width: float = layout.WIDTH, left: float | None = None) -> tuple[Emu, ...]:
    """Left, top, width and height. Centred unless `left` is given."""
    return tuple(map(length, ((layout.PAGE_WIDTH - width) / 2 if left is None else left, top, width, height)))


def drawing(xml: str) -> Any:
    return parse_xml(f"<a:wrapper {nsdecls('a')}>{xml}</a:wrapper>")[0]


class Master:
    def __init__(self) -> None:
        self.presentation: Any = Presentation()
        self.presentation.slide_width, self.presentation.slide_height = Pt(960), Pt(540)
        self.presentation.element.sldSz.attrib.pop("type", None)
        layouts: Any = self.presentation.slide_layouts
        for unused in [each for each in layouts if each.name not in LAYOUTS]:
            layouts.remove(unused)
        self._cover, self._with_body, self._title_only = map(layouts.get_by_name, LAYOUTS)
        self._set_theme()
        self._set_master()
        self._set_layouts()

    def add_cover(self) -> Any:
        return self.presentation.slides.add_slide(self._cover)

    def add_slide(self, *, with_body: bool) -> Any:
        slide_layout = self._with_body if with_body else self._title_only
        slide = self.presentation.slides.add_slide(slide_layout)
        # The number shows only where the slide has its own copy of the placeholder.
        for placeholder in slide_layout.placeholders:
            if placeholder.placeholder_format.type == PP_PLACEHOLDER.SLIDE_NUMBER:
                own = copy.deepcopy(placeholder.element)
                own.nvSpPr.cNvPr.id = slide.shapes._next_shape_id
                slide.shapes.element.append(own)
        return slide

    def _set_theme(self) -> None:
        theme = self.presentation.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        xml = theme.blob.decode().replace('<a:latin typeface="Calibri"/>', '<a:latin typeface="Arial"/>')
        for name, colour in {"dk1": INK, "dk2": NAVY, "accent1": NAVY, "hlink": LINK}.items():
            xml = re.sub(f"<a:{name}>.*?</a:{name}>", f'<a:{name}><a:srgbClr val="{colour}"/></a:{name}>', xml)
        theme._blob = xml.encode()

    def _set_master(self) -> None:
        master = self.presentation.slide_master
        right = layout.MARGIN + layout.WIDTH - NUMBER_WIDTH
        places = {
            PP_PLACEHOLDER.TITLE: box(layout.TITLE_TOP - 2, layout.TITLE_HEIGHT),
            PP_PLACEHOLDER.BODY: box(layout.BODY_TOP, layout.BODY_HEIGHT),
            PP_PLACEHOLDER.DATE: box(layout.FOOTER_TOP, 7, 1, 0),
            PP_PLACEHOLDER.FOOTER: box(layout.FOOTER_TOP, 7, layout.WIDTH - NUMBER_WIDTH, layout.MARGIN),
            PP_PLACEHOLDER.SLIDE_NUMBER: box(layout.FOOTER_TOP, 7, NUMBER_WIDTH, right),
        }
        for shape in master.placeholders:
            kind = shape.placeholder_format.type
            shape.left, shape.top, shape.width, shape.height = places[kind]
            frame = shape.text_frame
            frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
            frame.auto_size = MSO_AUTO_SIZE.NONE
            if kind == PP_PLACEHOLDER.TITLE:
                frame.vertical_anchor = MSO_ANCHOR.BOTTOM
            for style in shape.element.xpath(".//a:lstStyle/a:lvl1pPr"):
                _restyle(style, layout.NOTES_SIZE, MUTED, "r" if kind == PP_PLACEHOLDER.SLIDE_NUMBER else "l")
        _restyle(master.element.xpath(".//p:titleStyle/a:lvl1pPr")[0], 14, NAVY, "l").set("b", "1")
        for level, style in enumerate(master.element.xpath(".//p:bodyStyle/*")):
            _restyle(style, layout.TEXT_SIZE - bool(level), INK, "l")

    def _set_layouts(self) -> None:
        title, byline = self._cover.placeholders[0], self._cover.placeholders[1]
        title.left, title.top, title.width, title.height = box(34, 86)
        byline.left, byline.top, byline.width, byline.height = box(133, 36)
        byline.element.xpath(".//a:lvl1pPr")[0].set("algn", "l")
        _add_rule(self._cover, 126, 1.2)
        for slide_layout in (self._with_body, self._title_only):
            _add_rule(slide_layout, layout.TITLE_TOP + layout.TITLE_HEIGHT, 0.6)


def _restyle(style: Any, size: float, colour: str, align: str) -> Any:
    style.set("algn", align)
    font = style[-1]
    font.set("sz", str(int(size * SCALE) * 100))
    font.replace(font[0], drawing(f'<a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>'))
    return font


def _add_rule(slide_layout: Any, top: float, thickness: float) -> None:
    shapes = slide_layout.shapes
    rule = shapes.element.add_cxnSp(shapes._next_shape_id, "Rule", MSO_CONNECTOR.STRAIGHT, *box(top, 0), False, False)
    rule.remove(rule[-1])  # its style, which has the theme's shadow
    line = f'<a:ln w="{length(thickness)}"><a:solidFill><a:schemeClr val="tx2"/></a:solidFill></a:ln>'
    rule.spPr.append(drawing(line))
