"""The trades that bring a portfolio to the weights that a question gives."""

from __future__ import annotations

from agent.analyst.citing import blocks, facts, sentences, table
from agent.analyst.fetcher import Fetcher
from agent.analyst.sections.common import not_done
from agent.analyst.subjects import Subject
from agent.analyst.understanding.request import Request

FIELDS = ("price", "held", "weight", "target_weight", "quantity", "amount", "weight_after")


def rebalancing(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    outcome = fetcher.one("rebalancing_trades", portfolio=subject.symbol, targets=request.settings["rebalancing"])
    trades = outcome.evidence
    if trades is None:
        return not_done(f"The trades for {subject}", outcome)
    totals = facts(trades, sold="the amount sold is {}", bought="the amount bought is {}")
    return blocks(
        sentences(
            f"To bring {subject} to those weights in whole shares, {totals}.",
            facts(trades, cash_after="The cash after trading is {}."),
            "In the table, a negative quantity is a sale.",
        ),
        table("Trades", trades, FIELDS),
    )
