"""The table of export formats. A new format is a row here and the function that the row names."""

from __future__ import annotations

import re
from dataclasses import dataclass

OFFICE = "application/vnd.openxmlformats-officedocument"


@dataclass(frozen=True)
class Format:
    """`writer` is `module:function` under this package. It takes a Job and returns bytes, in the worker."""

    name: str
    label: str
    suffix: str
    media_type: str
    writer: str
    uses_outline: bool = False
    uses_browser: bool = False
    uses_data: bool = False

    def filename(self, title: str) -> str:
        return (re.sub(r"\W+", "-", title.lower())[:60].strip("-") or "report") + self.suffix


FORMATS = {
    row.name: row
    for row in (
        Format("pdf", "PDF", ".pdf", "application/pdf", "pdf:write", uses_browser=True),
        Format("docx", "Word", ".docx", f"{OFFICE}.wordprocessingml.document", "word:write"),
        Format("xlsx", "Excel", ".xlsx", f"{OFFICE}.spreadsheetml.sheet", "workbook.book:write", uses_data=True),
        Format("pptx", "PowerPoint", ".pptx", f"{OFFICE}.presentationml.presentation", "slides.powerpoint:write", True),
        Format("beamer", "Slides (PDF)", "-slides.pdf", "application/pdf", "slides.beamer:write_pdf", True),
        Format("tex", "Slides (LaTeX)", "-slides.zip", "application/zip", "slides.beamer:write_source", True),
        Format("html", "HTML", ".html", "text/html; charset=utf-8", "page:write"),
        Format("md", "Markdown", ".zip", "application/zip", "markdown:write"),
    )
}
