"""One line's figure for one period: as filed, or worked out from year-to-date figures."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from itertools import groupby
from math import isclose

from agent.market.sec.company_kinds import company_kind
from agent.market.sec.concepts import PAYMENTS, PER_SHARE, SHARE_COUNTS
from agent.market.sec.facts import Fact, Facts, Span, days_between
from agent.market.sec.figures import Figure, amount, total
from agent.market.sec.periods import FiscalYear, fiscal_years
from agent.market.sec.splits import Split, factor_since, find_splits

OLD_BASIS = "as reported before a restatement that reached only part of the year"
TENTH_OF_A_BILLION = 10**8
WRONG_SCALES = (10**3, 10**6, 10**-3, 10**-6)


class Books:
    """A company's facts with its calendar and its splits."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.years = fiscal_years(facts)

    @cached_property
    def splits(self) -> list[Split]:
        return find_splits(self.facts)

    @cached_property
    def company_kind(self) -> str:
        return company_kind(self.facts)

    def reported(self, line: str, span: Span) -> Figure | None:
        """The latest version, with per-share figures and share counts on the latest share basis."""
        versions = self.facts.line(line).get(span)
        if not versions:
            return None
        figure = _signed(line, versions[-1])
        if line in SHARE_COUNTS and (scale := self._scale_of_shares(span, versions[-1])):
            method = f"Tagged as {figure.value:,}, where net income over EPS shows a scale of {scale:,}"
            figure = Figure(
                round(figure.value * scale), figure.terms, ("tagged at the wrong scale, and mended",), method
            )
        if (line in PER_SHARE or line in SHARE_COUNTS) and (
            factor := factor_since(self.splits, versions[-1].filed)
        ) != 1:
            value = round(figure.value / factor, 6) if line in PER_SHARE else round(figure.value * factor)
            method = f"Filed as {figure.value:,}; one share has since become {factor:.6g}"
            return replace(figure, value=value, method=method).but("rescaled for later stock splits")
        return figure

    def quarter(self, line: str, year: FiscalYear, quarter: int) -> Figure | None:
        figure = self.reported(line, (year.ends[quarter], 1))
        # Payments are printed for the year to date. A quarter's own comes from a sentence, such as "$1.6 billion".
        if figure and quarter > 1 and line in PAYMENTS and figure.value and not figure.value % TENTH_OF_A_BILLION:
            exact = self._between(line, year, quarter - 1, quarter)
            return exact if exact and 0 < abs(exact.value - figure.value) <= TENTH_OF_A_BILLION / 2 else figure
        if figure or quarter == 1 or line in PER_SHARE:
            return figure
        if line in SHARE_COUNTS:
            return self._fourth_quarter_average(line, year) if quarter == 4 else None
        return self._between(line, year, quarter - 1, quarter)

    def trailing(self, line: str, year: FiscalYear, quarter: int) -> Figure | None:
        """The year to date, plus what the year before had left after the same quarter."""
        if quarter == 4:
            return self.reported(line, (year.end, 4))
        if year.previous is None:
            return None if line in PER_SHARE else self._last_four_quarters(line, year.ends[quarter])
        if line in PER_SHARE:
            parts = self._trailing_parts(line, year, year.previous, quarter)
            figure = parts and parts[0] + parts[1] - parts[2]
            return replace(figure, value=round(figure.value, 6)) if figure else None
        if line in SHARE_COUNTS:
            return self._trailing_average(line, year, year.previous, quarter)
        so_far, rest = self._to_date(line, year, quarter), self._between(line, year.previous, quarter, 4)
        return so_far + rest if so_far and rest else None

    def _scale_of_shares(self, span: Span, count: Fact) -> float | None:
        """What an average count must be multiplied by to agree with the net income and EPS of its own filing."""
        earnings, eps = (
            next((f.value for line in lines for f in self.facts.line(line).get(span, ()) if f[:2] == count[:2]), 0)
            for lines in (("net_income_to_common", "net_income", "group_profit"), ("eps_basic", "eps_diluted"))
        )
        if not (earnings and eps and count.value):
            return None
        scale = next((s for s in WRONG_SCALES if isclose(earnings / eps, count.value * s, rel_tol=0.3)), None)
        # Where the count on the cover bears this one out, it is net income or EPS that is wrong.
        on_cover = self.facts.concept("dei", "EntityCommonStockSharesOutstanding", "shares") if scale else []
        borne_out = any(f[:2] == count[:2] and isclose(f.value, count.value, rel_tol=0.7) for _, f in on_cover)
        return None if borne_out else scale

    def _fourth_quarter_average(self, line: str, year: FiscalYear) -> Figure | None:
        whole, nine_months = self.reported(line, (year.end, 4)), self.reported(line, (year.ends.get(3, ""), 3))
        if not (whole and nine_months):
            return None
        value = round(4 * whole.value - 3 * nine_months.value)
        # The subtraction magnifies any difference of basis, as after a listing or a swing into loss.
        if not isclose(value, amount(self.reported(line, (year.ends[3], 1)) or nine_months), rel_tol=0.1):
            return None
        method = (
            f"Four times the year's average of {whole.value:,}, less three times nine months' {nine_months.value:,}"
        )
        figure = replace(whole - nine_months, value=value, method=method)
        return figure.but("derived from the averages for the year and for nine months; not a filed figure")

    def _last_four_quarters(self, line: str, end: str) -> Figure | None:
        """For twelve months that reach across a change of year-end."""
        known = [(day, year, q) for year in self.years for q, day in year.ends.items() if day <= end]
        last = sorted(known, key=lambda quarter: quarter[0], reverse=True)[:4]
        quarters = [self.quarter(line, year, quarter) for _, year, quarter in last]
        added = total(*quarters)
        if len(last) < 4 or days_between(last[-1][0], end) not in range(260, 290) or not (added and all(quarters)):
            return None
        if line in SHARE_COUNTS:
            return replace(added, value=round(added.value / 4), method="The mean of the last four quarters' averages")
        return added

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
            figure = _signed(line, whole) - _signed(line, part)
            if whole.concept != part.concept:
                figure = figure.but("the difference of two figures that are tagged under different concepts")
            return figure if (whole, part) == (longer[-1], shorter[-1]) else figure.but(OLD_BASIS)
        to_date, before = self._to_date(line, year, through), self._to_date(line, year, after)
        return to_date - before if to_date and before else None


def _signed(line: str, fact: Fact) -> Figure:
    """Some filers tag a payment with the minus sign that it has in print."""
    figure = Figure.of(fact)
    return (
        (-figure).but("a payment tagged with the wrong sign, and mended")
        if line in PAYMENTS and fact.value < 0
        else figure
    )


def _same_basis(versions: list[Fact], others: list[Fact]) -> Fact:
    """The latest of `versions`, short of any restatement made after `others` were last filed and never made to them.

    A year restated for a business sold, less nine months that still include it, is not a fourth quarter.
    """
    runs, other_runs = ([list(run) for _, run in groupby(facts, lambda f: f.value)] for facts in (versions, others))
    while len(runs) > len(other_runs) and runs[-1][0].filed > others[-1].filed:
        runs.pop()
    return runs[-1][-1]
