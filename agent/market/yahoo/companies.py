"""Profiles, peers, news and the search for a symbol."""

from __future__ import annotations

import re
from typing import Any

from agent.evidence.result import Passage, Result, Source
from agent.market.errors import NotFound, Unavailable, Unsupported
from agent.market.fetch import DAY, MINUTE
from agent.market.yahoo.api import moment
from agent.market.yahoo.charts import currency_of
from agent.market.yahoo.quotes import Quotes, name_of
from sandbox.vocabulary.companies import dashed_class


class Companies(Quotes):
    def profile(self, symbol: str) -> Result:
        self._only_today("profiles")
        missing = f"A profile of {symbol} was not found at Yahoo."
        summary, source = self._summary(symbol, "assetProfile,price", missing)
        about, listing = summary.get("assetProfile") or {}, summary.get("price") or {}
        name, description = name_of(listing), about.get("longBusinessSummary")
        values = {"symbol": symbol, "name": name, "exchange": listing.get("exchangeName")}
        values |= {field: about.get(field) for field in ("sector", "industry", "country", "website")}
        values |= {"employees": about.get("fullTimeEmployees"), "currency": currency_of(listing)}
        return Result(
            title=f"{symbol} profile",
            values=values | {"is_adr": _is_adr(listing, about.get("country"))},
            units={"employees": "count"},
            source=source,
            passages=[Passage(title=name or symbol, text=description)] if description else [],
        )

    def peers(self, symbol: str) -> Result:
        self._only_today("peers")
        missing = f"Peers of {symbol} were not found at Yahoo."
        (found, *_), source = self._get("v6/finance/recommendationsbysymbol", symbol, {}, DAY, missing)
        symbols = [peer["symbol"] for peer in found.get("recommendedSymbols", [])]
        if not symbols:
            raise NotFound(missing)
        try:
            listings, _ = self._listings(symbols, DAY)
        except (Unavailable, Unsupported):
            listings = {}
        return Result(
            title=f"{symbol} peers",
            values={"symbol": symbol},
            rows=[{"key": peer, "name": name_of(listings.get(peer, {}))} for peer in symbols],
            source=source,
            notes=[f"These are what followers of {symbol} on Yahoo also watch. They need not be its competitors."],
        )

    def news(self, symbol: str, limit: int = 10) -> Result:
        self._only_today("news")
        ticker = dashed_class(symbol)
        found, source = self._search(ticker, quotes=5, news=max(limit, 20), lifetime=10 * MINUTE)
        listed = any(listing.get("symbol") == ticker for listing in found.get("quotes", []))
        # The search fills its list with other companies' news, even for a symbol that does not exist.
        about = [a for a in found.get("news", []) if ticker in a.get("relatedTickers", [ticker] if listed else [])]
        if not about and not listed:
            raise NotFound(f"News of {symbol} was not found at Yahoo.")
        rows = [
            {
                "key": str(number),
                "title": article["title"],
                "publisher": article.get("publisher"),
                "published": moment(article["providerPublishTime"]).isoformat(),
                "url": link if re.match("https?://", link := article.get("link", "")) else None,
            }
            for number, article in enumerate(sorted(about, key=lambda a: -a["providerPublishTime"])[:limit], 1)
        ]
        notes = [] if rows else [f"Yahoo has no recent news of {symbol}."]
        return Result(title=f"{symbol} news", values={"symbol": symbol}, rows=rows, source=source, notes=notes)

    def symbol_search(self, query: str, limit: int = 10) -> Result:
        found, source = self._search(query, quotes=max(limit, 10), news=0, lifetime=DAY)
        rows = [
            {
                "key": listing["symbol"],
                "name": listing.get("longname") or listing.get("shortname"),
                "exchange": listing.get("exchDisp"),
                "type": listing.get("typeDisp"),
            }
            for listing in found.get("quotes", [])
            if "symbol" in listing and listing.get("quoteType") != "OPTION"
        ]
        if not rows:
            raise NotFound(f"{query} was not found at Yahoo.")
        notes = [f"These are today's symbols, which may differ from those of {self.as_of}."] if self.as_of else []
        return Result(title=f"Symbols for {query}", rows=rows[:limit], source=source, notes=notes)

    def _search(self, query: str, quotes: int, news: int, lifetime: float) -> tuple[dict[str, Any], Source]:
        params = {"q": query, "quotesCount": quotes, "newsCount": news, "enableFuzzyQuery": "false"}
        params |= {"quotesQueryId": "tss_match_phrase_query", "newsQueryId": "news_cie_vespa"}
        return self._get("v1/finance/search", None, params, lifetime, f"Yahoo's search found nothing for {query}.")


def _is_adr(listing: dict[str, Any], country: str | None) -> bool | None:
    """Yahoo has no such flag. A foreign company priced in dollars may be either, and stays unknown."""
    if re.search(r"\b(ADR|ADS|American Depositary)\b", f"{listing.get('longName')} {listing.get('shortName')}"):
        return True
    return False if country == "United States" or listing.get("currency") not in ("USD", None) else None
