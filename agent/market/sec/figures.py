"""One line's figure for one period: as filed, or worked out from year-to-date figures."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from agent.market.sec.concepts import PER_SHARE, SHARE_COUNTS
from agent.market.sec.facts import Fact, Facts, Span
from agent.market.sec.periods import FiscalYear, fiscal_years
from agent.market.sec.splits import Split, factor_since, find_splits

OLD_BASIS = "as reported before a restatement that reached only part of the year"


@dataclass(frozen=True)
class Figure:
    """The sum of `terms`, each a signed fact. A `caveat` is something that a reader of the number must be told."""

    value: float
    terms: tuple[tuple[int, Fact], ...]
    caveats: tuple[str, ...] = ()
    method: str = ""

    @classmethod
    def of(cls, fact: Fact) -> Figure:
        return cls(fact.value, ((1, fact),))

    def __add__(self, other: Figure) -> Figure:
        return Figure(self.value + other.value, self.terms + other.terms, self.caveats + other.caveats)

    def __sub__(self, other: Figure) -> Figure:
        return self + Figure(-other.value, tuple((-sign, fact) for sign, fact in other.terms), other.caveats)

    def but(self, caveat: str) -> Figure:
        return replace(self, caveats=(*self.caveats, caveat))


def total(*parts: Figure | None) -> Figure | None:
    """The sum of those parts that exist."""
    present = [part for part in parts if part]
    return sum(present[1:], present[0]) if present else None


class Books:
    """A company's facts with its calendar and its splits."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.years = fiscal_years(facts)

    @cached_property
    def splits(self) -> list[Split]:
        return find_splits(self.facts)

    def reported(self, line: str, span: Span) -> Figure | None:
        """The latest version, with per-share figures and share counts on the latest share basis."""
        versions = self.facts.line(line).get(span)
        if not versions:
            return None
        figure = Figure.of(versions[-1])
        if (line in PER_SHARE or line in SHARE_COUNTS) and (
            factor := factor_since(self.splits, versions[-1].filed)
        ) != 1:
            value = round(figure.value / factor, 6) if line in PER_SHARE else round(figure.value * factor)
            method = f"Filed as {figure.value:,}; one share has since become {factor:.6g}"
            return Figure(value, figure.terms, ("rescaled for later stock splits",), method)
        return figure

    def quarter(self, line: str, year: FiscalYear, quarter: int) -> Figure | None:
        figure = self.reported(line, (year.ends[quarter], 1))
        if figure or quarter == 1 or line in PER_SHARE or line in SHARE_COUNTS:
            return figure
        return self._between(line, year, quarter - 1, quarter)

    def trailing(self, line: str, year: FiscalYear, quarter: int) -> Figure | None:
        """The year to date, plus what the year before had left after the same quarter."""
        if quarter == 4:
            return self.reported(line, (year.end, 4))
        if year.previous is None:
            return None
        if line in PER_SHARE:
            parts = self._trailing_parts(line, year, year.previous, quarter)
            figure = parts and parts[0] + parts[1] - parts[2]
            return replace(figure, value=round(figure.value, 6)) if figure else None
        if line in SHARE_COUNTS:
            return self._trailing_average(line, year, year.previous, quarter)
        so_far, rest = self._to_date(line, year, quarter), self._between(line, year.previous, quarter, 4)
        return so_far + rest if so_far and rest else None

    def _trailing_parts(
        self, line: str, year: FiscalYear, previous: FiscalYear, quarter: int
    ) -> tuple[Figure, Figure, Figure] | None:
        spans = (year.ends[quarter], quarter), (previous.end, 4), (previous.ends.get(quarter, ""), quarter)
        now, whole, then = (self.reported(line, span) for span in spans)
        return (now, whole, then) if now and whole and then else None

    def _trailing_average(self, line: str, year: FiscalYear, previous: FiscalYear, quarter: int) -> Figure | None:
        if not (parts := self._trailing_parts(line, year, previous, quarter)):
            return None
        now, whole, then = parts
        value = round(whole.value + (now.value - then.value) * quarter / 4)
        method = "The last year's average, moved by the change in the year-to-date average for its share of a year"
        return replace(now + whole - then, value=value, method=method)

    def _to_date(self, line: str, year: FiscalYear, quarter: int) -> Figure | None:
        if figure := self.reported(line, (year.ends.get(quarter, ""), quarter)):
            return figure
        if quarter > 1 and (last := self.reported(line, (year.ends.get(quarter, ""), 1))):
            before = self._to_date(line, year, quarter - 1)
            return last + before if before else None
        return None

    def _between(self, line: str, year: FiscalYear, after: int, through: int) -> Figure | None:
        filed = self.facts.line(line)
        longer, shorter = (filed.get((year.ends.get(quarter, ""), quarter)) for quarter in (through, after))
        if longer and shorter:
            whole, part = _same_basis(longer, shorter), _same_basis(shorter, longer)
            figure = Figure.of(whole) - Figure.of(part)
            if whole.concept != part.concept:
                figure = figure.but("the difference of two figures that are tagged under different concepts")
            return figure if (whole, part) == (longer[-1], shorter[-1]) else figure.but(OLD_BASIS)
        to_date, before = self._to_date(line, year, through), self._to_date(line, year, after)
        return to_date - before if to_date and before else None


def _same_basis(versions: list[Fact], others: list[Fact]) -> Fact:
    """The latest of `versions`, short of any restatement made after `others` were last filed and never made to them.

    A year restated for a business sold, less nine months that still include it, is not a fourth quarter.
    """
    runs, other_runs = ([list(run) for _, run in groupby(facts, lambda f: f.value)] for facts in (versions, others))
    while len(runs) > len(other_runs) and runs[-1][0].filed > others[-1].filed:
        runs.pop()
    return runs[-1][-1]
