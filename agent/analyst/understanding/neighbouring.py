"""Periods that a follow-up names by the last one: “the year before”, “a quarter later”, “the next day”."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from agent.analyst.understanding.periods import MONTHS_IN, NamedPeriod, When
from agent.analyst.understanding.scanner import COUNT, number

_UNIT = r"(?:fiscal |calendar |trading )?(?:day|week|month|quarter|year)"
_LATER = "after|later|next|following"
NEIGHBOUR = re.compile(
    # After a word such as “from” or “against”, the other period is one to compare with.
    r"\b(?P<compared>(?:from|over|vs\.?|versus|against|than|to|with|since) )?(?:(?:in|on|for) )?"
    rf"(?:(?:(?:the|an?|(?P<count>{COUNT})) )?{_UNIT}s? (?:before|earlier|prior|after|later|(?P<ago>ago))"
    rf"(?: that| it)?(?! \w*\d| last)|(?:(?:the )?(?:prior|previous|preceding|following)|the next) {_UNIT})\b(?:'s)?",
    re.IGNORECASE,
)
MOST_STEPS = 100


def moved(when: When, words: re.Match[str]) -> When | None:
    """The period that the words lead to, with the one of `when` too if they compare the two.

    None unless `when` is one period that can be counted from in that unit. “Ago” counts from today instead.
    """
    said, count = words[0].lower(), number(words["count"] or "1")
    if len(when.periods) != 1 or when.since or when.until or when.recent or words["ago"]:
        return None
    if count not in range(1, MOST_STEPS):
        return None
    steps = int(count) if re.search(_LATER, said) else -int(count)
    unit = next(each for each in ("day", "week", *MONTHS_IN) if each in said)
    period = _moved(when.periods[0], unit, steps, trading=count == 1 or "trading" in said)
    if period is None:
        return None
    periods = [period, *when.periods] if words["compared"] else [period]
    return replace(when, periods=sorted(periods, key=lambda each: each.first))


def _moved(period: NamedPeriod, unit: str, steps: int, *, trading: bool) -> NamedPeriod | None:
    if period.year is None:
        return None
    if unit in ("day", "week"):
        if not period.day or (unit == "day" and trading and abs(steps) > 1):
            return None
        day = period.last + timedelta(steps * (7 if unit == "week" else 1))
        while unit == "day" and trading and day.weekday() >= 5:
            day += timedelta(steps)
        return replace(period, year=day.year, month=day.month, day=day.day)
    months = steps * MONTHS_IN[unit]
    if months % (3 if period.quarter or period.ends_quarter else 1 if period.month else 12):
        return None
    if period.ends_quarter and period.fiscal and months % 12:
        return None  # Only the company's calendar says which fiscal year that quarter is in.
    day = date(period.year, period.month or period.first.month, period.day or 1) + relativedelta(months=months)
    return replace(
        period,
        year=day.year,
        quarter=period.quarter and (day.month + 2) // 3,
        month=period.month and day.month,
        day=period.day and day.day,
    )
