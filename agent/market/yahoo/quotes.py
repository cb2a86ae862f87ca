"""Quotes and option chains."""

from __future__ import annotations

from datetime import date
from typing import Any

from agent.evidence.result import Result, Row, Source
from agent.market import prices
from agent.market.errors import NotFound, Unavailable, Unsupported
from agent.market.fetch import MINUTE
from agent.market.yahoo.api import moment, stamp
from agent.market.yahoo.charts import Chart, Charts, currency_of
from sandbox.vocabulary.companies import dashed_class
from sandbox.vocabulary.notes import Note

QUOTE_FIELDS = {
    "price": "regularMarketPrice",
    "previous_close": "regularMarketPreviousClose",
    "volume": "regularMarketVolume",
    "year_high": "fiftyTwoWeekHigh",
    "year_low": "fiftyTwoWeekLow",
    "market_cap": "marketCap",
}
OPTION_FIELDS = {
    "strike": "strike",
    "bid": "bid",
    "ask": "ask",
    "last": "lastPrice",
    "volume": "volume",
    "open_interest": "openInterest",
}
# Where Yahoo cannot solve for a volatility it gives a placeholder just above zero.
LEAST_VOLATILITY = 0.001


def name_of(listing: dict[str, Any]) -> str | None:
    return listing.get("longName") or listing.get("shortName")


class Quotes(Charts):
    def quote(self, symbol: str) -> Result:
        self._only_today("quotes")
        try:
            listings, source = self._listings([dashed_class(symbol)])
        except (Unavailable, Unsupported):
            return self._quote_from_chart(symbol)
        listing = listings.get(dashed_class(symbol), {})
        if source.stale or listing.get("regularMarketPrice") is None:
            try:
                return self._quote_from_chart(symbol)
            except Unavailable:
                if listing.get("regularMarketPrice") is None:
                    raise NotFound(f"{symbol} was not found at Yahoo.") from None
        return _quote(symbol, listing, {}, source)

    def quote_with_splits(self, symbol: str, since: date) -> Result:
        self._only_today("quotes")
        chart = self._daily(symbol, MINUTE, since)
        day = chart.local(chart.meta["regularMarketTime"]).date()
        return prices.with_splits(_quote_in_chart(symbol, chart), str(day), chart.splits())

    def option_chain(self, symbol: str, expiry: date | None = None) -> Result:
        self._only_today("option chains")
        params = {"date": stamp(expiry.year, expiry.month, expiry.day)} if expiry else {}
        missing = f"Options on {symbol} were not found at Yahoo."
        (chain, *_), source = self._get("v7/finance/options", symbol, params, MINUTE, missing)
        expiries = ", ".join(str(moment(seconds).date()) for seconds in chain.get("expirationDates", []))
        rows = [
            _contract(kind, contract)
            for listed in chain.get("options", [])
            for kind in ("call", "put")
            for contract in listed.get(f"{kind}s", [])
        ]
        rows = [row for row in rows if expiry is None or row["expiry"] == str(expiry)]
        if not rows:
            raise NotFound(f"No {symbol} options expire on {expiry}. Expiries: {expiries}." if expiries else missing)
        spot, currency = chain["quote"]["regularMarketPrice"], currency_of(chain["quote"])
        source.as_of = _time_of(chain["quote"])
        units = dict.fromkeys(("spot", "strike", "bid", "ask", "last"), currency) if currency else {}
        return Result(
            title=f"{symbol} options expiring {rows[0]['expiry']}",
            values={"symbol": symbol, "spot": spot, "currency": currency, "expiry": rows[0]["expiry"]},
            # Nearest the money first, so that a reader of the first rows sees the contracts that trade.
            rows=sorted(rows, key=lambda row: (abs(row["strike"] - spot), row["strike"], row["kind"])),
            units=units | {"volume": "count", "open_interest": "count", "implied_volatility": "fraction"},
            source=source,
            notes=[
                "Prices are per share, delayed, nearest the money first.",
                Note(f"Expiries: {expiries}.", "expiries", mentions=filter(None, expiries.split(", "))),
            ],
        )

    def _listings(self, symbols: list[str], lifetime: float = MINUTE) -> tuple[dict[str, dict[str, Any]], Source]:
        try:
            found, source = self._get("v7/finance/quote", None, {"symbols": ",".join(symbols)}, lifetime, "")
        except NotFound:
            return {}, Source(provider=self.name)
        return {listing["symbol"]: listing for listing in found}, source

    def _quote_from_chart(self, symbol: str) -> Result:
        return _quote_in_chart(symbol, self._daily(symbol, lifetime=MINUTE))


def _quote_in_chart(symbol: str, chart: Chart) -> Result:
    """The chart has all but the market value. Its `chartPreviousClose` is the close before the whole range."""
    bars = chart.bars()
    if not bars:
        raise NotFound(f"A price of {symbol} was not found at Yahoo.")
    history = prices.bars_result(symbol, bars, chart.currency, chart.source, [])
    known = prices.last_close_quote(history).values | {"change": None, "change_percent": None}
    if traded := chart.meta.get("regularMarketTime"):
        day = chart.local(traded).date()
        earlier = [bar for bar in bars[-2:] if 0 < (day - date.fromisoformat(bar["key"])).days <= 10]
        gaps = chart.null_days([bar["key"] for bar in bars])
        whole = earlier and not any(earlier[-1]["key"] < gap < str(day) for gap in gaps)
        known["previous_close"] = earlier[-1]["close"] if whole else None
    return _quote(symbol, chart.meta, known, chart.source)


def _quote(symbol: str, listing: dict[str, Any], known: dict[str, Any], source: Source) -> Result:
    given = {field: listing[key] for field, key in QUOTE_FIELDS.items() if listing.get(key) is not None}
    currency = currency_of(listing)
    source.as_of = _time_of(listing) or source.as_of
    index = "INDEX" in (listing.get("quoteType"), listing.get("instrumentType"))
    values = known | given | {"symbol": symbol, "name": name_of(listing), "currency": currency}
    moment = (source.as_of or "").replace("T", " ").replace("+00:00", " UTC")
    notes = [f"Last traded in regular hours at {moment}; quotes may be delayed."] if moment else []
    return prices.quote_result(values, "points" if index else currency, source, notes)


def _time_of(listing: dict[str, Any]) -> str | None:
    return moment(traded).isoformat() if (traded := listing.get("regularMarketTime")) else None


def _contract(kind: str, contract: dict[str, Any]) -> Row:
    volatility = contract.get("impliedVolatility") or 0
    return (
        {"key": contract["contractSymbol"], "kind": kind, "expiry": str(moment(contract["expiration"]).date())}
        | {field: contract.get(key) for field, key in OPTION_FIELDS.items()}
        | {"implied_volatility": volatility if volatility > LEAST_VOLATILITY else None}
    )
