"""The time that a table's headings name, and the fiscal period that it falls in."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from sandbox.vocabulary.periods import MONTH, Period, month_number

_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_MONTHS = {"three": 3, "six": 6, "nine": 9, "twelve": 12, "one": 1}
_WEEKS = {
    "twelve": 12,
    "thirteen": 13,
    "fourteen": 14,
    "sixteen": 16,
    "twenty": 26,
    "thirty": 39,
    "forty": 40,
    "fifty": 52,
}
_PART = re.compile(
    rf"""\b(?:
        (?P<slashed>(?:1[0-2]|0?[1-9])/\d\d?/(?:\d{{4}}|\d\d))
      | (?P<day_first>\d\d?)[ ](?P<month_after>{MONTH})
      | (?P<month>{MONTH})(?:[ ]?(?P<day>\d\d?)(?!\d))?
      | (?P<count>\d\d?|{"|".join(_MONTHS | _WEEKS)})(?:-[a-z]+)??[ -](?:fiscal[ ])?(?P<unit>month|week)s?
        (?:[ -]periods?)?(?=[ ]end|$|[ ]and[ ])
      | (?P<first_of_two>three)-?(?=[ ]and[ ](?:six|nine|twelve))
      | (?P<ordinal>{"|".join(_ORDINALS)})[ -](?:fiscal[ ])?quarter
      | (?:Q(?P<quarter>[1-4])|(?P<leading>[1-4])Q)(?:[ ]?['’]?(?P<quarter_year>\d\d)(?!\d))?
      | (?P<quarter_ended>quarters?(?=[ ]end))
      | (?P<to_date>year[ -]to[ -]date|YTD)
      | FY[ ]?['’]?(?P<short_year>(?:20)?\d\d)
      | (?P<whole_year>(?:fiscal[ ]|full[ -])?years?(?=[ ]end|[ ](?:19|20)\d\d|$)|fiscal(?=[ ](?:19|20)\d\d|$))
      | (?P<year>(?:19[5-9]|20\d)\d)
    )(?![\w%]|[.,]\d{{3}}\b)""",
    re.VERBOSE | re.IGNORECASE,
)
_LINKS = re.compile(r"\b(?:as|at|of|and|or|for|the|end(?:ed|ing)|periods?|unaudited|fiscal|on)\b|[\s,:()]", re.I)
_QUARTER_DAYS = 91.3


class When(NamedTuple):
    """What is said of a time. `months` is the length of a period, and None for a balance or where nothing is said."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    months: int | None = None
    quarter: int | None = None
    to_date: bool | None = None

    @property
    def end(self) -> date | None:
        with suppress(ValueError):
            return date(self.year, self.month, self.day) if self.year and self.month and self.day else None
        return None

    @staticmethod
    def between(start: str | None, end: str) -> When:
        last = date.fromisoformat(end)
        months = max(1, round((last - date.fromisoformat(start)).days / _QUARTER_DAYS) * 3) if start else None
        return When(last.year, last.month, last.day, months)


class Calendar(NamedTuple):
    """`year_end` is a month and a day, if known. `offset` is -1 where a year is named for the one in which it begins.

    In an `annual` report, a column headed by a year alone is that fiscal year.
    """

    year_end: tuple[int, int] | None = None
    offset: int = 0
    annual: bool = False

    @staticmethod
    def around(end: When, year: int, quarter: int) -> Calendar:
        """The calendar in which this quarter of this fiscal year ends on that day."""
        assert end.end
        year_end = end.end + timedelta((4 - quarter) * _QUARTER_DAYS)
        offset = year - (year_end - timedelta(10)).year
        return Calendar((year_end.month, year_end.day), -1 if offset == -1 else 0, quarter == 4)

    def period(self, when: When) -> Period | None:
        if when.year and not when.month:
            if when.quarter:
                to_date = bool(when.to_date) and when.quarter > 1
                return (
                    Period(when.year, when.quarter, to_date=to_date) if not when.to_date or when.quarter < 4 else None
                )
            is_year = not when.to_date and (when.months == 12 or (self.annual and when.months is None))
            return Period(when.year) if is_year else None
        if not when.end or not self.year_end:
            return None
        month, day = self.year_end
        ends = (date(when.end.year + n, month, 1) + timedelta(day - 1) for n in (-1, 0, 1))
        year_end = next(end for end in ends if (end - when.end).days > -_QUARTER_DAYS / 2)
        days_left = (year_end - when.end).days
        quarter = 4 - round(days_left / _QUARTER_DAYS)
        # Quarters of twelve weeks end up to three weeks from where even ones would.
        if not 1 <= quarter <= 4 or abs(days_left - (4 - quarter) * _QUARTER_DAYS) > (25 if when.months else 8):
            return None
        year = (year_end - timedelta(10)).year + self.offset
        months = 3 * quarter if when.to_date else when.months
        if quarter == 4 and months in (None, 12):
            return Period(year)
        if months in (None, 3):
            return Period(year, quarter)
        if months in (12, 3 * quarter):
            return Period(year, quarter, trailing=months == 12, to_date=months != 12)
        return None


@lru_cache(maxsize=4096)
def times_in(text: str) -> tuple[frozenset[int], ...]:
    """Every value that the text gives to each field of `When`."""
    found: dict[str, set[int]] = {name: set() for name in When._fields}
    for match in _PART.finditer(text):
        for name, value in _fields(match).items():
            found[name].add(value)
    if found["quarter"] or found["to_date"]:
        found["months"].discard(12)  # "First quarter fiscal year 2023" is no year.
    return tuple(frozenset(values) for values in found.values())


def when_of(texts: Iterable[str]) -> When:
    """Each field from the first text that gives it. One that gives two, as "2024 vs. 2023" does, names no one time."""
    chosen: list[int | None] = [None] * len(When._fields)
    for text in texts:
        for index, values in enumerate(times_in(text)):
            if chosen[index] is None and values:
                if len(values) > 1:
                    return When()
                chosen[index] = min(values)
    return When(*chosen)  # type: ignore[arg-type]


def days_in(text: str) -> list[When]:
    """Each whole date that the text gives."""
    return [when_of([match[0]]) for match in re.finditer(rf"{MONTH} \d\d?, \d{{4}}|\d\d? {MONTH} \d{{4}}", text)]


def names_a_time(text: str) -> bool:
    return any(times_in(text))


@lru_cache(maxsize=4096)
def only_a_time(text: str) -> bool:
    return names_a_time(text) and not _LINKS.sub("", _PART.sub("", text)).strip(".")


def without_time(text: str) -> str:
    bare = _PART.sub("\0", text)
    return " ".join(re.sub(rf"(?:{_LINKS.pattern})*\0(?:{_LINKS.pattern}|[\0.])*", " ", bare, flags=re.I).split())


def _fields(match: re.Match[str]) -> dict[str, int]:
    if match["slashed"]:
        month, day, year = map(int, match["slashed"].split("/"))
        return {"year": year if year > 99 else year + (2000 if year < 70 else 1900), "month": month, "day": day}
    if name := match["month"] or match["month_after"]:
        written_day = match["day"] or match["day_first"]
        if name == "may" and not written_day:
            return {}
        return {"month": month_number(name)} | ({"day": int(written_day)} if written_day else {})
    if count := (match["count"] or "").lower():
        if match["unit"].lower() == "month":
            return {"months": int(count) if count.isdigit() else _MONTHS.get(count, 1)}
        return {"months": max(1, round((int(count) if count.isdigit() else _WEEKS.get(count, 1)) / 13) * 3)}
    if match["ordinal"]:
        return {"quarter": _ORDINALS[match["ordinal"].lower()]}
    if number := match["quarter"] or match["leading"]:
        return {"quarter": int(number)} | ({"year": 2000 + int(match["quarter_year"])} if match["quarter_year"] else {})
    if match["short_year"]:
        return {"year": 2000 + int(match["short_year"][-2:]), "months": 12}
    if match["year"]:
        return {"year": int(match["year"])}
    return (
        {"to_date": True}
        if match["to_date"]
        else {"months": 3 if match["quarter_ended"] or match["first_of_two"] else 12}
    )
