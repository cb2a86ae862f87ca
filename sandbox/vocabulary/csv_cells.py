"""The cells of a CSV file that a spreadsheet will open: text stays text, and numbers keep every digit."""

from __future__ import annotations

import re
from decimal import Decimal

# Without it, Excel misreads UTF-8.
BYTE_ORDER_MARK = "\N{BYTE ORDER MARK}"
STARTS_A_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r\n]")


def as_text(text: str) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula. `from_text` undoes it."""
    return f"'{text}" if _needs_a_guard(text) else text


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_a_guard(cell[1:]) else cell


def as_digits(number: float | None) -> str:
    return "" if number is None else format(Decimal(repr(float(number) + 0.0)), "f").removesuffix(".0")


def _needs_a_guard(text: str) -> bool:
    """Text that starts with an apostrophe gets another, or its own would be taken for the guard."""
    return text.startswith("'") or bool(STARTS_A_FORMULA.match(text))
