"""What a portfolio is set against: a benchmark's prices, and the return on cash."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from agent.analysis.histories import History, fetch_history
from agent.analysis.holdings import Holdings, to_one_currency
from agent.evidence.result import Result, ToolError
from agent.tools.context import ToolContext
from sandbox.vocabulary.notes import Note

# The fund comes first, because the index leaves out dividends.
THE_MARKET = ("SPY", "^GSPC")
BILL_DAYS = 91


def fetch_benchmark(context: ToolContext, symbol: str | None, currency: str | None) -> tuple[History | None, list[str]]:
    """The named benchmark, or else the US market, in this currency. One with no prices gives a note instead."""
    reasons, on_samples = [], _has_samples(context)
    for each in [symbol] if symbol else THE_MARKET:
        trial = replace(context, inputs={})
        try:
            found = Holdings([fetch_history(trial, each, None, None)], currency=currency)
            to_one_currency(trial, found, None, None)
        except ToolError as error:
            reasons.append(str(error))
            continue
        # A benchmark that nobody asked for must not turn a result on real prices into sample data.
        if symbol or on_samples or not _has_samples(trial):
            context.inputs |= trial.inputs
            return found.histories[0], []
    return None, [Note(f"There is no benchmark, since {symbol or THE_MARKET[0]} has no prices. {reasons[0]}")]


def fetch_bill_rates(context: ToolContext, start: date, end: date) -> tuple[dict[str, float], list[str]]:
    """US Treasury bills' yearly rates, by the date from which each holds. Empty if no live provider has them."""
    since = start - timedelta(40)
    daily = _live(context, "get_macro_series", series_id="DTB3", start=since, end=end)
    quoted = {row["key"]: row["value"] for row in daily.rows if row.get("value") is not None} if daily else {}
    if quoted and min(quoted) <= str(start):
        # A bill is quoted by its discount over 360 days.
        rates = {day: (1 - rate * BILL_DAYS / 360) ** (-365 / BILL_DAYS) - 1 for day, rate in quoted.items()}
        bill = "three-month"
    elif monthly := _live(context, "get_factor_returns", model="capm", frequency="monthly", start=since):
        # What a bill earns in a month is fixed when it is bought, at the end of the month before.
        rows = [row for row in monthly.rows if row["risk_free"] is not None]
        rates = {str(date.fromisoformat(row["key"]).replace(day=1)): (1 + row["risk_free"]) ** 12 - 1 for row in rows}
        bill = "one-month"
    else:
        return {}, ["No provider had Treasury bill rates for these dates, so cash earns nothing."]
    held = f" The rate of {max(rates)} is the last known, and is kept." * (max(rates) < str(end - timedelta(45)))
    return rates, [f"Cash earns the {bill} US Treasury bill's rate, which is also the risk-free rate.{held}"]


def _live(context: ToolContext, tool: str, **arguments: object) -> Result | None:
    trial = replace(context, inputs={})
    with suppress(ToolError):
        result = trial.call(tool, **arguments).result
        if not result.source.sample:
            context.inputs |= trial.inputs
            return result
    return None


def _has_samples(context: ToolContext) -> bool:
    return any(source.sample for source in context.inputs.values())
