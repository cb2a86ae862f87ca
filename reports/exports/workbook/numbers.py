"""Reading a printed number back into a value and the Excel format that prints it the same way."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass, replace

from sandbox.vocabulary.currencies import CODES, SIGN, currency_decimals, currency_sign
from sandbox.vocabulary.scales import power_of
from sandbox.vocabulary.units import unit_of

# Excel keeps 15 digits, so a longer run is an identifier. So is one with a leading zero.
MAX_DIGITS = 15
NUMBER = re.compile(
    rf"""(?P<sign>[-+−–]?)
    (?P<currency>[A-Z]{{0,2}}\$|{SIGN}|(?:{"|".join(CODES)})[ ])?
    (?P<late_sign>[-−–]?)
    (?P<whole>0|[1-9][0-9]{{0,2}}(?:,[0-9]{{3}})+|[1-9][0-9]*)(?:\.(?P<fraction>[0-9]+))?
    (?P<suffix>[ ]?(?:[%x×p]|bps?|pp|[KkMmBbT]|mm|MM|mn|bn|tn|million|billion|trillion))?""",
    re.VERBOSE,
)
BRACKETED = re.compile(r"([^\d(]{0,4})\((.+)\)(%?)")


@dataclass(frozen=True)
class Number:
    """`step` is the size of the last digit shown."""

    value: float
    step: float
    format: str
    percent: bool = False

    def shows(self, value: float) -> bool:
        """Whether `value` would be printed as this number is."""
        return abs(value - self.value) <= self.step * 0.5000001

    def refined(self, exact: float) -> Number:
        """With all the digits of its source, in whichever unit the table is: the header may say millions."""
        for scale in (1, 1e3, 1e6, 1e9, 1e12, 1e-2, 1e2, 1e-4):
            for value in (exact / scale, -exact / scale):
                if self.value and self.shows(value):
                    return replace(self, value=value)
        return self


def read_number(text: str) -> Number | None:
    text = " ".join(text.split())
    bracketed = BRACKETED.fullmatch(text)
    match = NUMBER.fullmatch("".join(bracketed.groups()) if bracketed else text)
    if not match or sum(map(bool, (bracketed, match["sign"], match["late_sign"]))) > 1:
        return None
    whole, fraction, suffix = match["whole"].replace(",", ""), match["fraction"] or "", match["suffix"] or ""
    if len(whole + fraction) > MAX_DIGITS:
        return None
    percent = suffix.strip() == "%"
    exponent = -2 if percent else power_of(suffix.strip())
    negative = bracketed or match["late_sign"] or match["sign"] not in ("", "+")
    value = float(f"{'-' if negative else ''}{whole}.{fraction or 0}e{exponent}")

    digits = ("#,##0" if "," in match["whole"] or match["currency"] else "0") + ("." + "0" * len(fraction)).rstrip(".")
    ending = "%" if percent else "," * (exponent // 3) + _literal(suffix)
    pattern = _literal(match["currency"] or "") + digits + ending
    if bracketed:
        pattern = f"{pattern};({pattern})"
    elif match["sign"] == "+":
        pattern = f"+{pattern};-{pattern};{pattern}"
    return Number(value, 10.0 ** (exponent - len(fraction)), pattern, percent)


@functools.lru_cache(maxsize=256)
def unit_format(unit: str | None, largest: float) -> str:
    """The format for stored values in `unit`, the greatest of which is `largest` in size."""
    currency, _, per = (unit or "").partition("/")
    if unit_of(unit).kind == "money":
        decimals = "." + "0" * currency_decimals(currency) if per or largest < 1e5 else ""
        return f"{_literal(currency_sign(currency))}#,##0{decimals}"
    known = {"fraction": "0.00%", "percent": '0.00"%"', "multiple": '0.00"x"', "shares": "#,##0", "count": "#,##0"}
    return known.get(unit or "", "#,##0" if largest >= 1e5 else "#,##0.00" if unit == "points" else "General")


def _literal(text: str) -> str:
    return f'"{text}"' if text else ""
