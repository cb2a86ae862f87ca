"""Markdown, as models and people write it, to a Report."""

from reports.reading.checker import Block, Cell, Checker, Citation, Mark, Table
from reports.reading.figures import folder_figures
from reports.reading.limits import ReportTooLarge
from reports.reading.reader import read_markdown
from reports.reading.streaming import split_settled, without_cut_off_end

__all__ = [
    "Block",
    "Cell",
    "Checker",
    "Citation",
    "Mark",
    "ReportTooLarge",
    "Table",
    "folder_figures",
    "read_markdown",
    "split_settled",
    "without_cut_off_end",
]
