"""A figure, with the facts that it is made of, and arithmetic on figures that may be missing."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import isclose

from agent.market.sec.facts import Fact


@dataclass(frozen=True)
class Figure:
    """The sum of `terms`, each a signed fact. A `caveat` is something that a reader of the number must be told.

    A `doubt` is the check that the figure, or one of its parts, has failed.
    """

    value: float
    terms: tuple[tuple[int, Fact], ...]
    caveats: tuple[str, ...] = ()
    method: str = ""
    doubt: str = ""

    @classmethod
    def of(cls, fact: Fact) -> Figure:
        return cls(fact.value, ((1, fact),))

    def __add__(self, other: Figure) -> Figure:
        terms, caveats = self.terms + other.terms, self.caveats + other.caveats
        return Figure(self.value + other.value, terms, caveats, doubt=self.doubt or other.doubt)

    def __neg__(self) -> Figure:
        return replace(self, value=-self.value, terms=tuple((-sign, fact) for sign, fact in self.terms))

    def __sub__(self, other: Figure) -> Figure:
        return self + -other

    def but(self, caveat: str) -> Figure:
        return replace(self, caveats=(*self.caveats, caveat))

    def doubted(self, check: str) -> Figure:
        return replace(self, doubt=self.doubt or check)


def total(*parts: Figure | None) -> Figure | None:
    """The sum of those parts that exist."""
    present = [part for part in parts if part]
    return sum(present[1:], present[0]) if present else None


def distinct_total(*parts: Figure | None) -> Figure | None:
    """One amount under two concepts counts once."""
    return total(*{part.value: part for part in parts if part}.values())


def plus(first: Figure | None, second: Figure | None) -> Figure | None:
    return first + second if first and second else None


def minus(first: Figure | None, second: Figure | None) -> Figure | None:
    return first - second if first and second else None


def less(whole: Figure | None, *parts: Figure | None) -> Figure | None:
    """The whole, less those parts that exist."""
    return minus(whole, total(*parts)) or whole


def largest(*figures: Figure | None) -> Figure | None:
    return max(filter(None, figures), key=lambda figure: figure.value, default=None)


def noted(figure: Figure | None, caveat: str) -> Figure | None:
    return figure.but(caveat) if figure else None


def amount(figure: Figure | None) -> float:
    return figure.value if figure else 0


def agree(first: Figure | None, second: Figure | None, within: float = 0.005) -> bool:
    """Whether both exist, and differ by no more than this share of the larger."""
    return bool(first and second and isclose(first.value, second.value, rel_tol=within))
