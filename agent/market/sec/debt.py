"""Borrowings, put together from concepts that overlap. Leases count only where a filer folds them into debt."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from agent.market.sec.figures import Figure, total

Lookup = Callable[[str], Figure | None]
LAST_YEAR = "last year's "
KINDS = ("convertibles", "notes", "loans", "credit_lines")


class Debt(NamedTuple):
    short: Figure | None
    long: Figure | None
    total: Figure | None


def debt(get: Lookup) -> Debt:
    """`get(LAST_YEAR + line)` is the line at the previous year-end."""
    short, long = _sides(get)
    if short and long:
        return Debt(short, long, short + long)
    if whole := get("all_debt"):
        return Debt(short, long, whole)
    short_before, long_before = _sides(lambda line: get(LAST_YEAR + line))
    # Debt that was there at the last year-end is more likely to be untagged now than repaid.
    if long and not (short_before and short_before.value > 0.02 * long.value):
        return Debt(None, long, long.but("long-term debt alone, as no short-term debt is tagged"))
    if short and not get("term_debt") and not (long_before and long_before.value > short.value):
        return Debt(short, None, short.but("short-term debt alone, as no long-term debt is tagged"))
    return Debt(short, long, None)


def _sides(get: Lookup) -> tuple[Figure | None, Figure | None]:
    maturities, whole, long = _current_maturities(get), get("all_debt"), get("noncurrent_debt")
    term = get("term_debt")
    # A smaller gap between the two is an unamortised discount.
    if not maturities and term and long and term.value > 1.02 * long.value:
        maturities = (term - long).but("current maturities are LongTermDebt less its noncurrent part")
    short = get("current_debt") or _distinct_sum(maturities, _short_term_borrowings(get))
    if not long and whole and short and whole.value >= short.value:
        long = whole - short
    if not long and not whole:
        long = _noncurrent_from_parts(get, maturities)
    if long and any("Lease" in fact.concept for _, fact in long.terms):
        long = long.but("includes finance leases")
    return short, long


def _current_maturities(get: Lookup) -> Figure | None:
    """The whole line where it is tagged and is large enough to hold the kinds of debt that are tagged beside it."""
    line, kinds = get("current_maturities"), _distinct_sum(*(get(f"current_{kind}") for kind in KINDS))
    if line and kinds and kinds.value > line.value:
        return (line + kinds).but("adds up separately tagged borrowings, which may overlap")
    return line or kinds


def _short_term_borrowings(get: Lookup) -> Figure | None:
    line, paper = get("short_term_borrowings"), get("commercial_paper")
    # Paper is often tagged in a note at face value, a little above the line that carries it.
    if line and not (paper and paper.value > 1.1 * line.value):
        return line
    return _distinct_sum(paper, line or get("other_short_term_borrowings"))


def _noncurrent_from_parts(get: Lookup, maturities: Figure | None) -> Figure | None:
    """LongTermDebt is defined to include current maturities, though some filers use it for the noncurrent line."""
    term, current = get("term_debt"), get("current_debt")
    kinds = _distinct_sum(*(get(f"noncurrent_{kind}") for kind in KINDS))
    if kinds and len(kinds.terms) > 1:
        kinds = kinds.but("adds up separately tagged borrowings, which may overlap")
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


def _distinct_sum(*parts: Figure | None) -> Figure | None:
    """One amount under two concepts is one borrowing."""
    return total(*{part.value: part for part in parts if part}.values())
