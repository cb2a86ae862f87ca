"""Replies in the shape of Yahoo's, built from a few figures, the product's sample prices or random numbers."""

import json
import re
from datetime import datetime, time
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from agent.market.config import MarketConfig
from agent.market.sample import LISTINGS, Sample

NEW_YORK = ZoneInfo("America/New_York")
OPENING, CLOSING = time(9, 30), time(16)
# The sample data lacks these. Their prices are made up, so no test may expect a real figure of them.
RANDOM_WALKS = ("AAPL", "AMD", "BRK-B", "COST", "GOOGL", "SPY", "TSLA")


def error(status, code, description):
    body = {"finance": {"result": None, "error": {"code": code, "description": description}}}
    return status, "application/json", json.dumps(body).encode()


NOT_FOUND = error(404, "Not Found", "No data")
NO_CRUMB = error(401, "Unauthorized", "No crumb")


def handshake(address):
    """Yahoo hands out a token, the crumb, and refuses all but its charts and searches without it."""
    if "/v1/test/getcrumb" in address:
        return 200, "text/plain", b"mirror-crumb"
    if re.match(r"query[12]\.finance\.yahoo\.com/v(7|10)/", address) and "crumb=" not in address:
        return NO_CRUMB
    return None


def stamp(day, at=OPENING):
    return int(datetime.combine(datetime.fromisoformat(day), at, NEW_YORK).timestamp())


QUOTE = {"currency": "USD", "regularMarketPrice": 100, "regularMarketTime": stamp("2025-02-14", CLOSING)}


def chart(bars, splits=None, dividends=None, **meta):
    """The body of a reply of daily prices, in dollars in New York unless `meta`, in Yahoo's words, says otherwise.

    `bars` maps a day, or Yahoo's own timestamp, to a close or to a whole bar with our field names. `splits` maps a day
    to (new shares, old shares), and `dividends` a day to an amount or to (amount, currency).
    """
    rows = [bar if isinstance(bar, dict) else _flat_bar(bar) for bar in bars.values()]
    stamps = [stamp(day) if isinstance(day, str) else day for day in bars]
    columns = {field: [row[field] for row in rows] for field in ("open", "high", "low", "close", "volume")}
    events = {
        "splits": {day: {"numerator": new, "denominator": old} for day, (new, old) in (splits or {}).items()},
        "dividends": {day: _dividend(paid) for day, paid in (dividends or {}).items()},
    }
    usual = {"currency": "USD", "exchangeTimezoneName": NEW_YORK.key, "dataGranularity": "1d"}
    last_day = list(bars)[-1]
    usual["regularMarketTime"] = stamp(last_day, CLOSING) if isinstance(last_day, str) else last_day
    result = {
        "meta": usual | {"regularMarketPrice": rows[-1]["close"]} | meta,
        "timestamp": stamps,
        "events": {
            kind: {str(stamp(day)): event | {"date": stamp(day)} for day, event in by_day.items()}
            for kind, by_day in events.items()
        },
        "indicators": {"quote": [columns], "adjclose": [{"adjclose": [row["adj_close"] for row in rows]}]},
    }
    return json.dumps({"chart": {"result": [result], "error": None}}).encode()


def serve_chart(mirror, symbol, bars, **details):
    """Takes what `chart` takes: `serve_chart(mirror, "OCDO.L", {"2020-01-02": 1259.5}, currency="GBp")`."""
    mirror.override(_chart_address(symbol), chart(bars, symbol=symbol, **details))


def serve_quote(mirror, symbol, **fields):
    """A made-up quote of 100 dollars, unless `fields`, in Yahoo's words, say otherwise."""
    listing = {"symbol": symbol, "quoteType": "EQUITY"} | QUOTE | fields
    reply = 200, "application/json", json.dumps({"quoteResponse": {"result": [listing]}}).encode()
    mirror.script(rf"/quote\?symbols={_as_in_an_address(symbol)}(&|$)", lambda address: handshake(address) or reply)


def serve_options(mirror, symbol, **fields):
    """A made-up chain on a price of 100: one expiry, a quarter away, each contract worth 3 above its payoff."""
    expiry = stamp("2025-05-16", time(0))

    def contract(kind, strike, payoff):
        price = max(payoff, 0) + 3
        terms = {"contractSymbol": f"{symbol}{kind}{strike}", "strike": strike, "expiration": expiry}
        return terms | {"bid": price - 0.1, "ask": price + 0.1, "lastPrice": price, "openInterest": 100} | fields

    strikes = range(85, 120, 5)
    calls = [contract("C", strike, 100 - strike) for strike in strikes]
    puts = [contract("P", strike, strike - 100) for strike in strikes]
    chain = {"quote": QUOTE, "expirationDates": [expiry], "options": [{"calls": calls, "puts": puts}]}
    mirror.override(rf"/options/{re.escape(symbol)}\b", json.dumps({"optionChain": {"result": [chain]}}))


def serve_search(mirror, *symbols):
    """Every search finds these listings, and no news."""
    listings = [{"symbol": symbol, "quoteType": "EQUITY"} for symbol in symbols]
    mirror.override("/finance/search", json.dumps({"quotes": listings, "news": []}))


def serve_usual_charts(mirror):
    """Real prices for the symbols of the sample data, and made-up ones for `RANDOM_WALKS`."""
    for symbols, body in ((LISTINGS, _sample_chart), (RANDOM_WALKS, _random_walk)):
        for symbol in symbols:
            mirror.script(_chart_address(symbol), lambda _, s=symbol, body=body: (200, "application/json", body(s)))


@cache
def _random_walk(symbol):
    days = pd.bdate_range("2019-01-02", "2025-02-14").strftime("%Y-%m-%d")
    returns = np.random.default_rng(list(symbol.encode())).normal(0.0005, 0.015, len(days))
    closes = (100 * np.cumprod(1 + returns)).round(2).tolist()
    return chart(dict(zip(days, closes, strict=True)), symbol=symbol, instrumentType="EQUITY")


@cache
def _sample_chart(symbol):
    rows = Sample(MarketConfig(), None).price_history(symbol).rows
    splits = {day: float(ratio).as_integer_ratio() for day, ratio in LISTINGS[symbol].splits.items()}
    kind = "INDEX" if symbol.startswith("^") else "EQUITY"
    return chart({row["key"][:10]: row for row in rows}, splits, symbol=symbol, instrumentType=kind)


def _chart_address(symbol):
    return rf"/chart/{_as_in_an_address(symbol)}\?"


def _as_in_an_address(symbol):
    return re.escape(symbol.replace("^", "%5E"))


def _flat_bar(close):
    return dict.fromkeys(("open", "high", "low", "close", "adj_close"), close) | {"volume": 10}


def _dividend(paid):
    return {"amount": paid[0], "currency": paid[1]} if isinstance(paid, tuple) else {"amount": paid}
