"""Dates as people save them. Day and month are told apart by the whole column, or by being named."""

from __future__ import annotations

import calendar
import re
from datetime import datetime, timedelta
from typing import Literal

from agent.market.files.grids import Cell
from sandbox.vocabulary.periods import ISO_DATE

DateOrder = Literal["dmy", "mdy", "ymd"]
ORDERS: tuple[DateOrder, ...] = ("mdy", "dmy", "ymd")

MONTHS = {name.lower(): n for names in (calendar.month_abbr, calendar.month_name) for n, name in enumerate(names) if n}
MONTHS["sept"] = 9
TIME = re.compile(r"[T ,]+(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([AP]M)? ?(?:[A-Z]{1,4})?(?:[+-]\d\d:?\d\d)?$", re.I)
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.IGNORECASE)
PARTS = re.compile(r"(\d{1,4}|[a-z]{3,9})[-/., ]+(\d{1,4}|[a-z]{3,9})(?:[-/., ]+(\d{1,4}))?\.?")
COUNT = re.compile(r"\d{5,13}(?:\.\d+)?")
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
UNIX_EPOCH = datetime(1970, 1, 1)


def is_written_date(cell: Cell) -> bool:
    """True for a date that could not be a plain number."""
    return isinstance(cell, str) and not COUNT.fullmatch(cell) and any(parse(cell, order) for order in ORDERS)


def parse(cell: Cell, order: DateOrder) -> datetime | None:
    """The date and time as written, whatever the zone. `order` settles only what the spelling leaves open."""
    text = str(cell)
    if len(text) > 60:
        return None
    try:
        if ISO_DATE.fullmatch(text):
            return datetime.fromisoformat(text)
        if COUNT.fullmatch(text):
            return _counted(float(text))
        time = TIME.search(text)
        day = _spelled(WEEKDAY.sub("", text[: time.start()] if time else text).lower(), order)
        if day and time:
            hour = int(time[1]) % 12 + 12 * (time[4].upper() == "PM") if time[4] else int(time[1])
            return day.replace(hour=hour, minute=int(time[2]), second=int(time[3] or 0))
        return day
    except ValueError:
        return None


def early_unix_times(cells: list[Cell]) -> list[str] | None:
    """A column of Unix times that reaches back before March 1973, as ISO dates. None for any other column.

    One such count could be a spreadsheet's serial or a year and month. A whole column of whole minutes could not.
    """
    counts = []
    for cell in map(str, cells):
        if not re.fullmatch(r"-?\d{1,13}(?:\.0)?", cell) or float(cell) % 60:
            return None
        counts.append(float(cell))
    per_second = 1_000 if any(abs(count) >= 5e9 for count in counts) else 1
    seconds = [count / per_second for count in counts]
    if len(seconds) < 2 or min(seconds) >= 1e8 or max(map(abs, seconds)) >= 5e9:
        return None
    if all(0 < count < 80_000 for count in counts) or all(18_000_101 <= count <= 21_001_231 for count in counts):
        return None
    return [(UNIX_EPOCH + timedelta(seconds=count)).isoformat() for count in seconds]


def _counted(count: float) -> datetime | None:
    if count < 80_000:
        return SPREADSHEET_EPOCH + timedelta(days=count)
    if 18_000_101 <= count <= 21_001_231:
        return datetime.strptime(str(int(count)), "%Y%m%d")
    if 1e8 <= count < 5e9:
        return UNIX_EPOCH + timedelta(seconds=count)
    return UNIX_EPOCH + timedelta(milliseconds=count) if 1e11 <= count < 5e12 else None


def _spelled(text: str, order: str) -> datetime | None:
    match = PARTS.fullmatch(re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text))
    if not match:
        return None
    first, second, third = match.groups()
    if third is None:
        if first.isalpha() and len(second) == 4:
            return datetime(int(second), _month(first), 1)
        return datetime(int(first), _month(second), 1) if re.fullmatch(r"[12]\d{3}-\d\d", text) else None
    if first.isalpha():
        order = "mdy"
    elif len(first) == 4:
        order = "ymd"
    elif second.isalpha():
        order = "dmy"
    parts = dict(zip(order, (first, second, third), strict=True))
    if len(parts["y"]) not in (2, 4) or len(parts["d"]) > 2:
        return None
    year = int(parts["y"])
    if year < 100:
        year += 2000 if 2000 + year <= datetime.now().year + 1 else 1900
    return datetime(year, _month(parts["m"]), int(parts["d"]))


def _month(text: str) -> int:
    return MONTHS.get(text) or int(text)
