"""The prices that a portfolio is set against."""

from __future__ import annotations

from agent.analysis.data import DataSource
from agent.analysis.histories import History, fetch_history
from agent.analysis.holdings import Holdings, to_one_currency
from agent.evidence.result import ToolError
from sandbox.vocabulary.notes import Note

# The fund comes first, because the index leaves out dividends.
THE_MARKET = ("SPY", "^GSPC")


def fetch_benchmark(context: DataSource, symbol: str | None, currency: str | None) -> tuple[History | None, list[str]]:
    """The named benchmark, or else the US market, in this currency. One with no prices gives a note instead."""
    reasons = []
    for each in [symbol] if symbol else THE_MARKET:
        try:
            found = Holdings([fetch_history(context, each, None, None)], currency=currency)
            to_one_currency(context, found, None, None)
        except ToolError as error:
            reasons.append(str(error))
        else:
            return found.histories[0], []
    return None, [Note(f"There is no benchmark, since {symbol or THE_MARKET[0]} has no prices. {reasons[0]}")]
