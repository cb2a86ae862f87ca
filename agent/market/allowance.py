"""Each provider's rate limit and its use today: in Redis when there is one, else in the store on disk."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, Literal

import limits
from limits.errors import ConfigurationError, StorageError

from agent.market.cache import store
from agent.market.config import MarketConfig
from agent.market.errors import Unavailable
from agent.market.provider import Provider

LONGEST_WAIT = 20
REDIS_RETRY = 5
# Requests do not all take equally long to arrive, so one sent the instant a window opens could land inside it.
MARGIN = 0.05
Counter = Literal["requests", "cache_hits"]

logger = logging.getLogger(__name__)
_redis_down_until: dict[str, float] = {}
_in_background = ContextVar("in_background", default=False)


@dataclass(frozen=True)
class Usage:
    """`allowance` is a rate such as "10/second", and empty where there is none. The day is UTC."""

    provider: str
    allowance: str
    requests: int
    cache_hits: int


def usage_today(providers: Iterable[Provider]) -> list[Usage]:
    def read(provider: Provider, counter: Counter) -> int:
        return _shared(provider.config, "get", _counter_key(provider.name, counter))

    return [Usage(each.name, each.rate, read(each, "requests"), read(each, "cache_hits")) for each in providers]


def count(config: MarketConfig, provider: str, counter: Counter) -> None:
    _shared(config, "incr", _counter_key(provider, counter), 2 * 86_400)


@contextmanager
def in_background() -> Iterator[None]:
    """Requests that nobody is waiting for. Together they get at most half of a provider's allowance."""
    token = _in_background.set(True)
    try:
        yield
    finally:
        _in_background.reset(token)


def take_turn(config: MarketConfig, provider: str, rate: str) -> None:
    """Wait until one more request fits in every limit of `rate`. A long wait is refused."""
    if _in_background.get():
        _wait_for_room(config, f"{provider} for background checks", _background_rate(config, provider, rate))
    _wait_for_room(config, provider, rate)
    count(config, provider, "requests")


def _background_rate(config: MarketConfig, provider: str, rate: str) -> str:
    """Half of the tightest limit, spread evenly, so that no burst of checks uses up a minute."""
    per_second = min(limit.amount / limit.get_expiry() for limit in limits.parse_many(rate)) / 2
    even = f"{int(per_second)}/second" if per_second >= 1 else f"1/{math.ceil(1 / per_second)} seconds"
    # Nothing says which plan a key has, and the free one allows 250 requests a day.
    return f"{even};{config.fmp_checks_per_day}/day" if provider == "fmp" else even


def _wait_for_room(config: MarketConfig, provider: str, rate: str) -> None:
    deadline = time.time() + LONGEST_WAIT
    for limit in sorted(limits.parse_many(rate), key=lambda limit: -limit.get_expiry()):
        window = (limit.key_for("vquant", provider), limit.amount, limit.get_expiry())
        while not _shared(config, "acquire_entry", *window):
            oldest, taken = _shared(config, "get_moving_window", *window)
            opens = oldest + limit.get_expiry() if taken >= limit.amount else time.time()
            if opens > deadline:
                moment = f"{datetime.fromtimestamp(opens, UTC):%Y-%m-%d %H:%M:%S} UTC"
                raise Unavailable(f"The allowance at {provider}, {limit}, is spent until {moment}.")
            time.sleep(max(opens - time.time(), 0) + MARGIN)


def _counter_key(provider: str, counter: Counter) -> str:
    return f"vquant/{provider}/{counter}/{datetime.now(UTC).date()}"


def _shared(config: MarketConfig, operation: str, *arguments: Any) -> Any:
    url = config.redis_url
    if url and time.monotonic() >= _redis_down_until.get(url, 0):
        try:
            return getattr(_redis(url), operation)(*arguments)
        except (StorageError, ConfigurationError):
            _redis_down_until[url] = time.monotonic() + REDIS_RETRY
            logger.warning("Redis cannot be used, so providers' rate limits are kept for this machine alone.")
    return getattr(DiskStorage(config.home), operation)(*arguments)


@cache
def _redis(url: str) -> limits.storage.RedisStorage:
    return limits.storage.RedisStorage(url, wrap_exceptions=True, socket_timeout=1, socket_connect_timeout=1)


@dataclass(frozen=True)
class DiskStorage:
    """The four operations of a `limits` storage that are used here. Its own local storage serves one process only."""

    home: Path

    def acquire_entry(self, key: str, limit: int, expiry: int) -> bool:
        with store(self.home).transact():
            entries = self._entries(key, expiry)
            return len(entries) < limit and store(self.home).set(key, [*entries, time.time()], expire=expiry)

    def get_moving_window(self, key: str, limit: int, expiry: int) -> tuple[float, int]:
        entries = self._entries(key, expiry)
        return min(entries, default=time.time()), len(entries)

    def incr(self, key: str, expiry: int) -> None:
        try:
            store(self.home).incr(key, default=None, retry=True)
        except KeyError:
            store(self.home).add(key, 0, expire=expiry, retry=True)
            store(self.home).incr(key, retry=True)

    def get(self, key: str) -> int:
        return store(self.home).get(key, 0)

    def _entries(self, key: str, expiry: int) -> list[float]:
        since = time.time() - expiry
        return [moment for moment in store(self.home).get(key, []) if moment > since]
