"""Which rows of a statement a question means."""

from __future__ import annotations

from datetime import date

from agent.analyst.citing import day
from agent.analyst.understanding.measures import BALANCE, Measure
from agent.analyst.understanding.periods import Period
from agent.analyst.understanding.request import Request
from agent.evidence.result import Row

# A year of 52 or 53 weeks ends within a week of the month's end.
DAYS_OF_SLACK = 7


class NotHeld(Exception):
    """The message finishes the sentence “… is not available”."""


def kinds(request: Request, measure: Measure) -> list[str]:
    """The `period` arguments with which to fetch the statements."""
    when = request.when
    if when.trailing or when.recent == (12, "month"):
        return ["quarter" if measure.tool == BALANCE else "ttm"]
    if when.quarterly or request.change == "sequential" or (when.recent and when.recent[1] == "quarter"):
        whole_years = any(period.quarter is None and period.month is None for period in when.periods)
        return ["quarter", "annual"] if whole_years and any(period.quarter for period in when.periods) else ["quarter"]
    if (
        measure.tool == BALANCE
        and not request.says("annual|year")
        and (not when.named or any(p.month for p in when.periods))
    ):
        return (
            ["quarter", "annual"]
            if when.named
            else ["quarter"]
            if request.says("latest|current|now|have|has|is")
            else ["annual"]
        )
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
    raise NotHeld(f"for {label(key)}. {_held(rows)}")


def earlier(key: str, *, sequential: bool) -> str:
    """The period before, or the same period of the year before."""
    prefix = "TTM" if key.startswith("TTM") else "FY"
    year, _, quarter = key.removeprefix(prefix).partition("Q")
    if not quarter:
        return f"{prefix}{int(year) - 1}"
    count = int(year) * 4 + int(quarter) - 1 - (1 if sequential else 4)
    return f"{prefix}{count // 4}Q{count % 4 + 1}"


def label(key: str) -> str:
    year, _, quarter = key.replace("TTM", "FY").partition("Q")
    return f"{'the twelve months to ' * key.startswith('TTM')}Q{quarter} {year}" if quarter else year


def _recent(request: Request, rows: list[Row]) -> list[Row]:
    count, unit = request.when.recent or (1, "quarter")
    per_year = 4 if "Q" in rows[-1]["key"] else 1
    if (count, unit) == (12, "month") or request.when.recent is None:
        return rows[-1:]
    if unit not in ("quarter", "year", "last year") or count != int(count) or count < 1:
        raise NotHeld("for that stretch of time, as statements cover quarters and years.")
    # Growth over three years spans four annual figures.
    wanted = int(count) * (1 if unit == "quarter" else per_year) + bool(request.change and count > 1)
    if wanted > len(rows):
        raise NotHeld(f"that far back. {_held(rows)}")
    return rows[-wanted:]


def _named(period: Period, rows: list[Row], *, by_calendar: bool) -> list[Row]:
    if period.month or (by_calendar and period.year):
        for row in rows:
            end = date.fromisoformat(row["period_end"])
            within = period.month and not period.day and period.first <= end <= period.last
            if within or abs((end - period.last).days) <= DAYS_OF_SLACK:
                return [row]
        raise NotHeld(
            f"for a period ending on {day(period.last)}, as no fiscal period that is held ends then. {_held(rows)}"
        )
    prefix = "TTM" if rows[-1]["key"].startswith("TTM") else "FY"
    if period.year is None:
        return [row for row in rows if row["key"].endswith(f"Q{period.quarter}")][-1:] or [
            find(rows, f"FYQ{period.quarter}")
        ]
    if period.quarter or prefix == "TTM":
        return [find(rows, f"{prefix}{period.year}Q{period.quarter or 4}")]
    quarters = [row for row in rows if row["key"].startswith(f"FY{period.year}Q")]
    return quarters if quarters and all("Q" in row["key"] for row in rows) else [find(rows, f"FY{period.year}")]


def _held(rows: list[Row]) -> str:
    first, last = (pick(rows, key=lambda row: row["period_end"]) for pick in (min, max))
    return (
        f"The statements held run from {label(first['key'])} to {label(last['key'])}, ended {day(last['period_end'])}."
    )
