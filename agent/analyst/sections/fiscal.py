"""Which rows of a statement a question means."""

from __future__ import annotations

import calendar
from datetime import date, timedelta

from agent.analyst.citing import day
from agent.analyst.understanding.measures import BALANCE, AskedMeasure
from agent.analyst.understanding.periods import NamedPeriod
from agent.analyst.understanding.request import Request
from agent.evidence.result import Row
from sandbox.vocabulary.periods import Period, period_phrase

# A year of 52 or 53 weeks ends within a week of the month's end.
DAYS_OF_SLACK = 7
YEARS_IN_A_TREND, QUARTERS_IN_A_TREND = 5, 8


class NotHeld(Exception):
    """The message finishes the sentence “… is not available”."""


def kinds(request: Request, measure: AskedMeasure) -> list[str]:
    """The `period` arguments with which to fetch the statements."""
    when = request.when
    if request.as_of:
        return ["annual"]
    if when.trailing or when.recent == (12, "month"):
        return ["quarter" if measure.tool == BALANCE else "ttm"]
    if when.quarterly or request.change == "sequential" or (when.recent and when.recent[1] == "quarter"):
        whole_years = any(period.quarter is None and period.month is None for period in when.periods)
        return ["quarter", "annual"] if whole_years and any(period.quarter for period in when.periods) else ["quarter"]
    if (
        measure.tool == BALANCE
        and not request.says("annual|year")
        and not when.trend
        and (not when.named or any(p.month for p in when.periods))
    ):
        return ["quarter", "annual"] if when.named else ["quarter"] if not request.change else ["annual"]
    return ["annual"]


def select(request: Request, rows: list[Row], *, instant: bool) -> list[Row]:
    """Oldest first."""
    when = request.when
    rows = sorted(rows, key=lambda row: row["period_end"])
    if not rows:
        raise NotHeld("for any period.")
    if when.year_to_date:
        raise NotHeld("for the year to date. Ask for a quarter, a fiscal year or the trailing twelve months.")
    if when.whole_history:
        return rows
    if request.as_of:
        if ended := [row for row in rows if row["period_end"] <= request.as_of.isoformat()]:
            return ended[-1:]
        raise NotHeld(f"that far back. {_held(rows)}")
    if when.trend and not when.named:
        return rows[-(QUARTERS_IN_A_TREND if period_of(rows[-1]).quarter else YEARS_IN_A_TREND) :]
    if when.periods:
        chosen = [row for period in when.periods for row in _named(period, rows, by_calendar=when.calendar)]
        if when.recent and len(chosen) == 1:
            return _recent(request, [row for row in rows if row["period_end"] <= chosen[0]["period_end"]])
        start, end = min(row["period_end"] for row in chosen), max(row["period_end"] for row in chosen)
        if when.since and len(when.periods) == 1:
            end = rows[-1]["period_end"]
        return [
            row for row in rows if (start <= row["period_end"] <= end if when.ranged or when.since else row in chosen)
        ][-1 if instant and start == end else 0 :]
    return _recent(request, rows)


def find(rows: list[Row], key: str) -> Row:
    for row in rows:
        if row["key"] == key:
            return row
    raise NotHeld(f"for {period_phrase(key)}. {_held(rows)}")


def earlier(key: str, *, sequential: bool) -> str:
    """The key of the period before, or of the same period a year before. A row that has only a date has neither."""
    if (period := Period.parse(key)) is None:
        raise NotHeld(f"for the period before {day(key)}, as the statements do not name their quarters.")
    return (period.previous() if sequential else period.year_before()).key


def period_of(row: Row) -> Period:
    """Year 0 stands for a row that has only a date, so that no question names it."""
    return Period.parse(row["key"]) or Period(0)


def _recent(request: Request, rows: list[Row]) -> list[Row]:
    count, unit = request.when.recent or (1, "quarter")
    per_year = 4 if period_of(rows[-1]).quarter else 1
    if (count, unit) == (12, "month") or request.when.recent is None:
        return rows[-1:]
    if unit not in ("quarter", "year", "last year") or count != int(count) or count < 1:
        raise NotHeld("for that stretch of time, as statements cover quarters and years.")
    # Growth over three years spans four annual figures.
    wanted = int(count) * (1 if unit == "quarter" else per_year) + bool(request.change and count > 1)
    if wanted > len(rows):
        raise NotHeld(f"that far back. {_held(rows)}")
    return rows[-wanted:]


def _named(period: NamedPeriod, rows: list[Row], *, by_calendar: bool) -> list[Row]:
    if period.month and period.fiscal:
        return [_quarter_ending_with(period.month, period.year, rows)]
    if period.month or (by_calendar and period.year):
        for row in rows:
            end = date.fromisoformat(row["period_end"])
            within = period.month and not period.day and period.first <= end <= period.last
            if within or abs((end - period.last).days) <= DAYS_OF_SLACK:
                return [row]
        raise NotHeld(
            f"for a period ending on {day(period.last)}, as no fiscal period that is held ends then. {_held(rows)}"
        )
    if period.year is None:
        if alike := [row for row in rows if period_of(row).quarter == period.quarter]:
            return alike[-1:]
        raise NotHeld(f"for Q{period.quarter}. {_held(rows)}")
    trailing = period_of(rows[-1]).trailing
    if period.quarter or trailing:
        return [find(rows, Period(period.year, period.quarter or 4, trailing).key)]
    quarters = [row for row in rows if period_of(row).year == period.year]
    quarterly = all(period_of(row).quarter for row in rows)
    return quarters if quarters and quarterly else [find(rows, Period(period.year).key)]


def _quarter_ending_with(month: int, fiscal_year: int | None, rows: list[Row]) -> Row:
    """The latest such quarter. One that runs a few days into the next month counts."""
    for row in reversed(rows):
        end = date.fromisoformat(row["period_end"]) - timedelta(DAYS_OF_SLACK)
        if end.month == month and fiscal_year in (None, period_of(row).year):
            return row
    raise NotHeld(f"for that {calendar.month_name[month]} quarter, as none that is held ends then. {_held(rows)}")


def _held(rows: list[Row]) -> str:
    first, last = (pick(rows, key=lambda row: row["period_end"]) for pick in (min, max))
    span = f"from {period_phrase(first['key'])} to {period_phrase(last['key'])}"
    return f"The statements held run {span}, ended {day(last['period_end'])}."
