"""A shared report's words as Markdown, since a share does not hold what its author's model wrote."""

from __future__ import annotations

from agent.runs.stored_reports import figure_source
from reports.document import Report
from reports.exports.plain_markdown import PlainMarkdown, citation, citation_or_doubt
from reports.markdown.tables import markdown_text


def with_citations(report: Report) -> str:
    return PlainMarkdown(citation, _placement).blocks(report.body)


def for_the_model(report: Report) -> str:
    return PlainMarkdown(citation_or_doubt, _placement).with_notices(report)


def for_reading(report: Report) -> str:
    return PlainMarkdown(lambda claim: markdown_text(claim.text)).blocks(report.body)


def _placement(name: str) -> str:
    return "figure:{}.{}".format(*figure_source(name))
