"""Fiscal periods, and the keys that name them in results: `FY2025`, `FY2025Q4`, `TTM2027Q1` and `FY2025Q3YTD`."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import lru_cache

MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?"
    r"|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_KEY = re.compile(r"(?P<prefix>FY|TTM)(?P<year>[0-9]{4})(?:Q(?P<quarter>[1-4])(?P<to_date>YTD)?)?")
_KEY_IN_TEXT = re.compile(rf"(?<![^\W_]){_KEY.pattern}(?![^\W_])")
_LABEL = re.compile(r"(?P<prefix>TTM )?(?P<to_date>YTD )?(?:Q(?P<quarter>[1-4]) )?FY(?P<year>[0-9]{4})")
# Tickers such as TTMI, FYBR and 2018.HK begin as periods and dates do.
_DATED = re.compile(r"FY ?\d|TTM(?![A-Z.])|(?:19|20)\d\d(?!\d*\.[A-Z])")


@dataclass(frozen=True)
class Period:
    """A fiscal year, or one of its quarters. Periods sort by when they end, a year after its last quarter.

    `trailing` makes it the twelve months that end with that quarter, and `to_date` the year up to there.
    """

    year: int
    quarter: int | None = None
    trailing: bool = False
    to_date: bool = False

    @staticmethod
    @lru_cache(maxsize=2048)
    def parse(key: str) -> Period | None:
        """The period that a row's key names, or None for any other key, such as a date or a ticker."""
        return _period(_KEY.fullmatch(key))

    @property
    def key(self) -> str:
        quarter = f"Q{self.quarter}" if self.quarter else ""
        return f"{'TTM' if self.trailing else 'FY'}{self.year:04}{quarter}{'YTD' * self.to_date}"

    @property
    def label(self) -> str:
        """For a heading or an axis: `FY2025`, `Q4 FY2025` or `TTM Q1 FY2027`."""
        quarter = f"Q{self.quarter} " if self.quarter else ""
        return f"{'TTM ' * self.trailing}{'YTD ' * self.to_date}{quarter}FY{self.year}"

    @property
    def closing(self) -> Period:
        """The year or quarter at whose end this period ends, which is where its balance sheet is found."""
        return Period(self.year, self.quarter)

    @property
    def is_quarter(self) -> bool:
        """Whether it is three months long."""
        return bool(self.quarter) and self == self.closing

    @property
    def quarters_elapsed(self) -> int:
        """Its end on a scale of quarters, so that a difference is the time between two periods."""
        return 4 * self.year + (self.quarter or 4)

    def year_before(self) -> Period:
        return replace(self, year=self.year - 1)

    def previous(self) -> Period:
        """The row before it in a statement: a year before a year, and a quarter before anything else."""
        if not self.quarter:
            return self.year_before()
        return replace(self, quarter=self.quarter - 1) if self.quarter > 1 else replace(self.year_before(), quarter=4)

    def __lt__(self, other: Period) -> bool:
        return (self.quarters_elapsed, not self.quarter) < (other.quarters_elapsed, not other.quarter)


def _period(match: re.Match[str] | None) -> Period | None:
    if match is None:
        return None
    quarter = int(match["quarter"]) if match["quarter"] else None
    return Period(int(match["year"]), quarter, "TTM" in (match["prefix"] or ""), bool(match["to_date"]))


def month_number(written: str) -> int:
    """From its digits, or from a name that `MONTH` matched."""
    return int(written) if written.isdigit() else _MONTHS.index(written[:3].lower()) + 1


def is_dated(key: str) -> bool:
    """Whether a row's key is a time, fiscal or by the calendar, and so not a company or a category."""
    return bool(_DATED.match(key))


def period_label(key: str) -> str:
    """`FY2025Q4` as `Q4 FY2025`. Any other key stays as it is."""
    return period.label if (period := Period.parse(key)) else key


def period_phrase(key: str) -> str:
    """Like `period_label`, for a sentence: `TTM2027Q1` is `the twelve months to Q1 FY2027`."""
    period = Period.parse(key)
    return f"the twelve months to {period.closing.label}" if period and period.trailing else period_label(key)


def period_key(label: str) -> str:
    """The key that `period_label` was given."""
    return period.key if (period := _period(_LABEL.fullmatch(label))) else label


def label_periods(text: str) -> str:
    """The text with each period's key in it written as its label."""
    return _KEY_IN_TEXT.sub(lambda match: period_label(match[0]), text)


def with_years_moved(text: str, years: int) -> str:
    """The text with each period's key in it that many years later."""
    return _KEY_IN_TEXT.sub(lambda match: match[0].replace(match["year"], f"{int(match['year']) + years:04}"), text)
