"""From the symbols in a report to their pages."""

from __future__ import annotations

from django.urls import reverse

from agent.market.symbols import as_symbol
from reports.document import Report


def symbol_urls(report: Report) -> dict[str, str]:
    """Only symbols whose data the report rests on, since many words in capitals are also somebody's ticker."""
    asked = {str(dataset.arguments.get("symbol", "")) for dataset in report.datasets if not dataset.upload}
    return {symbol: symbol_url(symbol) for symbol in map(as_symbol, asked) if symbol}


def symbol_url(text: str) -> str:
    """Empty for what cannot be a ticker."""
    return reverse("company", args=[symbol]) if (symbol := as_symbol(text)) else ""
