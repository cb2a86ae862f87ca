"""Twelve months to any day, from the fiscal periods around it, so that companies with different years compare."""

from __future__ import annotations

from collections.abc import Sequence

from agent.analysis.accounts import days_from
from agent.evidence.result import Row

# A year of 52 or 53 weeks ends within a week of its month's end.
SAME_DAY = 7
LONGEST_YEAR = 375

Weights = list[tuple[Row, float]]


def weights_to(rows: Sequence[Row], day: str, reach: int = SAME_DAY) -> Weights:
    """The twelve-month periods that end either side of `day`, each weighed by its nearness. Empty if one is lacking.

    Where `day` is not between two periods, one that ends within `reach` days of it stands in.
    """
    ends = sorted(((days_from(day, row["period_end"]), row) for row in rows), key=lambda pair: abs(pair[0]))
    before = next((pair for pair in ends if pair[0] < 0), None)
    after = next((pair for pair in ends if pair[0] > 0), None)
    if before and after and abs(ends[0][0]) > SAME_DAY and (apart := after[0] - before[0]) <= LONGEST_YEAR:
        return [(before[1], after[0] / apart), (after[1], -before[0] / apart)]
    return [(ends[0][1], 1)] if ends and abs(ends[0][0]) <= reach else []


def weighted(weights: Weights, field: str) -> float | None:
    if not weights or any(row.get(field) is None for row, _ in weights):
        return None
    return sum(row[field] * weight for row, weight in weights)
