"""The number that a tag's printed text stands for, under the formats of inline XBRL."""

from __future__ import annotations

import re
from decimal import Decimal

ZERO_FORMATS = {"fixedzero", "zerodash", "numdash"}
DOT_FORMATS = {"", "numdotdecimal", "numdotdecimalapos", "numdotdecimalin", "numcommadot", "numspacedot"}
COMMA_FORMATS = {"numcommadecimal", "numcommadecimalapos", "numdotcomma", "numspacecomma", "numcomma"}
UNIT_FORMATS = {"numunitdecimal", "numunitdecimalapos", "numunitdecimalin"}
DECIMAL = re.compile(r"\d{1,30}(\.\d{0,30})?|\.\d{1,30}")
NO_SEPARATORS = str.maketrans("", "", " ,'’")

_UP_TO_NINETEEN = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = (
    {word: number for number, word in enumerate(_UP_TO_NINETEEN.split())}
    | {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
    | dict.fromkeys(("no", "none", "nil"), 0)
)
SCALE_WORDS = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}


def printed_number(text: str, format_name: str) -> Decimal | None:
    """Before scale and sign. None if the format is unknown, or the text does not follow it."""
    # Later registries spell the same names with hyphens.
    name = format_name.rpartition(":")[2].replace("-", "").lower()
    text = " ".join(text.replace("\u200b", "").split())
    if name in ZERO_FORMATS:
        return Decimal(0)
    if name == "numwordsen":
        return _from_words(text)
    if name in COMMA_FORMATS:
        text = text.replace(".", "").replace(",", ".")
    elif name in UNIT_FORMATS and (parts := re.fullmatch(r"([\d.,'’ ]+)[^\d]+(\d{1,2})\D*", text)):
        text = f"{parts[1].replace('.', '')}.{parts[2]:0>2}"
    elif name not in DOT_FORMATS:
        return None
    digits = text.translate(NO_SEPARATORS)
    return Decimal(digits) if DECIMAL.fullmatch(digits) else None


def _from_words(text: str) -> Decimal | None:
    words = [word for word in re.split(r"[\s,\-‐‑–]+", text.lower()) if word not in ("", "and")]
    total = group = 0
    for word in words:
        if word in NUMBER_WORDS:
            group += NUMBER_WORDS[word]
        elif word == "hundred":
            group = (group or 1) * 100
        elif word in SCALE_WORDS:
            total, group = total + (group or 1) * SCALE_WORDS[word], 0
        else:
            return None
    return Decimal(total + group) if 0 < len(words) < 40 else None
