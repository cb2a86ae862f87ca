"""A company's fiscal calendar, read from the dates of its facts. `fy` and `fp` describe a filing, not a fact."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from statistics import mode

from agent.market.sec.concepts import ANCHORS
from agent.market.sec.facts import ANNUAL_FORMS, Fact, Facts, Span, days_between, quarters_in


@dataclass
class FiscalYear:
    """`ends` holds the last day of each quarter that is known. A year in progress has no fourth."""

    start: str
    ends: dict[int, str] = field(default_factory=dict)
    number: int = 0
    previous: FiscalYear | None = None

    @property
    def calendar_year(self) -> int:
        return calendar_year(self.end)

    @property
    def end(self) -> str:
        return self.ends.get(4) or _shift(self.start, 364)


def fiscal_years(facts: Facts) -> list[FiscalYear]:
    """Oldest first."""
    reported = [(span, fact) for line in ANCHORS for span, filed in facts.line(line).items() for fact in filed]
    years = _whole_years(reported)
    years += _part_years(reported, years)
    years.sort(key=lambda year: year.start)
    interim = Counter(span[0] for span, _ in reported if span[1] in (1, 2, 3))
    for year, following in zip(years, [*years[1:], None], strict=False):
        for end, _ in interim.most_common():
            if year.start < end < (following.start if following else year.end):
                quarter = quarters_in(year.start, end)
                if quarter in (1, 2, 3):
                    year.ends.setdefault(quarter, end)
        if following and 4 in year.ends and days_between(year.end, following.start) < 8:
            following.previous = year
    years = [year for year in years if year.ends]
    _number(years, reported)
    # After a change of year-end two years can claim one name. The later keeps it.
    return list({year.number: year for year in years}.values())


def _whole_years(reported: list[tuple[Span, Fact]]) -> list[FiscalYear]:
    """Twelve months in a 10-Q are a trailing figure, not a fiscal year."""
    tally = Counter((end, f.start) for (end, quarters), f in reported if quarters == 4 and f.form in ANNUAL_FORMS)
    years: list[FiscalYear] = []
    for (end, start), _ in tally.most_common():
        if start and not any(_shift(start, 7) < year.end and year.start < _shift(end, -7) for year in years):
            years.append(FiscalYear(start, {4: end}))
    return years


def _part_years(reported: list[tuple[Span, Fact]], whole: list[FiscalYear]) -> list[FiscalYear]:
    """Years that no annual report covers: the current one, and those before a new listing's first."""
    starts = [_shift(max(year.end for year in whole), 1)] if whole else []
    starts += sorted(
        {
            fact.start
            for (_, quarters), fact in reported
            if fact.start and fact.form not in ANNUAL_FORMS and fact.fiscal_period == f"Q{quarters}" and quarters < 4
        },
        reverse=True,
    )
    # A year begins early after a transition report, or where later quarters go on adding up from the new date.
    changed = {_shift(end, 1) for (end, _), fact in reported if fact.form.startswith(("10-KT", "10-QT"))}
    changed |= {fact.start or "" for (_, quarters), fact in reported if fact.fiscal_period == f"Q{quarters}" != "Q1"}
    years: list[FiscalYear] = []
    for start in starts:
        inside = any(_shift(year.start, -7) <= start < _shift(year.end, -7) for year in whole)
        apart = all(
            abs(days_between(start, year.start)) > (20 if max(start, year.start) in changed else 340) for year in years
        )
        if not inside and apart:
            years.append(FiscalYear(start))
    return years


def _number(years: list[FiscalYear], reported: list[tuple[Span, Fact]]) -> None:
    """A year is named for the calendar year in which it ends, or the one before if the company now does so.

    NVIDIA's year to January 2025 is 2025 and Home Depot's is 2024. Old filings often carry a wrong `fy`.
    """
    own_year: dict[str, tuple[str, int]] = {}
    for (end, _), fact in reported:
        if fact.fiscal_year and end > own_year.get(fact.accession, ("",))[0]:
            own_year[fact.accession] = end, fact.fiscal_year
    latest = sorted(own_year.values(), reverse=True)[:7]
    offsets = [named - year.calendar_year for end, named in latest for year in years if year.start <= end <= year.end]
    offset = mode([offset for offset in offsets if offset in (0, -1)] or [0])
    for year in years:
        ends_early = _shift(year.end, -10)[5:7] <= "06"
        year.number = year.calendar_year + (offset if ends_early else 0)


def calendar_year(end: str) -> int:
    """A 53-week year that runs into the first days of January belongs to December."""
    return int(_shift(end, -10)[:4])


def _shift(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()
