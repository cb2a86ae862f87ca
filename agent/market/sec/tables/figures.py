"""The number that a cell's own text gives, before any heading is applied."""

from __future__ import annotations

import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from agent.market.sec.grid import CURRENCY
from sandbox.vocabulary.currencies import CODES, SIGNS

Form = Literal["plain", "percent", "basis points", "multiple", "years", "days"]

# A bare dollar sign is whichever dollar the document reports in.
CURRENCY_OF = (
    {sign: codes[0] for sign, codes in SIGNS.items()} | {code: code for code in CODES} | {"$": "$", "RMB": "CNY"}
)
POWERS = {
    **dict.fromkeys(("thousand", "k"), 3),
    **dict.fromkeys(("million", "m", "mm", "mn"), 6),
    **dict.fromkeys(("billion", "b", "bn"), 9),
    "trillion": 12,
}
_FORMS: dict[str, Form] = {
    **dict.fromkeys(("%", "pt", "pts", "pp", "ppt", "ppts"), "percent"),
    **dict.fromkeys(("bp", "bps"), "basis points"),
    **dict.fromkeys(("x", "×"), "multiple"),
    **dict.fromkeys(("year", "years"), "years"),
    "days": "days",
}
_SUFFIX = "|".join(sorted(POWERS | _FORMS, key=len, reverse=True))
_FIGURE = re.compile(
    rf"""(?:(?P<direction>(?i:up|down))[ ]|[~≈+][ ]?|(?i:approximately)[ ])?
    (?P<before>[(−–-])?[ ]?(?P<currency>{CURRENCY})?[ ]?(?P<after>[(−–-])?[ ]?
    (?P<digits>(?:\d{{1,3}}(?:,\d{{3}}){{1,6}}|\d{{1,18}})(?:\.\d{{1,12}})?|\.\d{{1,12}})
    [ ]?\)?[ ]?(?P<suffix>(?i:{_SUFFIX}))?\.?[ ]?\)?""",
    re.VERBOSE,
)
_ZERO = re.compile(rf"(?P<currency>{CURRENCY})? ?(?:[—–−―-]{{1,3}}|-0-|(?i:nil)) ?(?P<suffix>%)?")
_RANGE = re.compile(r"(.*?[\d)%a-zA-Z—])(?: to | ?[–-] ?)(.+)")
_QUALIFIED = re.compile(r"([A-Za-z][A-Za-z -]{1,20}): ?(.+)")
FOOTNOTE_MARKS = re.compile(r"(?<=\S)(?: ?,? ?(?:\((?:\d{1,2}|[a-zA-Z]|\*+)(?:, ?\w{1,2})*\)|[*†‡]))+(?=:?$)")
_YEAR = re.compile(r"(?:19[5-9]|20\d)\d")


class Figure(NamedTuple):
    """`power` is that of a scale in the cell itself. `part` names one of a cell's several numbers, such as `low`."""

    number: Decimal
    currency: str | None = None
    form: Form = "plain"
    power: int | None = None
    is_dash: bool = False
    part: str = ""

    @property
    def decimals(self) -> int:
        return -int(self.number.as_tuple().exponent)


@lru_cache(maxsize=4096)
def figures_in(text: str) -> tuple[Figure, ...]:
    """One figure, the two ends of a range, or none. A dash is zero, and "nm" is nothing."""
    if len(text) > 80:
        return ()
    text = without_marks(text)
    if qualified := _QUALIFIED.fullmatch(text):
        return tuple(f._replace(part=f"{qualified[1]} {f.part}".strip()) for f in figures_in(qualified[2]))
    if figure := _figure(text):
        return (figure,)
    ends = _RANGE.fullmatch(text)
    if not ends or not (low := _figure(ends[1])) or not (high := _figure(ends[2])) or is_year(ends[1]):
        return ()
    # In "$4.75 to $4.78 billion" and "3-5%", the last number's suffix is the first's too.
    if low.form == "plain" and low.power is None:
        low = low._replace(form=high.form, power=high.power)
    return low._replace(part="low"), high._replace(part="high", currency=high.currency or low.currency)


def is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(without_marks(text)))


def without_marks(text: str) -> str:
    """In `$(5)` the brackets are a sign, since nothing that could bear a footnote stands before them."""
    bare = FOOTNOTE_MARKS.sub("", text) if len(text) < 500 else text
    return text if bare in CURRENCY_OF or bare.lower() in ("up", "down") else bare


def _figure(text: str) -> Figure | None:
    if zero := _ZERO.fullmatch(text):
        currency = CURRENCY_OF.get(zero["currency"])
        return Figure(Decimal(0), currency, "percent" if zero["suffix"] else "plain", is_dash=True)
    if not (match := _FIGURE.fullmatch(text)):
        return None
    number, suffix = Decimal(match["digits"].replace(",", "")), (match["suffix"] or "").lower()
    negative = match["before"] or match["after"] or (match["direction"] or "").lower() == "down"
    currency = CURRENCY_OF.get(match["currency"])
    return Figure(-number if negative else number, currency, _FORMS.get(suffix, "plain"), POWERS.get(suffix))
