"""A threshold as somebody types it."""

from __future__ import annotations

import math
import re
from typing import Any

from django import forms

from sandbox.vocabulary.formatting import MINUS
from sandbox.vocabulary.scales import POWERS

SCALES = {word: 10**power for word, power in POWERS.items()}
# A comma must group thousands: 1,5 could be one and a half, and is refused.
TYPED = re.compile(r"(-?)[$€£¥]?\s*((?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?(?:e-?\d+)?)\s*([a-z]+|%)?")


class NumberField(forms.CharField):
    """Reads 1,250.50, $130 billion and 45x. A percent sign is allowed only with `percent`, and changes nothing."""

    def __init__(self, *, percent: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.percent = percent

    def to_python(self, value: Any) -> Any:
        if not (text := (super().to_python(value) or "").lower().replace(MINUS, "-").removeprefix("+")):
            return None
        scales = {None: 1, "%": 1} if self.percent else {None: 1, "x": 1, **SCALES}
        if len(text) < 40 and (typed := TYPED.fullmatch(text)) and typed[2][:1] not in ("", "e") and typed[3] in scales:
            number = float(typed[1] + typed[2].replace(",", "")) * scales[typed[3]]
            if math.isfinite(number) and (number == 0 or 1e-12 < abs(number) < 1e18):
                return number
        example = "5 or 2.5%" if self.percent else "150 or 1,250.50"
        raise forms.ValidationError(f"That cannot be read as a number. Write it like {example}.")
