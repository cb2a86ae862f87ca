"""Markdown that any viewer shows as written, in a zip with its figures: sources are footnotes, marks are words."""

from __future__ import annotations

import re

from reports.exports import markup, provenance
from reports.exports.annotation import Annotated
from reports.exports.job import Job
from reports.exports.markup import element
from reports.exports.rendering import pandoc, render, with_tex_formulas, zipped

# pandoc repeats a footnote for each mention, so mentions pass through it as these non-characters around a number.
MENTION = re.compile("\ufdd0(\\d+)\ufdd1")
# So do brackets, which it would escape as \[ and \(: many viewers take those for mathematics.
BRACKETS = {"[": "\ufdd2", "]": "\ufdd3", "(": "\ufdd4", ")": "\ufdd5"}
# One that could close a link or begin a numbered item is left to be escaped.
HARMLESS_BRACKET = re.compile(r"[\[(]|\](?![(\[:])|(?<!^\d)(?<!^\d\d)\)")
DIALECT = "gfm-raw_html-tex_math_gfm-gfm_auto_identifiers+tex_math_dollars"


def write(job: Job) -> bytes:
    document = Annotated(job)
    body = document.body
    for span, claim in document.claim_spans():
        if claim.status != "mismatch":
            span.tail = provenance.written_mark(claim) + (span.tail or "")
    for mention in body.xpath(".//sup[@class='note']"):
        number = mention.get("data-note")
        markup.replace(mention, element("span", f"\ufdd0{number}\ufdd1" if number else ""))
    # A pipe table has no caption and holds one line a cell; an image's caption is its alternative text.
    for table in body.iter("table"):
        for line_break in list(table.iter("br")):
            markup.replace(line_break, element("span", " "))
        if (caption := table.find("caption")) is not None:
            table.addprevious(paragraph := element("p"))
            paragraph.append(caption)
            caption.tag = "strong"
    for figure in list(body.iter("figure")):
        figure.tag = "p"
        if (caption := figure.find("figcaption")) is not None:
            figure.find("img").set("alt", caption.text_content())
            caption.drop_tree()
    for text in body.xpath(".//text()[not(ancestor::code or ancestor::math)]"):
        hidden = HARMLESS_BRACKET.sub(lambda bracket: BRACKETS[bracket[0]], text)
        setattr(text.getparent(), "tail" if text.is_tail else "text", hidden)
    html = with_tex_formulas(render("markdown.html", **document.context))
    text = pandoc(html, DIALECT, "--wrap=none", "--eol=lf").decode()
    text = text.translate({ord(hidden): bracket for bracket, hidden in BRACKETS.items()})
    files = {f"figures/{figure.name}": figure.data for figure in job.report.figures}
    return zipped({"report.md": MENTION.sub(r"[^\1]", text).encode(), **files})
