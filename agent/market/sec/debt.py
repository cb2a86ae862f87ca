"""Borrowings, put together from concepts that overlap. Leases count only where a filer folds them into debt."""

from __future__ import annotations

from itertools import combinations
from math import isclose
from typing import NamedTuple

from agent.market.sec.figures import Figure, agree, amount, distinct_total, minus, total
from agent.market.sec.period_lines import PeriodLines

KINDS = ("convertibles", "notes", "loans", "credit_lines", "other_debt")
MAY_OVERLAP = "adds up separately tagged borrowings, which may overlap"
WITH_LEASES = "includes finance leases"


class Debt(NamedTuple):
    short: Figure | None
    long: Figure | None
    total: Figure | None

    @property
    def is_pieced_together(self) -> bool:
        """Whether the total is one side alone or a sum of kinds, either of which may miss a company's own concept."""
        return bool(self.total and set(self.total.caveats) - {WITH_LEASES})


def debt(get: PeriodLines) -> Debt:
    short, long = _sides(get)
    if not get("all_debt") and (whole := _by_kind(get, long)):
        return Debt(short, whole, total(short, whole))
    if short and long:
        return Debt(short, long, short + long)
    if whole := get("all_debt"):
        return Debt(short, long, whole)
    short_before, long_before = _sides(get.last_year_end) if get.last_year_end else (None, None)
    # Debt that was there at the last year-end is more likely to be untagged now than repaid.
    if long and not (short_before and short_before.value > 0.02 * long.value):
        return Debt(None, long, long.but("long-term debt alone, as no short-term debt is tagged"))
    if short and not get("term_debt") and not (long_before and long_before.value > short.value):
        return Debt(short, None, short.but("short-term debt alone, as no long-term debt is tagged"))
    return Debt(short, long, None)


def _by_kind(get: PeriodLines, long: Figure | None) -> Figure | None:
    """Lenders and landlords list borrowings by kind, not by when they fall due. None if `long` already holds them."""
    if get("current_liabilities") or get("noncurrent_debt"):
        return None
    # Notes are the company's secured or unsecured debt under another name, unless they are the larger.
    notes = distinct_total(*get.each("senior_notes", "notes_payable", "convertible_debt", "loans_payable"))
    unsecured = get("unsecured_debt") if amount(get("unsecured_debt")) >= amount(notes) else notes
    others = "secured_debt", "credit_lines", "subordinated_debt", "junior_subordinated_debt", "home_loan_bank_advances"
    kinds = distinct_total(unsecured or notes, *get.each(*others, "other_borrowings"))
    if not kinds or (long and kinds.value <= 1.02 * long.value):
        return None
    parts = [fact.value for _, fact in kinds.terms]
    some = (sum(chosen) for count in range(1, len(parts) + 1) for chosen in combinations(parts, count))
    if long and not any(isclose(long.value, each, rel_tol=0.05) for each in some):
        return (long + kinds).doubted("the borrowings that are tagged have no total, and some may be counted twice")
    return kinds.but(MAY_OVERLAP) if len(kinds.terms) > 1 else kinds


def _current_debt(get: PeriodLines) -> Figure | None:
    """Short-term debt that will be refinanced is shown as long-term, though a note may tag it as current too."""
    line = get("current_debt")
    shown = minus(line, get("refinanced_debt"))
    return shown if agree(shown, get("short_term_borrowings")) else line


def _sides(get: PeriodLines) -> tuple[Figure | None, Figure | None]:
    maturities, whole, long = _current_maturities(get), get("all_debt"), get("noncurrent_debt")
    term = get("term_debt")
    # A smaller gap between the two is an unamortised discount.
    if not maturities and term and long and term.value > 1.02 * long.value:
        maturities = (term - long).but("current maturities are LongTermDebt less its noncurrent part")
    short = _current_debt(get) or distinct_total(maturities, _short_term_borrowings(get))
    if not long and whole and short and whole.value >= short.value:
        long = whole - short
    if not long and not whole:
        long = _noncurrent_from_parts(get, maturities)
    if long and any("Lease" in fact.concept for _, fact in long.terms):
        long = long.but(WITH_LEASES)
    return short, long


def _current_maturities(get: PeriodLines) -> Figure | None:
    """The whole line where it is tagged and is large enough to hold the kinds of debt that are tagged beside it."""
    line, kinds = get("current_maturities"), distinct_total(*(get(f"current_{kind}") for kind in KINDS))
    if line and kinds and kinds.value > line.value:
        return (line + kinds).but(MAY_OVERLAP)
    return line or kinds


def _short_term_borrowings(get: PeriodLines) -> Figure | None:
    line, paper = get("short_term_borrowings"), get("commercial_paper")
    # Paper is often tagged in a note at face value, a little above the line that carries it.
    if line and not (paper and paper.value > 1.1 * line.value):
        return line
    return distinct_total(paper, line or get("other_short_term_borrowings"))


def _noncurrent_from_parts(get: PeriodLines, maturities: Figure | None) -> Figure | None:
    """LongTermDebt is defined to include current maturities, though some filers use it for the noncurrent line."""
    term, current = get("term_debt"), get("current_debt")
    kinds = distinct_total(*(get(f"noncurrent_{kind}") for kind in KINDS))
    if kinds and len(kinds.terms) > 1:
        kinds = kinds.but(MAY_OVERLAP)
    due = current or maturities
    if not term or (kinds and kinds.value + (due.value if due else 0) >= 0.98 * term.value):
        return kinds
    if not due or not due.value:
        return term
    if (line := get("current_maturities")) and line.value <= term.value:
        return (term - line).but("takes LongTermDebt to include the current maturities, as it is defined to")
    if current and term.value == current.value:
        return term - current
    return term.but("takes LongTermDebt to be apart from the current debt; if it is not, part is counted twice")
