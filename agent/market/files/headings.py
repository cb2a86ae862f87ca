"""What brokers and data sites call each column. Earlier spellings are preferred."""

import re

SPELLINGS = {
    "date": "date, trade date, trading date, observation date, price date, datetime, date time, timestamp, time, "
    "day, week, month, as of date, exchange date, dtyyyymmdd",
    "open": "open, open price, opening price",
    "high": "high, high price",
    "low": "low, low price",
    "close": "close, close last, close price, closing price, closing, px last, last, last price, price, "
    "current price, market price, share price, nav, settle",
    "adj_close": "adj close, adjusted close, adjclose, adj close price, adjusted closing price, adjusted price",
    "volume": "volume, vol, px volume, total volume, shares traded",
    "symbol": "symbol, ticker, ticker symbol, stock symbol, symbol cusip, financial instrument, instrument, stock, "
    "code, asset, security, holding",
    "name": "description, name, security name, security description, investment name, company, company name",
    "quantity": "quantity, qty, shares, units, number of shares, share count, shares held, position",
    "market_value": "market value, mkt val, mkt value, current value, position value, total value, value, amount",
    "weight": "weight, weights, weighting, allocation, portfolio weight, of account, of acct, percent of account, "
    "of portfolio",
    "cost_basis": "cost basis, cost basis total, total cost, book value",
    "currency": "currency, ccy",
    "action": "action, side, transaction type, trans code, buy sell",
}
FIELDS = {
    spelling: (field, rank)
    for field, spellings in SPELLINGS.items()
    for rank, spelling in enumerate(spellings.split(", "))
}
BRACKETED = re.compile(r"\([^()]*\)|\[[^][]*\]|\b(?:in )?(?:usd|eur|gbp|chf|cad|aud|jpy)\b")


def words(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def meaning(heading: str) -> tuple[str, int] | None:
    """The field that a heading names, and the rank of its spelling."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", heading[:100]).casefold()
    return FIELDS.get(words(spaced)) or FIELDS.get(words(BRACKETED.sub(" ", spaced)))
