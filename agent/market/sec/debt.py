"""Borrowings, put together from concepts that overlap. Leases count only where a filer folds them into debt."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from agent.market.sec.figures import Figure, total

Lookup = Callable[[str], Figure | None]
KINDS = ("convertibles", "notes", "loans", "credit_lines")


class Debt(NamedTuple):
    short: Figure | None
    long: Figure | None
    total: Figure | None


def debt(get: Lookup) -> Debt:
    maturities = _current_maturities(get)
    short = get("current_debt") or _distinct_sum(maturities, _short_term_borrowings(get))
    whole = get("all_debt")
    long = get("noncurrent_debt")
    if not long and whole and short and whole.value >= short.value:
        long = whole - short
    if not long and not whole:
        long = _noncurrent_from_parts(get, maturities)
    if short and long:
        return Debt(short, long, short + long)
    if whole:
        return Debt(short, long, whole)
    if long:
        return Debt(None, long, long.but("long-term debt alone, as no short-term debt is tagged"))
    if short and not get("term_debt"):
        return Debt(short, None, short.but("short-term debt alone, as no long-term debt is tagged"))
    return Debt(short, None, None)


def _current_maturities(get: Lookup) -> Figure | None:
    """The whole line where it is tagged and is large enough to hold the kinds of debt that are tagged beside it."""
    line, kinds = get("current_maturities"), _distinct_sum(*(get(f"current_{kind}") for kind in KINDS))
    if line and kinds and kinds.value > line.value:
        return (line + kinds).but("adds up separately tagged borrowings, which may overlap")
    return line or kinds


def _short_term_borrowings(get: Lookup) -> Figure | None:
    line, paper = get("short_term_borrowings"), get("commercial_paper")
    if line and not (paper and paper.value > line.value):
        return line
    return _distinct_sum(paper, line or get("other_short_term_borrowings"))


def _noncurrent_from_parts(get: Lookup, maturities: Figure | None) -> Figure | None:
    """LongTermDebt is defined to include current maturities, though some filers use it for the noncurrent line."""
    term, current = get("term_debt"), get("current_debt")
    kinds = _distinct_sum(*(get(f"noncurrent_{kind}") for kind in KINDS))
    if kinds and len(kinds.terms) > 1:
        kinds = kinds.but("adds up separately tagged borrowings, which may overlap")
    if not term or (kinds and kinds.value + (current or maturities or kinds - kinds).value >= 0.98 * term.value):
        return kinds
    if maturities and maturities.value:
        if maturities.value > term.value:
            return term
        return (term - maturities).but("takes LongTermDebt to include the current maturities, as it is defined to")
    if current and current.value:
        # How much of the current debt LongTermDebt holds is known only if it is all of it.
        return term - current if term.value == current.value else None
    return term


def _distinct_sum(*parts: Figure | None) -> Figure | None:
    """One amount under two concepts is one borrowing."""
    return total(*{part.value: part for part in parts if part}.values())
