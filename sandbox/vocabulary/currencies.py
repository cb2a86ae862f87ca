"""Currencies: their signs, and the minor units in which some exchanges quote prices."""

from __future__ import annotations

import re
from typing import NamedTuple

from babel.numbers import get_currency_precision, get_currency_symbol

# Not every ISO code is read as one, since many are also words or tickers, such as ALL and AMD.
COMMON_CODES = ("USD", "EUR", "GBP", "JPY", "CNY", "CHF", "CAD", "AUD", "HKD", "INR", "SEK", "NOK", "DKK", "PLN")
_RARER = "AED ARS BRL CLP COP CZK EGP HUF IDR ILS KRW KWD MXN MYR NZD PHP RUB SAR SGD THB TRY TWD VND ZAR"
CODES = (*COMMON_CODES, *_RARER.split())
# The sign that is written for a currency. Markets write two of them differently from Unicode's tables.
SYMBOLS = {code: sign for code in CODES if (sign := get_currency_symbol(code, "en")) != code}
SYMBOLS |= {"CAD": "C$", "SGD": "S$"}
# Every sign that is read, and the currencies that it may stand for.
SIGNS: dict[str, tuple[str, ...]] = {
    **{sign: (code,) for code, sign in SYMBOLS.items()},
    **dict.fromkeys(("US$", "U.S.$"), ("USD",)),
    "CA$": ("CAD",),
    "AU$": ("AUD",),
    "¥": ("JPY", "CNY"),
    "₽": ("RUB",),
    "₺": ("TRY",),
    "฿": ("THB",),
}
SIGN = "|".join(map(re.escape, sorted(SIGNS, key=len, reverse=True)))
SIGN_CHARACTERS = "".join(sign for sign in SIGNS if len(sign) == 1)


class MinorUnit(NamedTuple):
    """`per_whole` of them make one of `currency`."""

    currency: str
    per_whole: int
    name: str


# These codes are the exchanges' own, and in no standard.
MINOR_UNITS = {
    "GBp": MinorUnit("GBP", 100, "pence"),
    "ZAc": MinorUnit("ZAR", 100, "South African cents"),
    "ILA": MinorUnit("ILS", 100, "agorot"),
    "USX": MinorUnit("USD", 100, "US cents"),
    "KWF": MinorUnit("KWD", 1_000, "fils"),
}
_SPELLINGS = {"GBX": "GBp", "ZAC": "ZAc"}


def usual_code(code: str) -> str:
    """One spelling for each minor unit: GBX gives GBp."""
    return _SPELLINGS.get(code, code)


def minor_unit(code: str | None) -> MinorUnit | None:
    return MINOR_UNITS.get(usual_code(code or ""))


def whole_currency(code: str) -> tuple[str, int]:
    """The currency that a code counts in, and how many of the code make one: GBp gives (GBP, 100)."""
    return (minor.currency, minor.per_whole) if (minor := minor_unit(code)) else (code, 1)


def currency_sign(currency: str | None) -> str:
    """What stands before an amount: `$`, or the code and a space."""
    return SYMBOLS.get(currency, f"{currency} ") if currency else ""


def currency_decimals(currency: str | None) -> int:
    """Three for a dinar. Never fewer than two, since figures per share have decimals even in yen."""
    return max(2, get_currency_precision(currency or ""))
