"""The one way in which providers reach the network: cached, merged, rate-limited and retried."""

from __future__ import annotations

import hashlib
import json
import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx2
from pydantic_core import from_json

from agent.evidence.result import Source, ToolError, now
from agent.market import allowance, transport
from agent.market.cache import merged, store
from agent.market.config import MarketConfig
from agent.market.errors import Unavailable
from agent.market.transport import Answer, Interrupted

MINUTE, HOUR, DAY = 60, 3_600, 86_400
KEPT_STALE = 7 * DAY
KEPT_MISSING = 5 * MINUTE
BACK_OFF = (0.2, 0.6)
LONGEST_RETRY_AFTER = 5

Send = Callable[[MarketConfig, str, Mapping[str, str]], Answer]


@dataclass(frozen=True)
class Reply:
    """`url` is the provider's own address, with no key in it."""

    url: str
    status: int
    body: bytes
    retrieved_at: str
    stale: bool = False

    def json(self) -> Any:
        try:
            return from_json(self.body)  # Several times as fast on prices.
        except ValueError:
            return json.loads(self.body)  # It also takes a byte-order mark, UTF-16 and half a surrogate pair.

    def source(self, provider: str, as_of: str | None = None) -> Source:
        return Source(provider=provider, url=self.url, as_of=as_of, retrieved_at=self.retrieved_at, stale=self.stale)


def fetch(
    config: MarketConfig,
    provider: str,
    url: str,
    params: Mapping[str, Any] | None = None,
    *,
    lifetime: float,
    rate: str,
    check: Callable[[Reply], None],
    headers: Mapping[str, str] | None = None,
    secret_params: Mapping[str, str] | None = None,
    gate: Callable[[], None] | None = None,
    send: Send = transport.send,
) -> Reply:
    """GET a reply, cached for `lifetime` seconds, within the provider's `rate` (such as "10/second;250/day").

    `check` raises for a reply that is an error, which is then not cached, though a 404 is remembered for some minutes.
    `gate` is called before a request is sent, and may raise to prevent it.
    When the provider is unavailable, a reply that has outlived its lifetime is returned instead, marked stale.
    """
    address = _address(url, params)
    public, target = str(address), str(address.copy_merge_params(secret_params) if secret_params else address)
    digest = _digest(config, public)
    cache = store(config.home)

    def held() -> Reply | None:
        stored_at, reply = _load(config, digest)
        if reply is None or time.time() - stored_at >= lifetime:
            _, reply = _load(config, f"missing/{digest}")
        if reply:
            allowance.count(config, provider, "cache_hits")
            if reply.status == 404:
                check(reply)
        return reply

    def download() -> Reply:
        if gate:
            gate()
        answer = _retried(config, provider, rate, target, headers or {}, send)
        reply = Reply(public, answer.status, _without_keys(config, answer.body), now())
        entry = (time.time(), reply.url, reply.status, reply.body, reply.retrieved_at)
        if reply.status == 404:
            cache.set(f"missing/{digest}", entry, expire=min(lifetime, KEPT_MISSING))
        try:
            check(reply)
        except Unavailable as refusal:
            if answer.retry_after:
                transport.pause(config, public, refusal, min(answer.retry_after, HOUR))
            raise
        if 200 <= reply.status < 300:
            cache.set(digest, entry, expire=lifetime + KEPT_STALE)
        return reply

    try:
        return held() or merged(config.home, digest, lambda: held() or download())
    except Unavailable:
        _, stale = _load(config, digest, stale=True)
        if stale is None:
            raise
        return stale


def expire(config: MarketConfig, url: str) -> None:
    """End a cached reply's lifetime early. It is still kept, to stand in as a stale copy."""
    cache, digest = store(config.home), _digest(config, url)
    if entry := cache.get(digest):
        cache.set(digest, (0, *entry[1:]), expire=KEPT_STALE)


def _digest(config: MarketConfig, url: str) -> str:
    # What a mirror served must not pass for the provider's own reply once the mirror is gone.
    return hashlib.sha256(transport.destination(config, url).encode()).hexdigest()


def _address(url: str, params: Mapping[str, Any] | None) -> httpx2.URL:
    parts = urlsplit(url)
    if parts.scheme != "https" or parts.fragment or {".", ".."} & set(unquote(parts.path).split("/")):
        raise ToolError("That request cannot be made: an argument would alter the provider's address.")
    return httpx2.URL(url).copy_merge_params(params) if params else httpx2.URL(url)


def _load(config: MarketConfig, key: str, stale: bool = False) -> tuple[float, Reply | None]:
    entry = store(config.home).get(key)
    if entry is None:
        return 0, None
    stored_at, url, status, body, retrieved_at = entry
    return stored_at, Reply(url, status, body, retrieved_at, stale)


def _retried(
    config: MarketConfig, provider: str, rate: str, url: str, headers: Mapping[str, str], send: Send
) -> Answer:
    """A host that cannot be reached at all is not tried again, so that a machine with no network finds out at once."""

    def attempt() -> Answer:
        transport.refuse_if_paused(config, url)
        transport.client()  # slow to open, which would bunch the first requests after they had taken their turns
        allowance.take_turn(config, provider, rate)
        return send(config, url, headers)

    for wait in BACK_OFF:
        try:
            answer = attempt()
        except Interrupted:
            asked = 0.0
        else:
            asked = answer.retry_after or 0
            passing = answer.status >= 500 or (answer.status == 429 and answer.retry_after is not None)
            if not passing or asked > LONGEST_RETRY_AFTER:
                return answer
        time.sleep(max(asked, wait * random.uniform(0.75, 1.25)))
    return attempt()


def _without_keys(config: MarketConfig, body: bytes) -> bytes:
    """A provider may repeat the key in a complaint or a link. Anything too short for a key may be a plain word."""
    for secret in filter(None, (config.fmp_api_key, config.fred_api_key)):
        if len(key := secret.get_secret_value().strip()) >= 8:
            body = body.replace(key.encode(), b"[key]")
    return body
