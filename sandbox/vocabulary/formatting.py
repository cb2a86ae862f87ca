"""Numbers as a reader expects to see them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from sandbox.vocabulary.currencies import currency_decimals, currency_sign
from sandbox.vocabulary.scales import LETTERS, WORDS
from sandbox.vocabulary.units import unit_of

MINUS = "−"


def signed(value: float, digits: str) -> str:
    return MINUS + digits if value < 0 and re.search("[1-9]", digits) else digits


def decimals_for(value: float, at_least: int, significant: int = 2) -> int:
    """Enough decimals that a small number keeps its leading digits."""
    return max(at_least, min(8, significant - 1 - math.floor(math.log10(abs(value))))) if value else at_least


class _Layout(NamedTuple):
    prefix: str
    size: float
    decimals: int
    suffix: str = ""

    def written(self, value: float, decimals: int | None = None) -> str:
        return signed(
            value, f"{self.prefix}{self.size:,.{self.decimals if decimals is None else decimals}f}{self.suffix}"
        )


def _layout(value: float, unit: str | None, in_words: bool) -> _Layout:
    measure = unit_of(unit)
    size, sign = abs(value) * measure.factor, currency_sign(measure.currency)
    if measure.kind == "ratio" and unit != "ratio":
        size, suffix = (size, "x") if unit == "multiple" else (size * 100, "%")
        return _Layout("", size, decimals_for(size, 1 if size >= 10 else 2), suffix)
    if measure.currency == "GBP" and measure.factor != 1 and abs(value) < 1e6:
        return _Layout("", abs(value), 2, "p")
    for scale, letter in LETTERS.items():
        if size >= scale * 0.99995 and unit != "count":
            return _Layout(
                sign, size / scale, 1 if size >= 10 * scale else 2, f" {WORDS[scale]}" if in_words else letter
            )
    if size >= 1e5 or (size == int(size) and measure.kind != "money"):
        return _Layout(sign, size, 0)
    return _Layout(sign, size, decimals_for(size, currency_decimals(measure.currency), 2 if sign else 3))


def show(value: float, unit: str | None, decimals: int | None = None, *, in_words: bool = False) -> str:
    """Such as `$130.5B`, `75.0%`, `45.2x` or `250.00p`, which the checker verifies against the same value.

    `in_words` is for a sentence: `$130.5 billion`.
    """
    return _layout(value, unit, in_words).written(value, decimals)


def as_given(value: float, unit: str | None) -> str:
    """An input, with no more decimals than it needs: `9%`, `$1.25 million`."""
    layout = _layout(value, unit, in_words=True)
    return layout.written(value, next((n for n in range(5) if math.isclose(round(layout.size, n), layout.size)), None))


def in_millions(value: float, unit: str | None) -> str:
    """As a statement prints it: `$130,497 million`."""
    measure = unit_of(unit)
    size = abs(value) * measure.factor
    if size < 1e6:
        return show(value, unit)
    decimals = 0 if size % 1e6 == 0 or size >= 1e10 else 1
    return _Layout(currency_sign(measure.currency), size / 1e6, decimals, " million").written(value)


def brief(value: float, unit: str | None = None, digits: int = 6) -> str:
    """Short enough for a chart's axis or cell, whose title names the currency: 12.5%, 1.2B, 31x."""
    value, suffix = (value * 100, "%") if unit == "fraction" else (value, "x" * (unit == "multiple"))
    scale = next((scale for scale in LETTERS if abs(value) >= scale), 1)
    value = round(value / scale, 12) + 0.0
    text = f"{value:,.0f}" if abs(value) >= 10**digits - 0.5 else f"{value:,.{digits}g}"
    return f"{text}{LETTERS.get(scale, '')}{suffix}".replace("-", MINUS)


def some_of(names: Sequence[str], most: int = 6) -> str:
    """The first few, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def exact_dollars(amount: Decimal) -> str:
    """A budget or a model's price, which may be set in parts of a cent."""
    return f"${amount:,.2f}" if amount == round(amount, 2) else f"${amount.normalize():f}"


def exact(value: float, unit: str | None) -> str:
    """Every digit that the source holds, with its unit."""
    digits = f"{value:,.0f}" if value == int(value) and abs(value) < 1e18 else f"{value:,.12g}"
    if unit == "fraction":
        return f"{digits} ({value * 100:,.6g}%)"
    return f"{digits} {unit}" if unit and unit not in ("count", "multiple", "ratio") else digits
