"""Assumptions as people type them: rates in percent, and amounts and share counts in millions."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal
from typing import Any

from sandbox.forecast.assumptions import Assumption
from sandbox.forecast.errors import ForecastError
from sandbox.vocabulary.currencies import SIGN_CHARACTERS

SCALES = {"fraction": Decimal("0.01"), "money": Decimal(10**6), "shares": Decimal(10**6)}
SUFFIXES = {"fraction": "%|percent", "multiple": "x|×", "days": "days?|d", "money": "m", "shares": "m"}
AMOUNTS = ("money", "shares", "per_share")
LONGEST = 40


def read(assumption: Assumption, text: str) -> Any:
    """Raises ForecastError, in the units of the field."""
    if assumption.choices or assumption.unit == "date":
        return str(assumption.checked(text))
    number = _number(text, assumption.unit) if len(text) <= LONGEST else None
    if number is None:
        example = {"fraction": "8 or 8.5%", "money": "1,500, in millions", "shares": "1,500, in millions"}
        raise ForecastError(f"Type a number, such as {example.get(assumption.unit, '12.5')}.", assumption.name)
    value = float(number * SCALES.get(assumption.unit, 1))
    if not assumption.least <= value <= assumption.most:
        side, limit = ("least", assumption.least) if value < assumption.least else ("most", assumption.most)
        suffix = {"fraction": "%", "money": " million", "shares": " million"}.get(assumption.unit, "")
        raise ForecastError(f"This must be at {side} {written(assumption, limit)}{suffix}.", assumption.name)
    return value


def _number(text: str, unit: str) -> Decimal | None:
    text = unicodedata.normalize("NFKC", text).lower().translate(str.maketrans("−–", "--", " '’"))
    if unit in ("money", "per_share"):
        text = re.sub(f"[{SIGN_CHARACTERS}]", "", text, count=1)
    text = re.sub(r"^\((.*)\)(%?)$", r"-\1\2", text)
    if unit in SUFFIXES:
        text = re.sub(f"(?:{SUFFIXES[unit]})$", "", text)
    # Before three digits, a comma groups an amount's thousands. No rate is that large, so there it marks decimals.
    if unit in AMOUNTS and re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text):
        text = text.replace(",", "")
    elif re.fullmatch(r"[-+]?[1-9]\d{0,2}(\.\d{3})+,\d*", text):
        text = text.replace(".", "")
    text = text.replace(",", ".")
    return Decimal(text) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", text) else None


def written(assumption: Assumption, value: Any) -> str:
    """With every digit, so that it reads back the same."""
    if not isinstance(value, int | float):
        return str(value)
    return f"{(Decimal(str(value)) / SCALES.get(assumption.unit, 1)).normalize():f}"


def rounded(assumption: Assumption, value: Any) -> str:
    if not isinstance(value, int | float):
        return str(value or "")
    number = value / float(SCALES.get(assumption.unit, 1))
    if assumption.unit in ("money", "shares"):
        return f"{number:,.{0 if abs(number) >= 100 or not number else 1}f}"
    return f"{number:z.{1 if assumption.by_year else 2}f}"
