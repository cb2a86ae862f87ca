"""The capabilities that EDGAR answers."""

from __future__ import annotations

import json
from functools import cached_property, lru_cache

from agent.market.provider import Provider
from agent.market.sec.client import HOUR, Edgar
from agent.market.sec.companies import find_company, search_companies
from agent.market.sec.facts import Facts
from agent.market.sec.figures import Books
from agent.market.sec.statements import statement
from agent.result import Result


class Sec(Provider):
    name = "sec"

    @cached_property
    def _edgar(self) -> Edgar:
        return Edgar(self.config, self.as_of)

    def income_statement(self, symbol: str, period: str = "annual", limit: int = 5) -> Result:
        return self._statement("income_statement", symbol, period, limit)

    def balance_sheet(self, symbol: str, period: str = "annual", limit: int = 5) -> Result:
        return self._statement("balance_sheet", symbol, period, limit)

    def cash_flow(self, symbol: str, period: str = "annual", limit: int = 5) -> Result:
        return self._statement("cash_flow", symbol, period, limit)

    def symbol_search(self, query: str, limit: int = 10) -> Result:
        return search_companies(self._edgar, query, limit)

    def _statement(self, kind: str, symbol: str, period: str, limit: int) -> Result:
        company = find_company(self._edgar, symbol)
        url = f"https://data.sec.gov/api/xbrl/companyfacts/CIK{company.cik:010d}.json"
        reply = self._edgar.get(url, f"financial statements for {company.symbol}", 6 * HOUR)
        source = self._edgar.source(reply, self.as_of and self.as_of.isoformat())
        return statement(_books(reply.body, self._edgar.cutoff), company, kind, period, limit, source)


@lru_cache(maxsize=4)
def _books(body: bytes, cutoff: str) -> Books:
    """A question asks for several statements of one company, and parsing its facts is most of the work."""
    return Books(Facts(json.loads(body), cutoff))
