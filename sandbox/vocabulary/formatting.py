"""Numbers as a reader expects to see them."""

from __future__ import annotations

import math
import re

from sandbox.vocabulary.currencies import currency_sign
from sandbox.vocabulary.units import unit_of

MINUS = "−"
SCALES = ((1e12, "T"), (1e9, "B"), (1e6, "M"))


def signed(value: float, digits: str) -> str:
    return MINUS + digits if value < 0 and re.search("[1-9]", digits) else digits


def decimals_for(value: float, at_least: int, significant: int = 2) -> int:
    """Enough decimals that a small number keeps its leading digits."""
    return max(at_least, min(8, significant - 1 - math.floor(math.log10(abs(value))))) if value else at_least


def show(value: float, unit: str | None) -> str:
    """Such as `$130.5B`, `75.0%`, `45.2x` or `250.00p`, which the checker verifies against the same value."""
    measure, size = unit_of(unit), abs(value)
    if measure.kind == "ratio" and unit not in ("multiple", "ratio"):
        percent = size * measure.factor * 100
        return signed(value, f"{percent:,.{decimals_for(percent, 1 if percent >= 10 else 2)}f}%")
    if unit == "multiple":
        return signed(value, f"{size:,.{decimals_for(size, 1 if size >= 10 else 2)}f}x")
    if unit in ("GBp", "GBX", "GBp/share") and size < 1e6:
        return signed(value, f"{size:,.2f}p")
    size *= measure.factor
    sign = currency_sign(measure.currency)
    for scale, letter in SCALES:
        if size >= scale * 0.99995 and unit != "count":
            return signed(value, f"{sign}{size / scale:,.{1 if size >= 10 * scale else 2}f}{letter}")
    whole = size >= 1e5 or (size == int(size) and measure.kind != "money")
    return signed(value, f"{sign}{size:,.{0 if whole else decimals_for(size, 2, 2 if sign else 3)}f}")


def exact(value: float, unit: str | None) -> str:
    """Every digit that the source holds, with its unit."""
    digits = f"{value:,.0f}" if value == int(value) and abs(value) < 1e18 else f"{value:,.12g}"
    if unit == "fraction":
        return f"{digits} ({value * 100:,.6g}%)"
    return f"{digits} {unit}" if unit and unit not in ("count", "multiple", "ratio") else digits
