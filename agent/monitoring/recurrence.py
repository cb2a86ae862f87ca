"""When a schedule is next due.

Days are counted on the owner's calendar, and each gets one instant. So daylight saving neither skips nor doubles: a
time that the clocks jump over comes that much later, and of a time that they show twice the first counts.
"""

from __future__ import annotations

import calendar
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from agent.models import Schedule

Repeat = Schedule.Repeat
DAYS_IN_A_MONTH = 365.25 / 12
TIMES_A_MONTH = {
    Repeat.DAILY.value: DAYS_IN_A_MONTH,
    Repeat.WEEKDAYS.value: DAYS_IN_A_MONTH * 5 / 7,
    Repeat.WEEKLY.value: DAYS_IN_A_MONTH / 7,
    Repeat.MONTHLY.value: 1.0,
}


def next_after(schedule: Schedule, moment: datetime) -> datetime | None:
    """In UTC. None for a schedule that filings fire."""
    if schedule.repeat == Repeat.FILING:
        return None
    zone = ZoneInfo(schedule.zone)
    # Yesterday's time can fall today, where the clocks jump over midnight.
    day = moment.astimezone(zone).date() - timedelta(days=1)
    while True:
        due = datetime.combine(day, schedule.time, zone).astimezone(UTC)
        if due > moment and _falls_on(schedule, day):
            return due
        day += timedelta(days=1)


def _falls_on(schedule: Schedule, day: date) -> bool:
    match schedule.repeat:
        case Repeat.WEEKDAYS:
            return day.weekday() < calendar.SATURDAY
        case Repeat.WEEKLY:
            return day.weekday() == schedule.weekday
        case Repeat.MONTHLY:
            return day.day == min(schedule.day, calendar.monthrange(day.year, day.month)[1])
    return True


def in_words(schedule: Schedule) -> str:
    if schedule.repeat == Repeat.FILING:
        return (
            f"When {' or '.join(schedule.symbols) or 'a company on the watchlist'} files a 10-K, 10-Q or earnings 8-K"
        )
    days = {
        Repeat.DAILY.value: "Every day",
        Repeat.WEEKDAYS.value: "On weekdays",
        Repeat.WEEKLY.value: f"Every {calendar.day_name[schedule.weekday]}",
        Repeat.MONTHLY.value: "On the last day of each month"
        if schedule.day == 31
        else f"On day {schedule.day} of each month",
    }[schedule.repeat]
    return f"{days} at {schedule.time:%H:%M}, {schedule.zone.replace('_', ' ')}"
