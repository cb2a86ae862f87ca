from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.models import Schedule
from agent.monitoring.recurrence import in_words, next_after

# Among them, clocks that change at midnight, by half an hour, by two hours, and around Ramadan.
ZONES = st.sampled_from(
    [
        *("America/New_York", "Europe/London", "Australia/Sydney", "America/Santiago", "America/Nuuk", "Asia/Beirut"),
        *("Australia/Lord_Howe", "Antarctica/Troll", "Africa/Casablanca", "Pacific/Chatham", "Asia/Kolkata", "UTC"),
    ]
)
TIMES = st.builds(time, st.sampled_from([0, 1, 2, 3, 8, 23]), st.sampled_from([0, 15, 30, 59]))
YEARS = st.integers(2024, 2032)


def times_in(year, schedule):
    """Those of the year's days, each found from the one before, as a worker finds them."""
    zone, found = ZoneInfo(schedule.zone), []
    moment = datetime(year, 1, 1, tzinfo=zone).astimezone(UTC) - timedelta(seconds=1)
    while (moment := next_after(schedule, moment)).astimezone(zone).year == year:
        found.append(moment)
    return found


@given(ZONES, TIMES, YEARS)
def test_a_daily_schedule_fires_once_for_each_day_whatever_the_clocks_do(zone, at, year):
    found, clock = times_in(year, Schedule(repeat="daily", time=at, zone=zone)), ZoneInfo(zone)
    assert len(found) == (date(year + 1, 1, 1) - date(year, 1, 1)).days
    for number, moment in enumerate(found):
        wanted, shown = datetime.combine(date(year, 1, 1) + timedelta(days=number), at), moment.astimezone(clock)
        jump = shown.utcoffset() - (moment - timedelta(hours=2, seconds=1)).astimezone(clock).utcoffset()
        assert shown.replace(tzinfo=None) - wanted in (timedelta(0), max(jump, timedelta(0))) and shown.fold == 0


@given(ZONES, TIMES, YEARS, st.integers(0, 360), st.integers(0, 86_399))
def test_the_next_time_does_not_depend_on_when_a_worker_asks(zone, at, year, day, seconds):
    schedule = Schedule(repeat="daily", time=at, zone=zone)
    this, following = times_in(year, schedule)[day : day + 2]
    assert next_after(schedule, this + (following - this) * seconds / 86_400) == following


@given(ZONES, YEARS, st.integers(1, 31), st.integers(0, 6))
def test_weeks_and_months(zone, year, day, weekday):
    def days(repeat):
        schedule = Schedule(repeat=repeat, time=time(2, 30), zone=zone, day=day, weekday=weekday)
        return [moment.astimezone(ZoneInfo(zone)).date() for moment in times_in(year, schedule)]

    every_day = days("daily")
    assert days("weekdays") == [each for each in every_day if each.isoweekday() <= 5]
    assert days("weekly") == [each for each in every_day if each.weekday() == weekday]
    assert days("monthly") == [max(d for d in every_day if d.month == m and d.day <= day) for m in range(1, 13)]


@pytest.mark.parametrize(
    ("at", "after", "expected"),
    [
        # On 8 March 2026 New York goes from 02:00 to 03:00, and on 1 November from 02:00 back to 01:00.
        (time(2, 30), "2026-03-08T00:00Z", "2026-03-08T07:30Z"),
        (time(2, 30), "2026-03-08T07:30Z", "2026-03-09T06:30Z"),
        (time(1, 30), "2026-11-01T00:00Z", "2026-11-01T05:30Z"),
        (time(1, 30), "2026-11-01T05:30Z", "2026-11-02T06:30Z"),
    ],
)
def test_new_yorks_changes(at, after, expected):
    schedule = Schedule(repeat="daily", time=at, zone="America/New_York")
    assert next_after(schedule, datetime.fromisoformat(after)) == datetime.fromisoformat(expected)


def test_a_schedule_in_words():
    weekly = Schedule(repeat="weekly", weekday=4, time=time(16, 5), zone="America/New_York")
    assert in_words(weekly) == "Every Friday at 16:05, America/New York"
