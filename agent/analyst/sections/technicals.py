"""Trend and momentum."""

from __future__ import annotations

import itertools
from datetime import date

from agent.analyst.citing import Number, blocks, cite, day, facts, listed, sentences, sure
from agent.analyst.fetcher import Fetcher, call
from agent.analyst.planning import Call
from agent.analyst.sections.common import no_data, reach_back
from agent.analyst.sections.prices import LONGEST_CLOSURE, close_before
from agent.analyst.subjects import Subject
from agent.analyst.understanding.periods import When
from agent.analyst.understanding.request import Request
from agent.evidence.result import Evidence

NAMES = {
    "rsi": "RSI",
    "macd": "MACD",
    "sma": "simple moving average",
    "ema": "exponential moving average",
    "bollinger_bands": "Bollinger bands",
    "atr": "average true range",
    "adx": "ADX",
}
OVERBOUGHT, OVERSOLD = 70, 30
USUAL = {"rsi": [], "macd": [], "sma": [50, 200]}


def technicals(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    end = request.when.periods[-1].last if request.when.periods and "review" not in request.topics else request.as_of
    wanted = USUAL | {name: periods for name, periods in request.indicators.items() if periods or name not in USUAL}
    history, *_ = fetcher.fetch(call("get_price_history", symbol=subject.symbol), *_calls(wanted, subject, end))
    if history.evidence is None:
        return no_data("the technicals", history)
    readings = _readings(fetcher, wanted, subject, end)
    return blocks(_trend(history.evidence, end), "\n".join(f"- {reading}" for reading in readings))


def indicators(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    end = request.when.periods[-1].last if request.when.periods else None
    return blocks(*_readings(fetcher, request.indicators, subject, end))


def _calls(wanted: dict[str, list[int]], subject: Subject, end: date | None) -> list[Call]:
    return [
        call(f"get_{name}", symbol=subject.symbol, period=period or None, end=end)
        for name, periods in wanted.items()
        for period in periods or [0]
    ]


def _readings(fetcher: Fetcher, wanted: dict[str, list[int]], subject: Subject, end: date | None) -> list[str]:
    readings = []
    for outcome in fetcher.fetch(*_calls(wanted, subject, end)):
        name, evidence = outcome.call.name.removeprefix("get_"), outcome.evidence
        if evidence is None:
            readings.append(no_data(f"the {NAMES[name]} of {subject}", outcome))
            continue
        last, period = date.fromisoformat(evidence.result.values["date"]), evidence.arguments.get("period")
        what = f"The {f'{period}-day ' if period else ''}{NAMES[name]} of {subject}"
        if end and end - last > LONGEST_CLOSURE:
            readings.append(f"{what} on {day(end)} is not available: the prices held end on {day(last)}.")
        else:
            readings.append(_reading(name, evidence, what, f"on {day(last)}"))
    return readings


def _reading(name: str, evidence: Evidence, what: str, dated: str) -> str:
    if name == "bollinger_bands":
        bands = facts(evidence, lower="a lower band of {}", middle="a middle band of {}", upper="an upper band of {}")
        return f"{what} had {bands} {dated}, with the close at {cite(evidence, 'close')}."
    level = cite(evidence, name)
    if level is None:
        return f"{what} is not available: the history is too short."
    if name == "rsi":
        zone = (
            "overbought"
            if level.value >= OVERBOUGHT
            else "oversold"
            if level.value <= OVERSOLD
            else "neither overbought nor oversold"
        )
        return f"{what} was {level} {dated}: {zone} by the usual reading."
    if name == "macd":
        signal = cite(evidence, "signal")
        against = f", {_side(level, signal)} its signal line, which stood at {signal}" if signal else ""
        return sentences(
            f"{what} was {level} {dated}{against}.",
            _last_cross(evidence),
        )
    if name in ("sma", "ema"):
        close = sure(evidence, "close")
        return f"{what} was {level} {dated}. The close was {close}, which is {_side(close, level)} it."
    return f"{what} was {level} {dated}."


def _side(one: Number, other: Number) -> str:
    return "above" if one.value > other.value else "below" if one.value < other.value else "level with"


def _last_cross(macd: Evidence) -> str:
    rows = [row for row in reversed(macd.result.rows) if row.get("histogram") is not None]
    for row, before in itertools.pairwise(rows):
        if (row["histogram"] > 0) != (before["histogram"] > 0):
            return f"It crossed {'above' if row['histogram'] > 0 else 'below'} on {day(row['key'])}."
    return ""


def _trend(history: Evidence, end: date | None) -> str:
    rows = history.result.rows
    last = close_before(rows, end or date.max)
    if last is None:
        return ""
    changes = []
    for months, label in ((1, "one month"), (3, "three months"), (12, "a year")):
        start = reach_back(When(recent=(months, "month")), date.fromisoformat(last["key"]))
        if start and (first := close_before(rows, start)) and first["close"] > 0:
            changes.append(f"{sure(history, 'close', last).growth_from(sure(history, 'close', first))} over {label}")
    return f"To {day(last['key'])}, the price changed by {listed(changes)}." if changes else ""
