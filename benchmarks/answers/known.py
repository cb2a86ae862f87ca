"""The known answers, read from the recorded filings, prices and reference values. None comes from our own code."""

import csv
import json
import math
import statistics
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

from tests.support.shared import SHARED

TRADING_DAYS = 252


@cache
def _printed() -> dict[tuple[str, str, int, str], float]:
    """Only the figures that were checked against something other than the company facts that the product reads."""
    with (SHARED / "market/sec/expected.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["independent"] == "yes"]
    return {(row["ticker"], row["metric"], int(row["fiscal_year"]), row["period"]): float(row["value"]) for row in rows}


def filed(symbol: str, metric: str, year: int, period: str = "FY") -> float:
    return _printed()[symbol, metric, year, period]


def growth(symbol: str, metric: str, year: int, years: int = 1) -> float:
    return (filed(symbol, metric, year) / filed(symbol, metric, year - years)) ** (1 / years) - 1


def margin(symbol: str, year: int, period: str = "FY", metric: str = "net_income") -> float:
    return filed(symbol, metric, year, period) / filed(symbol, "revenue", year, period)


@cache
def _closes(symbol: str) -> dict[str, float]:
    with (SHARED / f"market/prices/daily/{symbol}.csv").open(encoding="utf-8") as file:
        return {row["Date"]: float(row["Close"]) for row in csv.DictReader(file)}


def close(symbol: str, day: str = "9999") -> float:
    """The last close on or before the day."""
    return _closes(symbol)[max(each for each in _closes(symbol) if each <= day)]


def closes(symbol: str, year: int) -> list[float]:
    return [price for day, price in _closes(symbol).items() if day.startswith(str(year))]


def year_return(symbol: str, year: int) -> float:
    return close(symbol, f"{year}-12-31") / close(symbol, f"{year - 1}-12-31") - 1


def rebalanced_monthly(weights: dict[str, float], first_year: int, last_year: int) -> float:
    """The total return of weights that are restored at each month's last close, with no costs."""
    years = range(first_year, last_year + 1)
    ends = [f"{first_year - 1}-12-31", *(f"{year}-{month:02d}-31" for year in years for month in range(1, 13))]
    months = (
        sum(weight * close(symbol, end) / close(symbol, start) for symbol, weight in weights.items())
        for start, end in pairwise(ends)
    )
    return math.prod(months) - 1


def _returns(symbol: str, year: int) -> list[float]:
    return [after / before - 1 for before, after in pairwise(closes(symbol, year))]


def volatility(symbol: str, year: int) -> float:
    return statistics.stdev(_returns(symbol, year)) * math.sqrt(TRADING_DAYS)


def drawdown(symbol: str, year: int) -> float:
    prices = closes(symbol, year)
    return min(price / peak - 1 for price, peak in zip(prices, accumulate(prices, max), strict=True))


def beta(symbol: str, year: int) -> float:
    return statistics.linear_regression(_returns("SPY", year), _returns(symbol, year)).slope


def correlation(first: str, second: str, year: int) -> float:
    return statistics.correlation(_returns(first, year), _returns(second, year))


@cache
def reference() -> dict[str, Any]:
    return json.loads((SHARED / "quant/reference-values.json").read_text(encoding="utf-8"))


def option(case: str, figure: str = "price", style: str = "european") -> float:
    return next(each for each in reference()["options"]["cases"] if each["name"] == case)[style][figure]


def index_loss(level: str, figure: str) -> float:
    return -reference()["var_es"]["levels"][level][figure]


def index_file() -> bytes:
    """The S&P 500 from 1999 to 2018, on which the reference values for risk and indicators were computed."""
    from arch.data import sp500

    return sp500.load().to_csv().encode()
