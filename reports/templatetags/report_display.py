from __future__ import annotations

from typing import Any

from django import template
from django.utils.safestring import mark_safe

from reports import display, source_cards, summary
from reports.document import Report

register = template.Library()


@register.simple_tag(takes_context=True)
def report_parts(context: template.Context, report: Report) -> dict[str, Any]:
    """`prefix` and `figure_url` are read from the context, since a template would call a function passed to a tag."""
    prefix = str(context.get("prefix") or "report")
    figure_url = context.get("figure_url") or display.embedded_figures(report)
    body = display.body_html(report, prefix, figure_url, symbol_urls=context.get("symbol_urls"))
    title, end, rest = body.partition("</h1>") if body.startswith("<h1>") else ("", "", body)
    return {
        "title": mark_safe(title + end),
        "body": mark_safe(rest),
        "tally": summary.tally(report),
        "dates": summary.data_dates(report),
        "meaning": summary.legend(report),
        "sources": mark_safe(source_cards.sources_html(report, prefix)),
        "fell_back": any(dataset.fell_back for dataset in report.datasets),
        "cards": lambda: mark_safe(
            source_cards.cards_html(report, prefix, context.get("filing_url") or "", context.get("alert_url") or "")
        ),
    }
