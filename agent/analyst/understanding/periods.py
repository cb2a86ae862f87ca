"""Dates, fiscal periods and stretches of time in a question."""

from __future__ import annotations

import calendar
import re
from dataclasses import dataclass, field
from datetime import date

from agent.analyst.understanding.scanner import COUNT, Scanner, number
from sandbox.vocabulary.periods import MONTH, month_number

NAMED_MONTH = f"(?P<m>{MONTH})"
DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
YEAR = r"(?P<y>(?:19|20)\d\d)"
DATES = (
    rf"{YEAR}[-/](?P<m>\d\d?)[-/]{DAY}",
    rf"{NAMED_MONTH} {DAY},? {YEAR}",
    rf"{DAY}[ -](?:of )?{NAMED_MONTH},?[ -]{YEAR}",
    rf"(?P<m>\d\d?)[/.](?P<d>1[3-9]|[23]\d|(?P=m))[/.]{YEAR}",
    rf"(?P<d>1[3-9]|[23]\d)[/.](?P<m>\d\d?)[/.]{YEAR}",
)
ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "final": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
QUARTER = rf"(?:fiscal )?(?P<q>F?Q[1-4]|[1-4]Q|(?:{'|'.join(ORDINALS)})[ -](?:fiscal )?quarter|last quarter(?= of))"
FISCAL = r"(?P<fiscal>FY ?'?|(?:fiscal|financial)(?: year)? )"
FISCAL_YEAR = rf"(?:{FISCAL}|')?(?P<y>(?:19|20)\d\d|(?:(?<=[YyQq'])|(?<=FY )|(?<=Q\d))\d\d)"
QUARTERS_BY_MONTH = (
    rf"{NAMED_MONTH} {FISCAL_YEAR} quarter",
    rf"{NAMED_MONTH}[ -](?:quarter|q)(?:,?(?: of| in)? {FISCAL_YEAR})?",
)
TREND = r"trend\w*|histor(?:y|ically)|evolved?"
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
DAYS_IN = {"day": 1, "week": 7, "month": 365.25 / 12, "quarter": 365.25 / 4, "year": 365.25}


@dataclass(frozen=True)
class NamedPeriod:
    """A year, a quarter, a month or a day. `first` and `last` are its days on the calendar.

    With `ends_quarter`, the month stands for the quarter that ends with it: “the December quarter”.
    """

    position: int
    year: int | None
    quarter: int | None = None
    month: int | None = None
    day: int | None = None
    fiscal: bool = False
    ends_quarter: bool = False

    @property
    def first(self) -> date:
        if self.ends_quarter and self.year and self.month:
            return date(self.year - (self.month < 3), (self.month - 3) % 12 + 1, 1)
        return date(self.year or 1, self.month or 3 * (self.quarter or 1) - 2, self.day or 1)

    @property
    def last(self) -> date:
        year, month = self.year or 1, self.month or 3 * (self.quarter or 4)
        return date(year, month, self.day or calendar.monthrange(year, month)[1])


@dataclass
class When:
    periods: list[NamedPeriod] = field(default_factory=list)
    recent: tuple[float, str] | None = None
    since: bool = False
    until: bool = False
    ranged: bool = False
    at_end: bool = False
    calendar: bool = False
    quarterly: bool = False
    trailing: bool = False
    year_to_date: bool = False
    whole_history: bool = False
    trend: bool = False

    @property
    def named(self) -> bool:
        return bool(self.periods or self.recent or self.year_to_date or self.whole_history)

    @property
    def lacks_calendar_dates(self) -> bool:
        """Prices are held by day, and a fiscal period or one with no year does not say which days it means."""
        return any(period.fiscal or not period.year for period in self.periods)


def take_when(scanner: Scanner) -> When:
    when = When()
    for pattern in DATES:
        when.periods += _days(scanner, pattern)
    by_month = [_quarter_by_month(m) for pattern in QUARTERS_BY_MONTH for m in scanner.take(pattern)]
    when.periods += by_month
    when.periods += [
        NamedPeriod(m.start(), int(m["y"]), month=month_number(m["m"]))
        for m in scanner.take(rf"{NAMED_MONTH},? {YEAR}")
    ]
    for pattern in (rf"{QUARTER},?(?: of| in)?[ -]?{FISCAL_YEAR}", rf"{FISCAL_YEAR}(?:'s)?[ -]?{QUARTER}", FISCAL_YEAR):
        when.periods += map(_fiscal, scanner.take(pattern))
    years = {period.year for period in when.periods}
    year = years.pop() if len(years) == 1 else None
    when.periods += [NamedPeriod(match.start(), year, _quarter(match["q"])) for match in scanner.take(QUARTER)]
    when.periods.sort(key=lambda period: period.position)

    when.year_to_date = bool(scanner.take(r"ytd|year[ -]to[ -]date|(?:so far )?this year"))
    when.trailing = bool(scanner.take(r"ttm|ltm|trailing(?:[ -](?:twelve|12)[ -]months?)?"))
    when.whole_history = bool(
        scanner.take(r"(?:whole|full|entire|all)(?: available| the)? (?:history|period|sample|file)")
    )
    when.recent = _recent(scanner)
    when.trend = bool(scanner.take(r"over time|(?:by|each|every)(?= quarter| year)")) or scanner.mentions(TREND)
    scanner.take("history(?<!price history)" if when.trend else "(?!)")
    scanner.take("most recent(?:ly)?")
    when.calendar = bool(scanner.take(r"calendar"))
    when.at_end = bool(scanner.take(r"(?:year[ -])?end(?:ed|ing)?|finish(?:ed)?|as (?:of|at)"))
    when.quarterly = bool(scanner.take(r"quarterly|quarters?|three months") or by_month) or any(
        p.quarter for p in when.periods
    )
    if when.periods:
        lead = scanner.question[: when.periods[0].position]
        opens = re.search(r"\bfrom (?:the )?(?:(?:start|beginning|end) of )?(?:calendar )?$", lead, re.IGNORECASE)
        when.since = bool(scanner.take("since")) or (len(when.periods) == 1 and bool(opens))
        if when.since or opens:
            scanner.first("(?:start|beginning)(?= of)")
        when.until = bool(scanner.take("until|through|up to"))
        between = scanner.question[when.periods[0].position : when.periods[-1].position]
        when.ranged = scanner.mentions("between") or bool(re.search(r" (?:to|through|until) |\d ?- ?$", between))
    return when


def _recent(scanner: Scanner) -> tuple[float, str] | None:
    unit = r"(?:fiscal |trading |calendar )?(?P<unit>day|week|month|quarter|year)s?"
    match = scanner.first(
        rf"(?:last|past|previous|latest|(?:most )?recent|this(?= quarter))(?: (?P<n>{COUNT}))?[ -]{unit}",
        rf"(?P<n>{COUNT})[ -]{unit}",
    )
    if match is None:
        return None
    kind = "trading day" if "trading" in match[0].lower() else match["unit"].lower()
    if re.fullmatch(r"(last|previous) (calendar )?year", match[0].lower()):
        kind = "last year"
    return number(match["n"] or "1"), kind


def _days(scanner: Scanner, pattern: str) -> list[NamedPeriod]:
    """A day that does not exist, or that could be read two ways, is left in the question as not understood."""
    days = []
    for match in re.finditer(rf"\b{pattern}\b", scanner.rest, re.IGNORECASE):
        year, month, day = int(match["y"]), month_number(match["m"]), int(match["d"])
        if 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]:
            days.append(NamedPeriod(match.start(), year, month=month, day=day))
            scanner.strike(*match.span())
    return days


def _fiscal(match: re.Match[str]) -> NamedPeriod:
    year, quarter = int(match["y"]), match.groupdict().get("q")
    fiscal = bool(match["fiscal"]) or "fiscal" in match[0].lower()
    return NamedPeriod(
        match.start(), year if year > 99 else 2000 + year, _quarter(quarter) if quarter else None, fiscal=fiscal
    )


def _quarter_by_month(match: re.Match[str]) -> NamedPeriod:
    year = _fiscal(match) if match["y"] else NamedPeriod(0, None, fiscal=True)
    return NamedPeriod(match.start(), year.year, month=month_number(match["m"]), fiscal=year.fiscal, ends_quarter=True)


def _quarter(written: str) -> int:
    return (ORDINALS | {"last": 4}).get(re.split("[ -]", written.lower())[0]) or int(written.strip("FfQq"))
