"""Numbers as people save them: $1,234.50, 155.66M, (12), 1.234,5."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from decimal import Decimal

from agent.market.files.grids import Cell
from sandbox.vocabulary.currencies import COMMON_CODES, SIGN, SIGNS
from sandbox.vocabulary.scales import power_of

MISSING = re.compile(r"|\.|[-–—]{1,3}|n/?a|nan|null|none|nd|[+-]?inf(inity)?|#[\w/ ]+[!?]?", re.IGNORECASE)
CURRENCY = re.compile("|".join([SIGN, *COMMON_CODES, "GBp"]))
PENCE = re.compile(r"\d ?p$|\(p\)|\b[Pp]ence\b|GBX")
NUMBER = re.compile(
    rf"(?P<before>(?:[-+−–( ]|{CURRENCY.pattern}){{0,5}})"
    r"(?P<digits>[\d.,](?:[\d.,'’ ]{0,40}\d)?)(?P<exponent>[eE][-+]?\d{1,2})?"
    rf" ?(?P<scale>[KkMBT%]|bn|mn)?(?P<after>(?:[-) ]|{CURRENCY.pattern}|GBX|p|shares){{0,4}})"
)
PLAIN = re.compile(r"-?\d{1,40}(?:\.\d+)?")
# Digits in groups of three, or in India's groups of two and three, then the decimals.
WRITTEN_WITH = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(?:,\d+)?"),
}


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and MISSING.fullmatch(cell) is not None


def is_number(cell: Cell) -> bool:
    return parse(cell, ".") is not None or parse(cell, ",") is not None


def parse(cell: Cell, decimal_mark: str) -> float | None:
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if decimal_mark == "." and PLAIN.fullmatch(cell):
        return float(cell)
    match = NUMBER.fullmatch(cell)
    if not match or not WRITTEN_WITH[decimal_mark].fullmatch(match["digits"]):
        return None
    digits = re.sub(rf"[^\d{decimal_mark}]", "", match["digits"]).replace(",", ".")
    size = float(
        Decimal(digits + (match["exponent"] or "")).scaleb(-2 if match["scale"] == "%" else power_of(match["scale"]))
    )
    return -size if size and set(match["before"] + match["after"]) & set("-−–(") else size


def decimal_mark(cells: Iterable[Cell]) -> str | None:
    """The mark shown by the first number that can be read only one way."""
    for cell in cells:
        if isinstance(cell, str) and ("." in cell or "," in cell):
            marks = [mark for mark in ".," if parse(cell, mark) is not None]
            if len(marks) == 1:
                return marks[0]
    return None


def currency(cells: Iterable[Cell]) -> str | None:
    """The currency that these cells show, when they show just one."""
    shown = {
        found for cell in map(str, cells) for found in CURRENCY.findall(cell) or ["GBp"] * bool(PENCE.search(cell))
    }
    # A sign of several currencies, as ¥ is, leaves it to a code elsewhere.
    shown = {SIGNS.get(found, (found,))[0] for found in shown if len(SIGNS.get(found, ())) < 2}
    return shown.pop() if len(shown) == 1 else None
