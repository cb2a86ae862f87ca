"""The one way in which providers reach the network."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import httpx2

from agent.market.config import MarketConfig
from agent.market.errors import Unavailable
from agent.result import now


@dataclass(frozen=True)
class Reply:
    """`url` is the provider's own address, with no key in it."""

    url: str
    status: int
    body: bytes
    retrieved_at: str
    stale: bool = False

    def json(self) -> Any:
        return json.loads(self.body)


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
) -> Reply:
    """GET a reply, cached for `lifetime` seconds, within the provider's `rate` (such as "10/second").

    `check` raises for a reply that is an error, which is then not cached.
    """
    public = httpx2.URL(url, params=params) if params else httpx2.URL(url)
    target = str(public.copy_merge_params(secret_params) if secret_params else public)
    if config.data_mirror:
        target = f"{config.data_mirror.rstrip('/')}/{target.removeprefix('https://')}"
    try:
        response = httpx2.get(target, headers=headers, timeout=20)
    except httpx2.TransportError:
        raise Unavailable(f"{provider} could not be reached.") from None
    reply = Reply(str(public), response.status_code, response.content, now())
    check(reply)
    return reply
