"""What is sent to the worker, and what comes back."""

from __future__ import annotations

import datetime
from dataclasses import dataclass

from pydantic import BaseModel

from reports.document import Report
from reports.exports.config import Paper
from reports.exports.outline import Outline


class ExportError(Exception):
    """A failure whose message is written for the user."""


class BrowserMissing(ExportError):
    """There is no Chromium, and Playwright has not installed its own."""


@dataclass(frozen=True)
class Exported:
    data: bytes
    warnings: list[str]


class Job(BaseModel):
    """`report` holds only the data that its format writes, and `left_out` says what a workbook had no room for.

    `logo` is a PNG in base64.
    """

    report: Report
    format: str
    date: datetime.date
    author: str = ""
    firm: str = ""
    logo: str = ""
    outline: Outline | None = None
    paper: Paper = "letter"
    chromium: str | None = None
    left_out: list[str] = []
    warnings: list[str] = []

    @property
    def title(self) -> str:
        return self.report.title or "Report"

    @property
    def dateline(self) -> str:
        written = f"{self.date.day} {self.date:%B %Y}"
        return f"Written {written}" if self.report.as_of else written

    @property
    def byline(self) -> str:
        return " · ".join(part for part in (self.author, self.firm, self.dateline) if part)

    @property
    def running_title(self) -> str:
        return self.title if len(self.title) <= 75 else self.title[:74].rstrip() + "…"

    @property
    def footer(self) -> str:
        """A page or a slide may be passed on alone, so each one owns up to a past as-of date and to sample data."""
        sample = any(dataset.sample for dataset in self.report.datasets)
        day = f"As of {self.report.as_of}" if self.report.as_of else self.dateline
        return day + (" · Uses sample data" if sample else "")

    def warn_of_unreadable(self, figure: str) -> None:
        self.warn(f"The figure {figure} could not be read, so its caption stands in for it.")

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
