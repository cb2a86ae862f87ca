"""A threshold as somebody types it."""

from __future__ import annotations

import re
from typing import Any

from django import forms

from sandbox.vocabulary.currencies import currency_sign
from sandbox.vocabulary.formatting import MINUS
from sandbox.vocabulary.scales import POWERS
from sandbox.vocabulary.units import unit_of

SCALES = {word: 10**power for word, power in POWERS.items()}
# A comma must group thousands: 1,5 could be one and a half, and is refused.
TYPED = re.compile(r"(-?)(\D*?)\s*((?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)(?:e-?\d+)?)\s*([a-z]+|%|)")


def is_rate(unit: str | None) -> bool:
    return unit in ("fraction", "percent", "bps")


class NumberField(forms.CharField):
    """Reads 1,250.50, $130 billion, 45x and 250p as a number in `unit`. A rate is typed in percent.

    The sign of another currency is refused.
    """

    def __init__(self, *, unit: str | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.unit = unit

    def to_python(self, value: Any) -> Any:
        if not (text := (super().to_python(value) or "").lower().replace(MINUS, "-").removeprefix("+")):
            return None
        signs, endings = self._multipliers()
        if len(text) < 40 and (typed := TYPED.fullmatch(text)) and typed[2] in signs and typed[4] in endings:
            number = float(typed[1] + typed[3].replace(",", "")) * signs[typed[2]] * endings[typed[4]]
            if number == 0 or 1e-12 < abs(number) < 1e18:
                return float(f"{number:.15g}")
        example = "5 or 2.5%" if is_rate(self.unit) else "150 or 1,250.50"
        within = f" in {self.unit}" if unit_of(self.unit).currency else ""
        raise forms.ValidationError(f"That cannot be read as a number{within}. Write it like {example}.")

    def _multipliers(self) -> tuple[dict[str, float], dict[str, float]]:
        """What may stand before the digits, and what after."""
        unit = unit_of(self.unit)
        if is_rate(self.unit):
            return {"": 1}, dict.fromkeys(("", "%"), 0.01 / unit.factor)
        signs, endings = {"": 1.0}, {"": 1, "x": 1, **SCALES}
        if unit.currency:
            sign = currency_sign(unit.currency).strip().lower()
            # At home, C$ and CN¥ are written $ and ¥.
            signs |= dict.fromkeys((sign, sign[-1] if sign[-1] in "$¥" else sign), 1 / unit.factor)
            if unit.factor == 1:
                endings[unit.currency.lower()] = 1
            elif unit.currency == "GBP":
                endings["p"] = 1
        return signs, endings
