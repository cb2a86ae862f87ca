"""Yahoo's addresses and its ways of saying no."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote

from agent.evidence.result import Source
from agent.market.config import MarketConfig
from agent.market.errors import NotFound, Unavailable, Unsupported
from agent.market.fetch import DAY, Reply, fetch
from agent.market.provider import Provider
from agent.market.transport import Answer
from sandbox.vocabulary.companies import dashed_class

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def moment(stamp: float) -> datetime:
    """`datetime.fromtimestamp` refuses years before 1970 on Windows."""
    return EPOCH + timedelta(seconds=stamp)


def stamp(year: int, month: int = 1, day: int = 1) -> int:
    return int((datetime(year, month, day, tzinfo=UTC) - EPOCH).total_seconds())


class YahooApi(Provider):
    name = "yahoo"
    rate = "12/second;240/minute"  # Yahoo publishes no limit; this lets one company review through at once

    def _get(
        self, path: str, symbol: str | None, params: Mapping[str, Any], lifetime: float, missing: str
    ) -> tuple[Any, Source]:
        """The `result` inside Yahoo's envelope. `missing` is what to say when there is none."""
        url = f"https://query2.finance.yahoo.com/{path}" + (
            f"/{quote(dashed_class(symbol), safe='=')}" if symbol else ""
        )

        def check(reply: Reply) -> None:
            _check(reply, missing)

        reply = fetch(self.config, self.name, url, params, lifetime=lifetime, rate=self.rate, check=check, send=_send)
        body = reply.json()
        result = body if "quotes" in body or "news" in body else next(iter(body.values()))["result"]
        if not result:
            raise NotFound(missing)
        return result, reply.source(self.name)

    def _summary(self, symbol: str, modules: str, missing: str) -> tuple[dict[str, Any], Source]:
        params = {"modules": modules, "formatted": "false"}
        (summary, *_), source = self._get("v10/finance/quoteSummary", symbol, params, DAY, missing)
        return summary, source

    def _only_today(self, what: str) -> None:
        if self.as_of:
            raise Unsupported(f"Yahoo has only today's {what}, so that is withheld as of {self.as_of}.")


def _send(config: MarketConfig, url: str, headers: Mapping[str, str]) -> Answer:
    from agent.market.yahoo import session  # yfinance is slow to import, and a cached reply does not need it

    return session.send(config, url, headers)


def _check(reply: Reply, missing: str) -> None:
    """Only Yahoo's own words say that a symbol is unknown. A bare 404 is a gateway, or an address that has moved."""
    if reply.status == 429 or reply.body.startswith(b"Too Many Requests"):
        raise Unavailable("Yahoo is limiting requests (429); try again in a minute.")
    try:
        body = reply.json()
    except ValueError:
        body = None
    if not isinstance(body, dict) or not body:
        raise Unavailable(f"Yahoo answered with status {reply.status} and no data.")
    envelope = next(iter(body.values()))
    error = envelope.get("error") if isinstance(envelope, dict) else None
    if error or reply.status != 200:
        error = error if isinstance(error, dict) else {}
        if error.get("code") == "Not Found":
            raise NotFound(missing)
        cause = str(error.get("description") or "no reason given")[:200].rstrip(".")
        kind = Unsupported if reply.status in (400, 422) else Unavailable
        raise kind(f"Yahoo refused the request with status {reply.status}: {cause}.")
