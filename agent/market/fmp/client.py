"""One request to FMP, as a list of records."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from agent.evidence.result import Source
from agent.market.config import MarketConfig
from agent.market.errors import NotFound, Unavailable
from agent.market.fetch import Reply, fetch
from agent.market.fmp.refusals import OutsidePlan, Refusals
from agent.saved_settings import WHERE
from sandbox.vocabulary.companies import dashed_class
from sandbox.vocabulary.notes import Note

BASE = "https://financialmodelingprep.com/stable/"
RATE = "300/minute"
SYMBOLS = {"symbol", "symbols"}

Record = dict[str, Any]


@dataclass
class Answer:
    records: list[Record]
    source: Source
    notes: list[str] = field(default_factory=list)


class Client:
    def __init__(self, config: MarketConfig) -> None:
        self.config = config
        self._key = config.fmp_api_key.get_secret_value().strip() if config.fmp_api_key else ""
        self._refusals = Refusals(config, self._key)

    def get(self, path: str, params: Mapping[str, Any], lifetime: float) -> Answer:
        """The records of a path, which may be none. A `limit` above the plan's is lowered to it, with a note."""
        params = {name: value for name, value in params.items() if value is not None}
        params |= {name: ",".join(map(dashed_class, params[name].split(","))) for name in params.keys() & SYMBOLS}
        try:
            return self._within_limit(path, params, lifetime)
        except OutsidePlan as refusal:
            if refusal.parameter != "limit":
                raise
            return self._within_limit(path, params | {"limit": params.get("limit", 1_000)}, lifetime)

    def require(self, path: str, params: Mapping[str, Any], lifetime: float, what: str) -> Answer:
        answer = self.get(path, params, lifetime)
        if not answer.records:
            raise NotFound(f"Not found: FMP has no {what}.")
        return answer

    def _within_limit(self, path: str, params: dict[str, Any], lifetime: float) -> Answer:
        largest = self._refusals.largest_limit(path)
        if not largest or params.get("limit", 0) <= largest:
            return self._request(path, params, lifetime)
        answer = self._request(path, params | {"limit": largest}, lifetime)
        if len(answer.records) >= largest:
            capped = f"The FMP plan of this key gives at most {largest} rows here; there may be more."
            answer.notes.append(Note(capped, "capped"))
        return answer

    def _request(self, path: str, params: dict[str, Any], lifetime: float) -> Answer:
        if not (self._key.isascii() and self._key.isprintable()):
            raise Unavailable(f"FMP_API_KEY holds characters that no key has. Copy it again. {WHERE}")

        def check(reply: Reply) -> None:
            self._refusals.check(path, params, reply)
            _require_data(path, reply.body)

        reply = fetch(
            self.config,
            "fmp",
            BASE + path,
            params,
            lifetime=lifetime,
            rate=RATE,
            check=check,
            headers={"apikey": self._key},
            gate=lambda: self._refusals.raise_if_known(path, params),
        )
        return Answer(_records(path, reply.body), reply.source("fmp"))


def _require_data(path: str, body: bytes) -> None:
    """Keep a gateway's page, or a reply that was cut short, out of the cache."""
    body = body.strip()
    whole_json = body[:1] + body[-1:] in (b"[]", b"{}")
    if not whole_json and not (path.endswith("-bulk") and body[:1] not in (b"<", b"[", b"{")):
        raise _unreadable(path)


def _records(path: str, body: bytes) -> list[Record]:
    try:
        text = body.decode("utf-8-sig").strip()
        if not text.startswith(("[", "{")):
            return list(csv.DictReader(io.StringIO(text), skipinitialspace=True))
        data = json.loads(text)
    except (ValueError, csv.Error, RecursionError):
        raise _unreadable(path) from None
    return [record for record in (data if isinstance(data, list) else [data]) if record and isinstance(record, dict)]


def _unreadable(path: str) -> Unavailable:
    return Unavailable(f"FMP's reply for {path} was not data that can be read.")
