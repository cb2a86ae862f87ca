"""FMP's spellings of names, numbers, dates and gaps, turned into ours."""

from __future__ import annotations

import math
import re
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from sandbox.vocabulary.periods import Period

GAPS = frozenset({"", "N/A", "None", "null", "--", "NaN"})
TRUTHS = {"true": True, "True": True, "false": False, "False": False}  # TRUE is a ticker.
WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z0-9])(?=[A-Z][a-z])")


def snake_case(name: str) -> str:
    return slug(WORD_BOUNDARY.sub("_", name))


def slug(label: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", label.lower()).strip("_")


def number(value: Any) -> int | float | None:
    """Numbers also arrive as text, with or without a percent sign."""
    if isinstance(value, str):
        text = value.strip().removesuffix("%")
        try:
            value = int(text) if text.removeprefix("-").isdigit() else float(text)
        except ValueError:
            return None
    return value if type(value) is int or (type(value) is float and math.isfinite(value)) else None


def scaled(value: Any, power_of_ten: int) -> float | None:
    """In decimal, so that 5.53 percent is 0.0553 and not its neighbour."""
    known = number(value)
    return None if known is None else float(Decimal(str(known)).scaleb(power_of_ten))


def fraction(percent: Any) -> float | None:
    return scaled(percent, -2)


def text(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    value = value.strip()
    if value in GAPS:
        return None
    if american := re.fullmatch(r"(\d\d)-(\d\d)-(\d{4})", value):
        return f"{american[3]}-{american[1]}-{american[2]}"
    return TRUTHS.get(value, value.removesuffix(" 00:00:00"))


def moment(timestamp: Any) -> str | None:
    """Quotes count in seconds and after-hours trades in milliseconds."""
    if not (count := number(timestamp)):
        return None
    return datetime.fromtimestamp(count / 1_000 if count > 1e11 else count, UTC).isoformat(timespec="seconds")


def fiscal_key(year: Any, part: Any, trailing: bool = False) -> str:
    """`part` is a quarter, such as Q3, or anything else for the whole year."""
    quarter = int(part[1]) if part in ("Q1", "Q2", "Q3", "Q4") else 4 if trailing else None
    return Period(int(year), quarter, trailing).key
