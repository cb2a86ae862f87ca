"""Currencies: their signs, and the minor units in which some exchanges quote prices."""

from __future__ import annotations

from typing import NamedTuple

SYMBOLS = {
    "USD": "$",
    "EUR": "€",
    "GBP": "£",
    "JPY": "¥",
    "INR": "₹",
    "KRW": "₩",
    "CAD": "C$",
    "AUD": "A$",
    "HKD": "HK$",
    "TWD": "NT$",
    "SGD": "S$",
    "NZD": "NZ$",
    "BRL": "R$",
    "MXN": "MX$",
    "CNY": "CN¥",
}


class MinorUnit(NamedTuple):
    """`per_whole` of `code` make one of `currency`."""

    code: str
    currency: str
    per_whole: int
    name: str


# These codes are the exchanges' own, and in no standard.
MINOR_UNITS = {
    "GBp": MinorUnit("GBp", "GBP", 100, "pence"),
    "ZAc": MinorUnit("ZAc", "ZAR", 100, "South African cents"),
    "ILA": MinorUnit("ILA", "ILS", 100, "agorot"),
    "USX": MinorUnit("USX", "USD", 100, "US cents"),
    "KWF": MinorUnit("KWF", "KWD", 1_000, "fils"),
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
