"""Turn a report into a file that can be sent: a document, a deck or a workbook."""

from reports.exports.formats import FORMATS, Format
from reports.exports.job import Exported, ExportError
from reports.exports.programs import Program, programs
from reports.exports.service import export, forget

__all__ = ["FORMATS", "ExportError", "Exported", "Format", "Program", "export", "forget", "programs"]
