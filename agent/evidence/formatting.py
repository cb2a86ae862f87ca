"""Stored values and field names, as a reader expects to see them."""

from __future__ import annotations

import math
import re
from functools import lru_cache

from agent.evidence.units import SYMBOLS, unit_of

MINUS = "−"
SCALES = ((1e12, "T"), (1e9, "B"), (1e6, "M"))

_LABELS = {
    "adj_close": "Adjusted close",
    "change_percent": "Change",
    "cvar": "CVaR",
    "debt_to_equity": "Debt to equity",
    "eps_basic": "Basic EPS",
    "eps_diluted": "Diluted EPS",
    "max_drawdown": "Maximum drawdown",
    "p05": "5th percentile",
    "p25": "25th percentile",
    "p75": "75th percentile",
    "p95": "95th percentile",
    "pe_ratio": "P/E",
    "property_plant_equipment": "Property, plant and equipment",
    "selling_general_and_administrative": "Selling, general and administrative",
    "shares_basic": "Basic shares",
    "shares_diluted": "Diluted shares",
    "sharpe": "Sharpe ratio",
    "short_term_debt": "Short-term debt",
    "short_term_investments": "Short-term investments",
    "long_term_debt": "Long-term debt",
    "sortino": "Sortino ratio",
    "stock_based_compensation": "Stock-based compensation",
    "year_high": "52-week high",
    "year_low": "52-week low",
}
_ACRONYM = re.compile(
    r"\b(?:adr|adx|atr|cagr|cci|cik|cusip|dcf|ebit|ebitda|ema|eps|esg|etf|ev|fcf|garch|gdp|irr|isin|macd|npv|obv|peg"
    r"|roa|roe|roic|rsi|sma|ttm|url|usd|wacc|ytd|fy\d*|q[1-4])\b"
)
_SPELLINGS = {"var": "VaR", "pe": "P/E", "yoy": "YoY", "pct": "%"}


@lru_cache(maxsize=2048)
def label(field: str) -> str:
    if field in _LABELS:
        return _LABELS[field]
    if tenor := re.fullmatch(r"(month|year)_(\d+(?:_\d)?)", field):
        return f"{tenor[2].replace('_', '.')}-{tenor[1]}"
    if rate := re.fullmatch(r"(\w+?)_(minus_)?(\d+(?:_\d+)?)_?pct", field):
        return f"{label(rate[1])} {MINUS if rate[2] else ''}{rate[3].replace('_', '.')}%"
    words = " ".join(_SPELLINGS.get(word, word) for word in field.replace(".", ": ").replace("_", " ").split())
    words = _ACRONYM.sub(lambda match: match[0].upper(), words)
    return words[:1].upper() + words[1:]


@lru_cache(maxsize=512)
def period_label(key: str) -> str:
    """`FY2025Q4` as `Q4 FY2025`. Any other key stays as it is."""
    if not key.startswith(("FY", "TTM")) or not (match := re.fullmatch(r"(FY|TTM)(\d{4})(Q\d)", key)):
        return key
    return f"{'TTM ' * (match[1] == 'TTM')}{match[3]} FY{match[2]}"


def currency_sign(currency: str | None) -> str:
    return SYMBOLS.get(currency, f"{currency} ") if currency else ""


def signed(value: float, digits: str) -> str:
    return MINUS + digits if value < 0 and re.search("[1-9]", digits) else digits


def decimals_for(value: float, at_least: int, significant: int = 2) -> int:
    """Enough decimals that a small number keeps its leading digits."""
    return max(at_least, min(8, significant - 1 - math.floor(math.log10(abs(value))))) if value else at_least


def show(value: float, unit: str | None) -> str:
    """Such as `$130.5B`, `75.0%`, `45.2x` or `250.00p`, which the checker verifies against the same value."""
    measure, size = unit_of(unit), abs(value)
    if measure.kind == "ratio" and unit not in ("multiple", "ratio"):
        percent = size * measure.factor * 100
        return signed(value, f"{percent:,.{decimals_for(percent, 1 if percent >= 10 else 2)}f}%")
    if unit == "multiple":
        return signed(value, f"{size:,.{decimals_for(size, 1 if size >= 10 else 2)}f}x")
    if unit in ("GBp", "GBX", "GBp/share") and size < 1e6:
        return signed(value, f"{size:,.2f}p")
    size *= measure.factor
    sign = currency_sign(measure.currency)
    for scale, letter in SCALES:
        if size >= scale * 0.99995 and unit != "count":
            return signed(value, f"{sign}{size / scale:,.{1 if size >= 10 * scale else 2}f}{letter}")
    whole = size >= 1e5 or (size == int(size) and measure.kind != "money")
    return signed(value, f"{sign}{size:,.{0 if whole else decimals_for(size, 2, 2 if sign else 3)}f}")


def exact(value: float, unit: str | None) -> str:
    """Every digit that the source holds, with its unit."""
    digits = f"{value:,.0f}" if value == int(value) and abs(value) < 1e18 else f"{value:,.12g}"
    if unit == "fraction":
        return f"{digits} ({value * 100:,.6g}%)"
    return f"{digits} {unit}" if unit and unit not in ("count", "multiple", "ratio") else digits
