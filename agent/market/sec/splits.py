"""The share basis of each filing.

A split shows where a filing repeats an earlier period with more shares and proportionally less EPS. The ratio that
companies declare only confirms it: it is tagged under several dates, and often before the split takes effect.
Where a filing repeats nothing, a count for part of a year is set against the count filed earlier for all of it.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from math import isclose, prod
from statistics import median_low
from typing import NamedTuple

from agent.market.sec.concepts import PER_SHARE
from agent.market.sec.facts import Fact, Facts, days_between

Repeats = dict[str, list[tuple[Fact, Fact]]]
USUAL_RATIOS = (1.25, 4 / 3, 1.5, 2.5, *range(2, 101))


class Split(NamedTuple):
    first_filed: str
    ratio: float


def factor_since(splits: list[Split], filed: str) -> float:
    """How many shares on the latest basis one share in a filing of that date has become."""
    return prod(split.ratio for split in splits if split.first_filed > filed)


def find_splits(facts: Facts) -> list[Split]:
    averages = _repeats(facts, ("shares_basic", "shares_diluted"))
    outstanding = _repeats(facts, ("shares_outstanding",))
    earnings = _repeats(facts, PER_SHARE)
    declared = [ratio for value in facts.declared_split_ratios() for ratio in (value, 1 / value) if value != 1]
    splits: list[Split] = []
    overlaps = _overlaps(facts)
    for filed in sorted({*averages, *outstanding, *earnings, *overlaps}):
        counts = averages.get(filed) or outstanding.get(filed, [])
        growth = [new.value / (old.value * factor_since(splits, old.filed)) for old, new in counts]
        per_share = [(old.value, factor_since(splits, old.filed), new.value) for old, new in earnings.get(filed, [])]
        if growth or per_share:
            ratio = _ratio(median_low(growth) if growth else None, per_share, declared)
        else:
            ratio = _whole_multiple(overlaps.get(filed, []), splits)
        if ratio:
            splits.append(Split(filed, ratio))
    return splits


def _whole_multiple(counts: list[tuple[Fact, Fact]], splits: list[Split]) -> int | None:
    """Only a rise counts. A year's early months may have far fewer shares than the year, as before a listing."""
    growth = [new.value / (old.value * factor_since(splits, old.filed)) for old, new in counts]
    ratio = round(median_low(growth)) if growth else 0
    return ratio if 2 <= ratio <= 20 and all(isclose(each, ratio, rel_tol=0.02) for each in growth) else None


def _overlaps(facts: Facts) -> Repeats:
    """By filing date, each average count that is first given after its whole year's was, paired with the year's."""
    overlaps: Repeats = defaultdict(list)
    for counts in map(facts.line, ("shares_basic", "shares_diluted")):
        years = {end: versions[0] for (end, quarters), versions in counts.items() if quarters == 4}
        for (end, _), (part, *_) in counts.items():
            for year_end, year in years.items():
                if end < year_end and year.filed < part.filed and year.value and days_between(end, year_end) < 300:
                    overlaps[part.filed].append((year, part))
    return overlaps


def _ratio(growth: float | None, per_share: list[tuple[float, float, float]], declared: list[float]) -> float | None:
    if growth is None:
        return next((r for r in declared if _explains(r, per_share) and not _explains(1, per_share)), None)
    if growth <= 0 or isclose(growth, 1, rel_tol=0.015):
        return None
    usual = [ratio for value in USUAL_RATIOS for ratio in (value, 1 / value)]
    ratio = next((r for r in (*declared, *usual) if isclose(r, growth, rel_tol=0.005)), growth)
    # A count that was once tagged in thousands changes too, but leaves EPS as it was.
    if _explains(ratio, per_share) and (ratio in declared or not _explains(1, per_share)):
        return ratio
    return ratio if ratio in declared and not _explains(1, per_share) else None


def _explains(ratio: float, per_share: list[tuple[float, float, float]]) -> bool:
    """Whether most of the repeated EPS figures fell by this ratio, allowing for their rounding to cents."""
    agree = [
        isclose(old / factor / ratio, new, rel_tol=0.005, abs_tol=0.0051 * (1 + 1 / factor / ratio))
        for old, factor, new in per_share
    ]
    return sum(agree) > len(agree) / 2


def _repeats(facts: Facts, lines: tuple[str, ...]) -> Repeats:
    """By filing date, each figure that a filing repeats, after the version before it."""
    repeats: Repeats = defaultdict(list)
    for line in lines:
        for versions in facts.line(line).values():
            for old, new in pairwise(versions):
                if old.value and new.value and old.filed < new.filed:
                    repeats[new.filed].append((old, new))
    return repeats
