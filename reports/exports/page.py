"""One self-contained HTML page, which is also what Chromium prints."""

from __future__ import annotations

import base64
import functools

from reports.blocks import Spans, Table, plain, spans_of
from reports.exports import measure, provenance
from reports.exports.annotation import DocumentWriter
from reports.exports.config import MATH_FONT, STYLESHEET
from reports.exports.job import Job
from reports.exports.logo import Logo
from reports.exports.rendering import render
from reports.html_writer import element

SHORT_TABLE_ROWS = 12


class _PrintWriter(DocumentWriter):
    def table(self, table: Table, attributes: dict[str, str] | None = None) -> str:
        frame = {"class": "table short" if len(table.rows) <= SHORT_TABLE_ROWS else "table"}
        write = super().table
        return "".join(
            element("div", write(part, {"data-size": str(size)}), frame) for part, size in self.fitted(table)
        )

    def cell(self, tag: str, spans: Spans, align: str) -> str:
        """Left alone, a browser breaks a date at its hyphens, and never breaks an address."""
        words = plain(provenance.corrected(spans)).split()
        long = any(measure.text_width(word) > measure.LONGEST_WORD for word in words)
        length = "long" if long else "short" if len(words) == 1 else ""
        return element(tag, self.spans(spans), {"align": align, "class": length})


def write(job: Job) -> bytes:
    return page(job).encode()


def page(job: Job) -> str:
    return render(
        "page.html",
        **_PrintWriter(job).context(),
        stylesheet=STYLESHEET.read_text(encoding="utf-8"),
        math_font=math_font() if any(span.mathml for span in spans_of(*job.report.body)) else "",
        logo_width=f"{Logo.fitted(job.logo).width:.1f}" if job.logo else "",
        header_left=_css_string(job.running_title),
        header_right=_css_string(job.firm),
        footer_left=_css_string(job.footer),
    )


@functools.cache
def math_font() -> str:
    return base64.b64encode(MATH_FONT.read_bytes()).decode()


def _css_string(text: str) -> str:
    return "".join(character if character.isalnum() else f"\\{ord(character):06x}" for character in text)
