"""Markdown, as models and people write it, to a Report."""

from reports.markdown.checker import Block, Cell, Checker, Citation, Mark, Table
from reports.markdown.figures import folder_figures
from reports.markdown.limits import ReportTooLarge
from reports.markdown.reader import read_markdown
from reports.markdown.streaming import split_settled, without_cut_off_end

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
