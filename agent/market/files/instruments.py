"""What a line of holdings is of, from its symbol, its name and its asset class."""

from __future__ import annotations

import re
from typing import Literal

from sandbox.vocabulary.currencies import COMMON_CODES

Instrument = Literal["cash", "option", "future", "bond", "other"]

CASH = re.compile(
    r"(?:\w+ )?cash\b.*|money market.*|pending activity|\w+\*\*|" + "|".join(COMMON_CODES[:3]), re.IGNORECASE
)
CASH_NAME = re.compile(r"\b(?:cash|money market|deposits?|sweep|settlement fund)\b", re.IGNORECASE)
CASH_CLASS = re.compile(r"cash(?! and/or).*|money market.*", re.IGNORECASE)
TICKER = re.compile(r"\^?[A-Z0-9][A-Z0-9&=.-]{0,13}")
ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d")
CUSIP_OR_ISIN = re.compile(rf"\d{{3}}[A-Z0-9]{{5}}\d|{ISIN.pattern}")
# AAPL250620C00210000, -AAPL250620C210, AAPL 06/20/2025 210.00 C, AAPL 20JUN25 210 C, AAPL Jun 20 '25 $210 Call
OPTION = re.compile(r"-?[A-Z.]{1,6}\d? *\d{6}[CP][\d.]+|\S+ .*\d.* \$?[\d.]+ (?:C|P|CALL|PUT)", re.IGNORECASE)
BOND_NAME = re.compile(r"\b(?:treasury|treas|bill|notes?|bonds?|gilt|cd|due)\b|\d ?%", re.IGNORECASE)
TREASURY_CUSIP = re.compile(r"(?:US)?912[78]\w{5}\d?")
# Fund managers write these share classes with no separator. No rule finds them: CMCSA and FOXA are whole tickers.
JOINED_CLASSES = {"BRKA", "BRKB", "BFA", "BFB", "CRDA", "CRDB", "CWENA", "GEFB", "HEIA", "LENB", "MOGA", "UHALB"}


def instrument(key: str, name: str, asset_class: str, price: float | None, *, counted: bool) -> Instrument:
    """`counted` is whether it has a quantity. CASH and USD are also tickers, which have a price."""
    at_par = price == 1 or (price is None and not counted and not is_ticker(key))
    if CASH_CLASS.fullmatch(asset_class) or (at_par and CASH_NAME.search(name)):
        return "cash"
    if CASH.fullmatch(key) and (price in (None, 1) or name.upper() == f"{key.upper()} CASH"):
        return "cash"
    if key in COMMON_CODES and name.upper() == f"{key} CASH":
        return "cash"
    kind = asset_class.casefold()
    if OPTION.fullmatch(key) or (kind == "opt" or "option" in kind):
        return "option"
    if kind in ("fut", "future", "futures"):
        return "future"
    # A bond fund has a ticker and a price per share, so a bond's name or class counts only without a ticker.
    described = re.search("bond|fixed income|bill", kind) or BOND_NAME.search(f"{key} {name}")
    is_fund = re.search(r"\b(?:fund|fd|etf|index|ucits|acc)\b", f"{key} {name}", re.IGNORECASE)
    if TREASURY_CUSIP.fullmatch(key) or (described and not is_fund and not is_ticker(key)):
        return "bond"
    return "other"


def is_ticker(key: str) -> bool:
    key = usual_symbol(key)
    return bool(TICKER.fullmatch(key)) and not CUSIP_OR_ISIN.fullmatch(key)


def usual_symbol(written: str) -> str:
    symbol = written.upper().removeprefix("$")
    if symbol in JOINED_CLASSES:
        return f"{symbol[:-1]}-{symbol[-1]}"
    return re.sub(r"^([A-Z]+)[/. ]([AB])$", r"\1-\2", symbol)
