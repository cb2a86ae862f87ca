"""One self-contained HTML page, which is also what Chromium prints."""

from __future__ import annotations

import base64
import functools

from reports.exports import measure
from reports.exports.annotation import Annotated
from reports.exports.config import MATH_FONT, STYLESHEET
from reports.exports.job import Job
from reports.exports.markup import element
from reports.exports.rendering import render

SHORT_TABLE_ROWS = 12


def write(job: Job) -> bytes:
    return page(job).encode()


def page(job: Job) -> str:
    document = Annotated(job)
    document.embed_figures()
    document.fit_tables()
    for mention in document.body.xpath(".//sup[@data-note]"):
        mention.append(element("a", mention.text, {"href": f"#note-{mention.text}", "role": "doc-noteref"}))
        mention.text = None
    for table in list(document.body.iter("table")):
        short = sum(1 for _ in table.iter("tr")) <= SHORT_TABLE_ROWS
        frame = element("div", "", {"class": "table short" if short else "table"})
        table.addprevious(frame)
        frame.append(table)
    for cell in document.body.iter("td", "th"):
        # Left alone, a browser breaks a date at its hyphens, and never breaks an address.
        words = cell.text_content().split()
        if any(measure.text_width(word) > measure.LONGEST_WORD for word in words):
            cell.set("class", "long")
        elif len(words) == 1:
            cell.set("class", "short")
    return render(
        "page.html",
        **document.context,
        stylesheet=STYLESHEET.read_text(encoding="utf-8"),
        math_font=math_font() if "<math" in job.report.html else "",
        header_left=_css_string(job.running_title),
        header_right=_css_string(job.firm),
        footer_left=_css_string(job.footer),
    )


@functools.cache
def math_font() -> str:
    return base64.b64encode(MATH_FONT.read_bytes()).decode()


def _css_string(text: str) -> str:
    return "".join(character if character.isalnum() else f"\\{ord(character):06x}" for character in text)
