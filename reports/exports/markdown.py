"""Markdown that any viewer shows as written, in a zip with its figures: sources are footnotes, marks are words."""

from __future__ import annotations

import re
from dataclasses import replace

from reports.blocks import Picture, Span, Spans, Table, plain, tidy
from reports.exports import provenance
from reports.exports.annotation import DocumentWriter
from reports.exports.job import Job
from reports.exports.rendering import pandoc, render, tex_for_pandoc, zipped
from reports.html_writer import attribute_text, element

# pandoc repeats a footnote for each mention, so mentions pass through it as these non-characters around a number.
MENTION = re.compile("\ufdd0(\\d+)\ufdd1")
# So do brackets, which it would escape as \[ and \(: many viewers take those for mathematics.
BRACKETS = {"[": "\ufdd2", "]": "\ufdd3", "(": "\ufdd4", ")": "\ufdd5"}
# One that could close a link or begin a numbered item is left to be escaped.
HARMLESS_BRACKET = re.compile(r"[\[(]|\](?![(\[:])|(?<!^\d)(?<!^\d\d)\)")
DIALECT = "gfm-raw_html-tex_math_gfm-gfm_auto_identifiers+tex_math_dollars"


class _MarkdownWriter(DocumentWriter):
    """A pipe table has no caption and holds one line a cell; an image's caption is its alternative text."""

    comma = ""

    def table(self, table: Table, attributes: dict[str, str] | None = None) -> str:
        caption = element("p", element("strong", self.spans(table.caption))) if table.caption else ""
        return caption + super().table(replace(table, caption=[]))

    def cell(self, tag: str, spans: Spans, align: str) -> str:
        return super().cell(tag, [Span(" ") if span.text == "\n" else span for span in spans], align)

    def picture(self, picture: Picture) -> str:
        caption = plain(map(_in_words, picture.caption)) or picture.description
        return element("p", f"<img{attribute_text({'src': f'figures/{picture.name}', 'alt': caption})}>")

    def spans(self, spans: Spans) -> str:
        return super().spans(tidy(list(map(_in_words, spans))))

    def words(self, text: str) -> str:
        return super().words(HARMLESS_BRACKET.sub(lambda bracket: BRACKETS[bracket[0]], text))

    def note_mark(self, number: int, first: bool) -> str:
        return f"\ufdd0{number}\ufdd1"

    def formula(self, span: Span) -> str:
        return tex_for_pandoc(span.tex, span.displayed)


def _in_words(span: Span) -> Span:
    return replace(span, text=span.text + provenance.written_mark(span.claim), claim=None) if span.claim else span


def write(job: Job) -> bytes:
    html = render("markdown.html", **_MarkdownWriter(job).context())
    text = pandoc(html, DIALECT, "--wrap=none", "--eol=lf").decode()
    text = text.translate({ord(hidden): bracket for bracket, hidden in BRACKETS.items()})
    files = {f"figures/{figure.name}": figure.data for figure in job.report.figures}
    return zipped({"report.md": MENTION.sub(r"[^\1]", text).encode(), **files})
