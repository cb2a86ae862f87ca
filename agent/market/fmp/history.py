"""Daily series, which FMP sends newest first and a few thousand days at a time."""

from __future__ import annotations

from datetime import date, timedelta

from agent.market.fetch import HOUR
from agent.market.fmp.client import Answer, Client
from agent.market.fmp.refusals import OutsidePlan
from sandbox.vocabulary.notes import Note

MOST_BARS_IN_A_REPLY = 5_000
LONGEST_RATES_WINDOW = timedelta(days=89)
BEFORE_ANY_PRICE = date(1900, 1, 1)


def daily_bars(client: Client, path: str, symbol: str, start: date | None, end: date | None) -> Answer:
    """With no start FMP sends five years only, so everything is asked for, as far as the plan allows."""
    params = {"symbol": symbol, "from": str(start or BEFORE_ANY_PRICE), "to": end and str(end)}
    what = f"prices for {symbol}" + (" between these dates" if start or end else "")
    try:
        answer = client.require(path, params, HOUR, what)
    except OutsidePlan as refusal:
        if start or refusal.parameter != "from":
            raise
        answer = client.require(path, params | {"from": None}, HOUR, what)
        answer.notes.append(Note("The FMP plan of this key does not reach further back.", "capped"))
        return answer
    page = answer.records
    while len(page) >= MOST_BARS_IN_A_REPLY:
        oldest = min(record["date"] for record in page)
        before = date.fromisoformat(oldest) - timedelta(days=1)
        earlier = client.get(path, params | {"to": str(before)}, HOUR).records
        page = [record for record in earlier if record["date"] < oldest]
        answer.records += page
    return answer


def treasury_rates(client: Client, start: date, end: date) -> Answer:
    answer = client.get("treasury-rates", {"from": str(start), "to": str(min(end, start + LONGEST_RATES_WINDOW))}, HOUR)
    if start + LONGEST_RATES_WINDOW < end:
        answer.records += treasury_rates(client, start + LONGEST_RATES_WINDOW + timedelta(days=1), end).records
    return answer
