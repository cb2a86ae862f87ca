"""What is followed of a watched company."""

from __future__ import annotations

from agent.analysis.data import DataSource
from agent.evidence.result import Evidence

# Insiders' and holders' forms come almost daily, and are not the company's own news.
COMPANY_REPORTS = "10-K, 10-Q, 8-K, 20-F, 40-F, 6-K"


def latest_filing(data: DataSource, symbol: str) -> Evidence:
    return data.call("list_filings", symbol=symbol, form=COMPANY_REPORTS, limit=1)
