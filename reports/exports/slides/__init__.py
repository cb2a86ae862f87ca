"""Slides: an outline, from a model or from the report's own sections, laid out once for Beamer and PowerPoint."""

from reports.exports.outline import Outline, Slide
from reports.exports.slides.outlining import outline_from_report, outline_request, parse_outline

__all__ = ["Outline", "Slide", "outline_from_report", "outline_request", "parse_outline"]
