"""`export`: look in the cache, else have a worker make the file."""

from __future__ import annotations

import datetime

from reports.document import Report
from reports.exports import cache
from reports.exports.config import ExportConfig
from reports.exports.formats import FORMATS
from reports.exports.job import BrowserMissing, Exported, ExportError, Job
from reports.exports.outline import Outline
from reports.exports.process import WorkerProcess
from reports.exports.programs import find_chromium, install_chromium
from reports.exports.workbook.selection import select_data

MAX_NAME = 120

# PDFs have a worker to themselves, so there is one Chromium, and a long TeX run never holds up a PDF.
browser_worker = WorkerProcess()
office_worker = WorkerProcess()


def export(
    report: Report,
    format: str,
    *,
    author: str = "",
    firm: str = "",
    logo: str = "",
    date: datetime.date | None = None,
    outline: Outline | None = None,
) -> Exported:
    """Make one file. Blocks, and may be called from any thread. Slides with no outline follow the report's sections."""
    if format not in FORMATS:
        raise ExportError(f"There is no export format {format!r}. Choose from {', '.join(FORMATS)}.")
    if max(len(author), len(firm)) > MAX_NAME:
        raise ExportError(f"The author and the firm may each have up to {MAX_NAME} characters.")
    config, kind = ExportConfig(), FORMATS[format]
    date = date or datetime.date.today()
    # A portfolio's report can rest on millions of rows, which must not be hashed or sent to the worker.
    datasets, left_out = select_data(report) if kind.uses_data else ([d.without_data() for d in report.datasets], [])
    job = Job(
        report=report.model_copy(update={"datasets": datasets}),
        left_out=left_out,
        format=format,
        author=" ".join(author.split()),
        firm=" ".join(firm.split()),
        logo=logo,
        date=date.date() if isinstance(date, datetime.datetime) else date,
        outline=outline if kind.uses_outline else None,
        paper=config.paper,
        chromium=find_chromium(config) if kind.uses_browser else None,
    )
    entry = cache.Entry(job, report, config)
    if exported := entry.read():
        return exported
    worker = browser_worker if kind.uses_browser else office_worker
    with worker.lock:
        # Whoever held the lock may have been making the same file.
        if exported := entry.read():
            return exported
        try:
            exported = worker.run(job, config.export_timeout)
        except BrowserMissing:
            install_chromium()
            exported = worker.run(job, config.export_timeout)
        entry.write(exported)
    return exported


def forget(report: Report) -> None:
    """Drop every cached export of a report."""
    cache.evict(report, ExportConfig())
