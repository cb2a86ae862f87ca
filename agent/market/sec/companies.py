"""From a ticker or a name to the SEC's number for a filer, the CIK."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from functools import lru_cache

from agent.evidence.result import Result, Row
from agent.market.errors import NotFound, Unavailable
from agent.market.fetch import DAY, Reply
from agent.market.sec.client import Edgar
from sandbox.vocabulary.companies import dashed_class, name_words, without_state


@dataclass(frozen=True)
class Company:
    symbol: str
    cik: int
    name: str


def find_company(edgar: Edgar, symbol: str) -> Company:
    """Only an exact ticker or a CIK will do: SHEL.L is not SHEL, and 0700 is not filer number 700."""
    symbol = symbol.strip().upper()
    if number := re.fullmatch(r"CIK(\d{1,10})|(\d{10})", symbol):
        return Company(symbol, int(number[1] or number[2]), symbol)
    company = _by_ticker(_ticker_file(edgar).body).get(dashed_class(symbol))
    if company is None:
        raise NotFound(f"Not found: the SEC lists no company with the ticker {symbol}.")
    return Company(symbol, company.cik, company.name)


def search_companies(edgar: Edgar, query: str, limit: int) -> Result:
    """The exact ticker, then names that equal, begin with or hold the query's words. Larger companies come first."""
    reply = _ticker_file(edgar)
    ticker, wanted = dashed_class(query.strip().upper()), name_words(without_state(query))
    # A listing abroad, such as SHEL.L, is a ticker and not the words of a name.
    by_name = bool(wanted) and not re.fullmatch(r"[\w-]+\.[A-Z]{1,2}", ticker)
    ranked = []
    for company in _by_ticker(reply.body).values():
        if company.symbol == ticker:
            ranked.append((0, company))
        elif by_name and wanted[0] in company.name.lower().replace("'", "").replace(".", ""):
            words = name_words(without_state(company.name))
            if set(wanted) <= set(words):
                ranked.append((1 if words == wanted else 2 if words[: len(wanted)] == wanted else 3, company))
    if not ranked:
        raise NotFound(f"Not found: the SEC lists no company with the ticker or name {query!r}.")
    ranked.sort(key=lambda match: match[0])
    rows = [{"key": c.symbol, "name": c.name, "exchange": None, "cik": f"{c.cik:010d}"} for _, c in ranked[:limit]]
    notes = ["Tickers and names are today's."] if edgar.as_of else []
    return Result(title=f"Companies matching {query}", rows=rows, source=reply.source("sec"), notes=notes)


def complete_companies(edgar: Edgar, typed: str, limit: int) -> list[Row]:
    """The exact ticker, then tickers or names that begin as typed, then names with such a word. Larger ones first."""
    ticker, start = dashed_class(typed.upper()), typed.lower()
    ranked = []
    for company in _by_ticker(_ticker_file(edgar).body).values():
        name = company.name.lower()
        if company.symbol.startswith(ticker) or name.startswith(start):
            ranked.append((0 if company.symbol == ticker else 1, company))
        elif f" {start}" in name:
            ranked.append((2, company))
    ranked.sort(key=lambda match: match[0])
    return [{"key": company.symbol, "name": company.name} for _, company in ranked[:limit]]


def _ticker_file(edgar: Edgar) -> Reply:
    try:
        return edgar.get("https://www.sec.gov/files/company_tickers.json", "list of tickers", DAY)
    except NotFound:
        raise Unavailable("The SEC's list of tickers could not be fetched (404).") from None


@lru_cache(maxsize=1)
def _by_ticker(body: bytes) -> dict[str, Company]:
    entries = json.loads(body).values()
    return {entry["ticker"]: Company(entry["ticker"], entry["cik_str"], entry["title"]) for entry in entries}
