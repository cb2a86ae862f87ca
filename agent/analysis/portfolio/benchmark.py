"""What a portfolio's money would have done in one fund or index."""

from __future__ import annotations

from datetime import date, timedelta

import numpy as np

from agent.analysis.data import DataSource
from agent.analysis.histories import fetch_history, names_a_file, source_notes
from agent.analysis.portfolio.quotes import Days, Floats, fetch_rates, quotes_of
from agent.analysis.portfolio.results import Benchmark
from agent.analysis.portfolio.returns import money_weighted
from agent.analysis.price_age import LONGEST_MARKET_BREAK_DAYS
from agent.evidence.result import ToolError
from sandbox.vocabulary.notes import Note, as_note

FIELDS = ("benchmark_return", "excess_return", "benchmark_value", "benchmark_irr")


def compare(
    source: DataSource, symbol: str, currency: str | None, days: Days, paid_in: Floats
) -> tuple[Benchmark | None, list[str]]:
    """With its dividends reinvested. A benchmark that lacks prices gives a note."""
    first, last = date.fromordinal(days[0]), date.fromordinal(days[-1])
    try:
        since = None if names_a_file(symbol) else first - timedelta(LONGEST_MARKET_BREAK_DAYS)
        history = fetch_history(source, symbol, since, last)
        quotes = quotes_of(history.prices, history.currency)
        prices = quotes.on(days)
        if currency and quotes.currency not in (None, currency):
            prices = prices * fetch_rates(source, quotes.currency or "", currency, first).on(days)
        if not (prices > 0).all():
            raise ToolError(f"Its prices do not cover {first} to {last}.")
    except ToolError as error:
        return None, [Note(f"There is no comparison with {symbol}. {error}", "missing", FIELDS)]
    growth = prices / prices[0]
    value = float((paid_in / growth).sum() * growth[-1])
    # Withdrawals that the benchmark could not have paid for leave nothing to compare.
    is_funded = bool((np.cumsum(paid_in / growth) > -0.005).all())
    irr = money_weighted(days, paid_in, value) if is_funded else None
    found = Benchmark(history.name, float(growth[-1] - 1), value if is_funded else None, irr, growth.tolist())
    return found, [
        note if note.kind == "sample" else note.but(f"{history.name}: {note}", kind=kind, fields=FIELDS, rows=())
        for note in map(as_note, source_notes([history]))
        for kind in ["caveat" if note.kind == "remark" else note.kind]
    ]
