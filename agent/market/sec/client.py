"""Requests to EDGAR: who is asking, how often, and what each refusal means."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date
from typing import Any

from agent.market.cache import store
from agent.market.config import MarketConfig
from agent.market.errors import NotFound, Unavailable
from agent.market.fetch import DAY, HOUR, MINUTE, Reply, expire, fetch
from agent.saved_settings import WHERE

RATE = "10/second"
# A filed document never changes: a correction is a new filing.
ARCHIVED = 90 * DAY
REFUSALS = (b"Undeclared Automated Tool", b"Request Rate Threshold Exceeded")
# A block lifts only after this long without excess, and asking meanwhile would be refused again.
BLOCK_SECONDS = 10 * MINUTE
E_MAIL = re.compile(r"[\w.+'-]+@[\w-]+(\.[\w-]+)+", re.ASCII)


class Edgar:
    def __init__(self, config: MarketConfig, as_of: date | None) -> None:
        self.config = config
        self.as_of = as_of
        address = E_MAIL.search(config.contact or "")
        self._contact = address[0] if address else None

    def get(self, url: str, what: str, lifetime: float, params: Mapping[str, Any] | None = None) -> Reply:
        """`what` completes the sentence "The SEC has no …"."""
        memory, blocked = store(self.config.home), f"sec/blocked/{self._contact}"

        def gate() -> None:
            if blocked in memory:
                raise Unavailable(self._refusal())

        def check(reply: Reply) -> None:
            if reply.status == 429 or any(refusal in reply.body[:1000] for refusal in REFUSALS):
                memory.set(blocked, True, expire=BLOCK_SECONDS)
                raise Unavailable(self._refusal())
            if reply.status == 403:
                raise Unavailable(self._refusal())
            if reply.status == 404:
                raise NotFound(f"Not found: the SEC has no {what}.")
            if reply.status != 200:
                raise Unavailable(f"The SEC answered with status {reply.status}. Try again shortly.")
            is_json = reply.body[:100].lstrip().startswith(b"{") and reply.body[-100:].rstrip().endswith(b"}")
            if url.endswith((".json", "search-index")) and not is_json:
                raise Unavailable("The SEC sent a page that is not data. Try again shortly.")

        headers = {"User-Agent": f"VQuant {self._contact or 'research agent'}"}
        return fetch(
            self.config, "sec", url, params, lifetime=lifetime, rate=RATE, check=check, headers=headers, gate=gate
        )

    def company_facts(self, cik: int, name: str) -> Reply:
        return self.get(_facts_address(cik), f"financial statements for {name}", HOUR)

    def expire_facts(self, cik: int) -> None:
        """After a new filing, the cached facts lack its figures."""
        expire(self.config, _facts_address(cik))

    @property
    def cutoff(self) -> str:
        """The last filing date that may be used."""
        return (self.as_of or date.max).isoformat()

    @property
    def by_then(self) -> str:
        return f" filed by {self.as_of}" if self.as_of else ""

    def _refusal(self) -> str:
        if not self._contact:
            return f"The SEC refuses callers with no e-mail address: set VQUANT_CONTACT to yours. {WHERE}"
        return (
            "The SEC refused the request, and is left alone for ten minutes. It blocks a network that sends over "
            f"10 requests a second, and some addresses in VQUANT_CONTACT. {WHERE}"
        )


def _facts_address(cik: int) -> str:
    return f"https://data.sec.gov/api/xbrl/companyfacts/CIK{cik:010d}.json"


def filing_folder(cik: int, accession: str) -> str:
    return f"https://www.sec.gov/Archives/edgar/data/{cik}/{accession.replace('-', '')}"


def filing_page(cik: int, accession: str) -> str:
    return f"{filing_folder(cik, accession)}/{accession}-index.htm"
