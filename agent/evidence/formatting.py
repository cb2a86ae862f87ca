"""Field names, as a reader expects to see them."""

from __future__ import annotations

import re
from functools import lru_cache

from sandbox.vocabulary.formatting import MINUS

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
