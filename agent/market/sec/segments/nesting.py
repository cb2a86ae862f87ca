"""Which lines of a breakdown are parts of others. Tags do not say, so it is found from sums and from the layout."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from agent.market.sec.facts import Span

# The search for sums grows with the cube of this. A longer list is nested by its layout alone.
MOST_LINES = 80
MOST_LINES_IN_ANY_ORDER = 12
SUBTOTAL = re.compile(r"\b(?:sub-?)?total\b", re.I)
OF_WHICH = re.compile(r"\W*(?:of which|thereof|including)\b", re.I)


@dataclass(eq=False)
class Line:
    """`elsewhere` holds its values in the report's other periods, by which a sum is told from a coincidence.

    `tables` are those that print it, and `indent` is its indent in the first. A line that `overlaps` belongs to
    a second cut of the same revenue, and has no single parent.
    """

    value: float
    precision: float = 0.0
    elsewhere: Mapping[Span, float] = field(default_factory=dict)
    label: str = ""
    tables: Sequence[Hashable] = ()
    indent: float = 0.0
    parent: Line | None = None
    overlaps: bool = False

    @property
    def is_top(self) -> bool:
        return self.parent is None and not self.overlaps

    def beside(self, other: Line) -> bool:
        return bool(self.tables) and self.tables[:1] == other.tables[:1]


def excess(lines: Sequence[Line], total: float) -> float:
    """By how much the lines' sum is above the total. Zero if rounding explains the difference."""
    difference = sum(line.value for line in lines) - total
    return 0.0 if abs(difference) <= _rounding(lines) else difference


def nest(lines: list[Line], total: float | None, *, may_exceed: bool = False) -> None:
    """Sets `parent` and `overlaps`. Lines are in printed order. Segments `may_exceed` the total, by their sales to
    each other."""
    while True:
        top = [line for line in lines if line.is_top]
        over = None if total is None else excess(top, total)
        if over == 0:
            return
        family = _best_family(top, over) or _set_in(top, over, may_exceed)
        if family is None:
            break
        for child in family[1]:
            child.parent = family[0]
    if total is not None and over is not None and over > 0 and (whole := _one_cut(top, total, may_exceed)):
        for line in top:
            line.overlaps = line not in whole


def _best_family(top: list[Line], over: float | None) -> tuple[Line, list[Line]] | None:
    best, best_rank = None, None
    for parent, children, adjacent in _families(top):
        laid_out = adjacent and _laid_out_as_family(parent, children)
        difference = abs(sum(child.value for child in children) - parent.value)
        # Where nothing is known to be counted twice, a bare sum of round numbers may be chance.
        explains = over is not None and over >= parent.value - _rounding(top) and parent.value > 0
        unlikely = adjacent and len(children) > 1 and len(f"{abs(parent.value):.0f}".rstrip("0")) > 3
        if not (explains or laid_out or (unlikely and not difference)):
            continue
        settles = over is not None and abs(over - parent.value) <= _rounding(top)
        rank = (laid_out, settles, adjacent, len(children) > 1, -difference, -abs(parent.value))
        if best_rank is None or rank > best_rank:
            best, best_rank = (parent, children), rank
    return best


def _families(top: list[Line]) -> Iterator[tuple[Line, list[Line], bool]]:
    """Each line with others that add up to it, and whether they stand right above or below it."""
    if len(top) > MOST_LINES:
        return
    widest = _rounding(top)
    for index, parent in enumerate(top):
        for first in range(len(top)):
            running = 0.0
            for last in range(first, index if first <= index else len(top)):
                running += top[last].value
                if abs(running - parent.value) <= widest and _sums_to(children := top[first : last + 1], parent):
                    adjacent = index in (first - 1, last + 1) and all(map(parent.beside, children))
                    if adjacent or len(children) > 1 or not parent.beside(children[0]):
                        yield parent, children, adjacent
        # Another table may list the parts in any order.
        apart = [line for line in top if not parent.beside(line) and line is not parent and line.value]
        for size in range(2, len(apart) + 1 if len(apart) <= MOST_LINES_IN_ANY_ORDER else 0):
            for chosen in combinations(apart, size):
                if sum(line.value for line in chosen) == parent.value and _sums_to(chosen, parent):
                    yield parent, list(chosen), False


def _sums_to(children: Sequence[Line], parent: Line) -> bool:
    if not parent.value or excess(children, parent.value) or (len(children) == 1 and children[0].value != parent.value):
        return False
    shared = [span for span in parent.elsewhere if all(span in child.elsewhere for child in children)]
    return all(
        abs(sum(child.elsewhere[span] for child in children) - parent.elsewhere[span]) <= _rounding(children)
        for span in shared
    )


def _laid_out_as_family(parent: Line, children: list[Line]) -> bool:
    if SUBTOTAL.search(parent.label) and not (len(children) == 1 and SUBTOTAL.search(children[0].label)):
        return True
    return all(child.indent > parent.indent for child in children)


def _set_in(top: list[Line], over: float | None, may_exceed: bool) -> tuple[Line, list[Line]] | None:
    """A line that is indented under a larger one, or begins "of which", is a part of it, though not the only part."""
    for index, parent in enumerate(top):
        children = []
        for line in top[index + 1 :]:
            indented = line.indent > parent.indent and not SUBTOTAL.search(line.label)
            counted_twice = over is not None and over > 0 and not may_exceed
            if not (parent.beside(line) and (OF_WHICH.match(line.label) or (indented and counted_twice))):
                break
            children.append(line)
        if children and all(child.value <= parent.value for child in children) and not OF_WHICH.match(parent.label):
            return parent, children
    return None


def _one_cut(top: list[Line], total: float, may_exceed: bool) -> list[Line] | None:
    """Some of the lines that make up the total by themselves: those of one table, or a run of them."""
    tables = dict.fromkeys(table for line in top for table in line.tables)
    cuts = [[line for line in top if table in line.tables] for table in tables]
    if not may_exceed and len(top) <= MOST_LINES:
        cuts += [top[first:last] for first in range(len(top)) for last in range(len(top), first + 1, -1)]
        cuts += [[line for line in top if line is not spare] for spare in top]
    return next((cut for cut in cuts if not excess(cut, total)), None)


def _rounding(lines: Sequence[Line]) -> float:
    """Errors of rounding mostly cancel, so a long list is allowed no more than three steps."""
    steps = sorted((line.precision for line in lines), reverse=True)
    return min(sum(steps) / 2, 3 * steps[0]) if len(steps) > 1 else 0.0
