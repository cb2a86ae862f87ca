"""Periods as prose names them: "fiscal 2025", "Q3 FY26", "the fourth quarter", "26 January 2025"."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from sandbox.vocabulary.periods import MONTH, month_number

_ORDINALS = {"first": 1, "opening": 1, "second": 2, "third": 3, "fourth": 4, "final": 4}
_YEAR = r"(?:19|20)\d\d"
MENTION = re.compile(
    rf"""(?:
        (?P<iso>{_YEAR}-\d\d-\d\d)
      | (?P<day_first>\d\d?[ ])?(?P<month>{MONTH})(?:[ ](?P<day>\d\d?)(?:st|nd|rd|th)?\b)?
        (?:,?[ ](?P<of_year>{_YEAR}))?
      | (?:Q(?P<quarter>[1-4])|(?P<leading>[1-4])Q
          |(?P<ordinal>(?i:{"|".join(_ORDINALS)}))[ -](?:fiscal[ ])?(?i:quarter))
        (?:[ ]?['’]?(?P<short>\d\d)(?![\d%.,]\d|%))?(?:(?=FY|{_YEAR})|(?!\w))
      | (?:(?P<fiscal>FY[ ]?['’]?|(?i:fiscal[ ](?:year[ ])?))(?P<named>{_YEAR}|\d\d)
          |(?P<year>{_YEAR}))
        A?(?:(?=Q[1-4])|(?!\w))
    )""",
    re.VERBOSE,
)


class When(NamedTuple):
    """What words say of a time. Each part is 0 or empty where they do not say.

    `year` is the calendar's where there is a `month`, and may be either unless it is `fiscal`. `length` is `quarter`,
    `year`, `trailing` or `to_date`. `back` counts quarters before all that: "a year earlier" is 4.
    """

    year: int = 0
    quarter: int = 0
    fiscal: bool = False
    month: int = 0
    day: int = 0
    length: str = ""
    back: int = 0
    latest: bool = False
    unclear: bool = False

    @property
    def date(self) -> date | None:
        with suppress(ValueError):
            return date(self.year, self.month, self.day)
        return None

    @property
    def is_named(self) -> bool:
        return bool(self.year or self.quarter or self.month)

    def joined(self, other: When) -> When:
        """Both as one time, as in "the fourth quarter" "of FY2025". It is unclear if they cannot both hold."""
        if self.year and other.year and bool(self.month) != bool(other.month):
            # In "FY2025 (ended 26 January 2025)" the date only repeats the name.
            return other.joined(When(length=self.length)) if self.month else self
        clash = any(mine and theirs and mine != theirs for mine, theirs in zip(self[:5], other[:5], strict=True))
        both = When(*(mine or theirs for mine, theirs in zip(self, other, strict=True)))  # type: ignore[arg-type]
        lengths = (length for length in ("trailing", "to_date", "quarter") if length in (self.length, other.length))
        return both._replace(length=next(lengths, both.length), unclear=both.unclear or clash)


def when_of(match: re.Match[str]) -> When:
    if match["iso"]:
        year, month, day = map(int, match["iso"].split("-"))
        return When(year, month=month, day=day)
    if match["month"]:
        day = int(match["day_first"] or match["day"] or 0)
        return When(int(match["of_year"] or 0), month=month_number(match["month"]), day=day)
    year = int(match["short"] or match["named"] or match["year"] or 0)
    quarter = int(match["quarter"] or match["leading"] or _ORDINALS.get((match["ordinal"] or "").lower(), 0))
    return When(year + 2000 * (0 < year < 100), quarter, bool(match["fiscal"]), length="quarter" if quarter else "")


def days_in(text: str) -> list[date]:
    return [day for match in MENTION.finditer(text) if (day := when_of(match).date)]
