"""A portfolio's results for each day, month or year of its span."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from agent.analysis.portfolio.results import Performance
from agent.evidence.result import Row

Step = Literal["day", "month", "year"]


def by_period(found: Performance, step: Step) -> list[Row]:
    """Each runs from the last close of the one before, and the first from the start of the span."""
    length = {"year": 4, "month": 7, "day": 10}[step]
    ends = {str(day)[:length]: index for index, day in enumerate(found.days)}
    rows, start = [], 0
    value_before = invested_before = found.opening_value
    for key, end in ends.items():
        value, invested = found.values[end], found.invested[end]
        deposited = _less(invested, invested_before)
        row = {
            "key": key,
            "value": value,
            "net_deposits": deposited,
            "gain": _less(_less(value, value_before), deposited),
        }
        row["twr"] = _return(found.growth, start, end)
        if found.benchmark:
            row["benchmark_return"] = _return(found.benchmark.growth, start, end)
        if step != "day":
            row |= {"period_start": str(found.days[start]), "period_end": str(found.days[end])}
        rows.append(row)
        start, value_before, invested_before = end, value, invested
    return rows


def _less(amount: float | None, other: float | None) -> float | None:
    return None if amount is None or other is None else round(amount - other, 8)


def _return(growth: Sequence[float | None], start: int, end: int) -> float | None:
    before, after = growth[start], growth[end]
    return after / before - 1 if before and after is not None else None
