"""What brokers and data sites call each column. Earlier spellings are preferred."""

import re

from sandbox.vocabulary.currencies import COMMON_CODES

SPELLINGS = {
    "date": "date, trade date, trading date, observation date, price date, datetime, date time, timestamp, time, "
    "day, week, month, as of date, exchange date, dtyyyymmdd",
    "open": "open, open price, opening price",
    "high": "high, high price",
    "low": "low, low price",
    "close": "close, close last, close price, closing price, closing, px last, last, last price, price, "
    "current price, market price, share price, nav, settle, mark price, mkt price, unit price, latest price",
    "adj_close": "adj close, adjusted close, adjclose, adj close price, adjusted closing price, adjusted price",
    "volume": "volume, vol, px volume, total volume, shares traded",
    "symbol": "symbol, ticker, ticker symbol, stock symbol, symbol cusip, symbol isin, financial instrument, "
    "instrument, code, epic, stock, asset, security, holding",
    "identifier": "isin, cusip, sedol",
    "name": "description, name, security name, security description, investment name, company, company name, "
    "fund name, stock name, holding name, investment, investments, your investments, product",
    "quantity": "quantity, qty, shares, units, number of shares, share count, shares held, units held, "
    "quantity held, position",
    "market_value": "market value, mkt val, mkt value, current value, position value, ending value, total value, "
    "value, amount",
    "local_value": "local value",
    "weight": "weight, weights, weighting, allocation, portfolio weight, of account, of acct, percent of account, "
    "of portfolio",
    "cost_basis": "cost basis, cost basis total, total cost, book value, book cost, cost basis money, cost",
    "currency": "currency, ccy, currency primary, base ccy",
    "fx_rate": "fx rate, exchange rate, fx rate to base",
    "multiplier": "multiplier, mult, contract size",
    "asset_class": "asset class, asset category, asset type, security type",
    "level": "data discriminator, level of detail, row type",
    "acquired": "date acquired, acquired, acquisition date, acquired date, purchase date, open date, lot date",
    "valued_on": "as of, as at, valuation date, pricing date, cob date, report date",
    "balance": "cash balance, balance",
    "action": "action, side, transaction type, trans code, buy sell, long short",
}


def by_spelling(spellings: dict[str, str]) -> dict[str, tuple[str, int]]:
    """For each spelling, what it names and its place among the spellings of that."""
    return {each: (name, rank) for name, listed in spellings.items() for rank, each in enumerate(listed.split(", "))}


FIELDS = by_spelling(SPELLINGS)
BRACKETED = re.compile(rf"\([^()]*\)|\[[^][]*\]|\b(?:in )?(?:{'|'.join(COMMON_CODES).lower()}|gbx|pence)\b")


def words(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def spaced_words(heading: str) -> str:
    """MarketValue is two words."""
    return words(_spaced(heading))


def meaning(heading: str) -> tuple[str, int] | None:
    """The field that a heading names, and the rank of its spelling."""
    spaced = _spaced(heading)
    return FIELDS.get(words(spaced)) or FIELDS.get(words(BRACKETED.sub(" ", spaced)))


def _spaced(heading: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", heading[:100]).casefold()
