"""Putting a report's figures on today's share basis, so that a split is not taken for a move."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from statistics import median

from agent.evidence.facts import Fact
from agent.evidence.fields import as_number
from agent.evidence.result import Evidence, Result, Row
from agent.market.sec.splits import USUAL_RATIOS

# The ratios of a symbol's splits after a day. Raises ToolError where that cannot be found out.
SplitsSince = Callable[[str, str], list[float]]

_USUAL = [ratio for value in USUAL_RATIOS for ratio in (value, 1 / value)]
_PER_SHARE_ARGUMENTS = {"spot", "strike", "target", "price", "legs", "shares"}
_COUNTS = re.compile(r"volume|^obv$|shares(?!.*(?:growth|date))")
_OF_SHARES = re.compile(r"eps|share")
# A filing rounds EPS to cents on each basis, and a derived quarter adds up several such figures.
ROUNDED_EPS, ROUNDED_COUNT = 0.0051, 0.005
# Without a list of splits, a price that has moved by less than this is taken to have had none.
LARGEST_PLAIN_MOVE = 1.2


class UnknownBasis(Exception):
    """A figure may or may not be one that a split changes. The message says so to a reader."""


@dataclass
class Basis:
    """`ratios` has the new shares for each old one, by symbol. Prices take up a split before statements do.

    `rounded` is set once a figure was found to differ only by the rounding of another share basis.
    """

    ratios: dict[str, set[float]] = field(default_factory=dict)
    rounded: bool = False
    of_prices: bool = False
    doubt: str = ""  # Why it is not known whether there was a split.

    @classmethod
    def of_data(cls, old: Evidence, new: Evidence, splits_since: SplitsSince) -> Basis:
        """Rows that both hold show a split by themselves. A quote has none, so the provider's list is asked."""
        symbol = str(old.result.values.get("symbol") or old.arguments.get("symbol") or "")
        pairs = [(row, new.rows_by_key[key]) for key, row in old.rows_by_key.items() if key in new.rows_by_key]
        ratio = _shown_by(old.result, pairs)
        basis = cls(of_prices="close" in old.result.units or "price" in old.result.values)
        leap = _largest_leap(old.result, new.result, pairs)
        # A price may have risen by as much as a split lowered it. A statement takes one up only with its next report.
        if ratio is None and symbol and leap > (LARGEST_PLAIN_MOVE if old.result.rows else 1):
            source = old.result.source
            try:
                ratio = math.prod(splits_since(symbol, (source.as_of or source.retrieved_at)[:10]))
            except UnknownBasis as doubt:
                basis.doubt = str(doubt) if leap > LARGEST_PLAIN_MOVE else ""
        basis.ratios = {symbol: {ratio}} if ratio and ratio != 1 else {}
        return basis

    @classmethod
    def of_calculation(cls, evidence: Evidence, inputs: Iterable[Basis], holds_positions: bool) -> Basis:
        basis = cls(of_prices=not evidence.arguments.keys() & {"portfolio", "portfolio_value", "symbols", "code"})
        for each in inputs:
            basis.rounded |= each.rounded
            basis.doubt = basis.doubt or each.doubt
            basis.of_prices &= each.of_prices
            for symbol, ratios in each.ratios.items():
                basis.ratios.setdefault(symbol, set()).update(ratios)
        given = evidence.arguments.keys() & _PER_SHARE_ARGUMENTS if evidence.arguments.get("symbol") else set()
        if basis.ratios and (given or holds_positions):
            what = "its file counts shares" if holds_positions else f"it was given the {' and '.join(sorted(given))}"
            raise UnknownBasis(f"{' and '.join(basis.ratios)} has split since, and {what} from before the split.")
        return basis

    def divisor(self, was: Fact, now: float) -> float:
        """What the old figure is divided by to stand beside the new one."""
        if self.doubt and not self.ratios and (_is_per_share(was) or _counts_shares(was)):
            raise UnknownBasis(self.doubt)
        if not self.ratios or not was.number or was.unit.kind in ("ratio", "exchange"):
            return 1
        is_single = len(self.ratios) == 1 and was.evidence.result.kind_of(was.key) != "symbol"
        own = self.ratios.get(was.entity, set()) if was.entity or not is_single else set(*self.ratios.values())
        old = was.number

        def nearest(divisors: Iterable[float]) -> float:
            return min(divisors, key=lambda by: abs(math.log(abs(now * by / old))) if now else 0)

        if own and _counts_shares(was):
            return nearest(1 / ratio for ratio in own)
        if own and (
            _is_per_share(was)
            or (self.of_prices and was.unit.kind == "money" and not was.measure and was.name != "market_cap")
        ):
            return nearest(own)
        if was.measure or was.unit.kind == "quantity" or (was.entity and not own):
            return 1
        possible = nearest([1, *(by for each in self.ratios.values() for ratio in each for by in (ratio, 1 / ratio))])
        if possible == 1 or math.isclose(old / possible, now, rel_tol=1e-4):
            return possible
        if not was.evidence.result.calculation or was.evidence.result.calculation.code is not None:
            raise UnknownBasis("A split lies between the two figures, and it is not known whether this is per share.")
        return 1

    def only_rounded(self, was: Fact, old: float, now: float, split_filed: str) -> bool:
        """Whether the two are one figure, as filings on either side of a split print it."""
        if was.evidence.result.calculation:
            return self.rounded and bool(was.key and was.period and _OF_SHARES.search(was.name) and _is_near(old, now))
        if not was.key or not was.period:
            return False
        recent = bool(split_filed and was.end and was.end < date.fromisoformat(split_filed) + timedelta(days=366))
        if not self.ratios and not recent:
            return False
        if _counts_shares(was):
            alike = math.isclose(old, now, rel_tol=ROUNDED_COUNT)
        else:
            terms = 1 if was.period.key == f"FY{was.period.key[2:6]}" else 3
            coarsest = max([1, *(1 / ratio for ratios in self.ratios.values() for ratio in ratios)])
            is_converted = bool(self.ratios) or round(old, 2) != old or round(now, 2) != now
            alike = is_converted and _is_per_share(was) and abs(old - now) <= ROUNDED_EPS * (terms * coarsest + 0.5)
        self.rounded |= alike
        return alike

    @property
    def notices(self) -> list[str]:
        return [
            f"{symbol or 'A company'} split its shares {max(ratio, 1):.4g}-for-{max(1 / ratio, 1):.4g}. "
            "The report's prices, per-share figures and share counts are put on the new basis before they are compared."
            for symbol, ratios in self.ratios.items()
            for ratio in sorted(ratios)
        ]


def _is_near(old: float, now: float) -> bool:
    return math.isclose(1 + old, 1 + now, rel_tol=0.05)


def _is_per_share(fact: Fact) -> bool:
    return fact.unit.per_share or bool(fact.measure and fact.measure.unit == "per_share")


def _counts_shares(fact: Fact) -> bool:
    return fact.unit.name == "shares" or (fact.unit.kind != "money" and bool(_COUNTS.search(fact.name)))


def _ratios(pairs: list[tuple[Row, Row]], name: str) -> list[float]:
    both = ((as_number(old.get(name)), as_number(new.get(name))) for old, new in pairs)
    return [was / now for was, now in both if was and now and was / now > 0]


def _shown_by(old: Result, pairs: list[tuple[Row, Row]]) -> float | None:
    """A split changes every earlier close, or every count of shares and EPS inversely, by one ratio."""
    if ratios := _ratios(pairs, "close"):
        # The last bar may have been that of a day still trading.
        return _common(ratios[:-1] or ratios, usual_only=len(ratios) < 3)
    counts = _ratios(pairs, "shares_diluted") or _ratios(pairs, "shares_basic")
    if counts and (ratio := _common([1 / each for each in counts], usual_only=False)) != 1:
        earnings = _ratios(pairs, "eps_diluted") or _ratios(pairs, "eps_basic")
        return ratio if not earnings or abs(math.log(median(earnings) / ratio)) < abs(math.log(ratio)) / 2 else 1
    return 1 if counts else None


def _common(ratios: list[float], usual_only: bool) -> float:
    middle = median(ratios)
    if abs(middle - 1) < 0.015 or sum(math.isclose(each, middle, rel_tol=0.01) for each in ratios) <= len(ratios) / 2:
        return 1
    usual = min(_USUAL, key=lambda ratio: abs(ratio / middle - 1))
    return usual if math.isclose(usual, middle, rel_tol=0.005) else 1 if usual_only else float(f"{middle:.6g}")


def _largest_leap(old: Result, new: Result, pairs: list[tuple[Row, Row]]) -> float:
    """The largest factor by which a price, a per-share figure or a count of shares differs."""
    names = [name for name, unit in old.units.items() if unit == "shares" or unit.endswith("/share")]
    names += [name for name in (*old.values, *old.units) if re.search(r"price|close|target|^dividend$|eps", name)]
    ratios = [ratio for name in names for ratio in _ratios([(old.values, new.values), *pairs], name)]
    return max((max(ratio, 1 / ratio) for ratio in ratios), default=1)
