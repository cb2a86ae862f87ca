"""One request on the wire: the mirror, the limits of time and size, and hosts that are left alone for a while."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from urllib.parse import urljoin, urlsplit

import httpx2

from agent.market.cache import store
from agent.market.config import MarketConfig
from agent.market.errors import Unavailable

CONNECT_SECONDS = 4.0
READ_SECONDS = 20.0
REPLY_SECONDS = 40.0
LARGEST_REPLY = 100 * 2**20
SLOW_FAILURE = 2.0
PAUSE_SECONDS = 30.0
REDIRECTS = 3

_opening = threading.Lock()


@dataclass(frozen=True)
class Answer:
    status: int
    body: bytes
    retry_after: float | None = None


class Interrupted(Unavailable):
    """The connection broke after it was made. Another try may well work."""


def destination(config: MarketConfig, url: str) -> str:
    return f"{config.data_mirror.rstrip('/')}/{url.split('://', 1)[1]}" if config.data_mirror else url


def unreachable(url: str) -> Unavailable:
    return Unavailable(f"{urlsplit(url).hostname} could not be reached.")


def untrusted(url: str) -> Unavailable:
    return Unavailable(
        f"The certificate of {urlsplit(url).hostname} is not trusted. "
        "Behind a proxy that inspects traffic, set SSL_CERT_FILE to its certificate authority's file."
    )


def too_slow(url: str) -> Unavailable:
    return Unavailable(f"{urlsplit(url).hostname} did not answer in time.")


def too_large(url: str) -> Unavailable:
    return Unavailable(f"The reply from {urlsplit(url).hostname} is larger than {LARGEST_REPLY // 2**20} MB.")


def interrupted(url: str) -> Interrupted:
    return Interrupted(f"{urlsplit(url).hostname} broke off its reply.")


def retry_after(headers: Mapping[str, str]) -> float | None:
    seconds = headers.get("retry-after", "")
    return float(seconds) if seconds.isdecimal() else None


def pause(config: MarketConfig, url: str, reason: Unavailable, seconds: float) -> None:
    store(config.home).set(_pause_key(config, url), str(reason), expire=seconds)


def refuse_if_paused(config: MarketConfig, url: str) -> None:
    if reason := store(config.home).get(_pause_key(config, url)):
        raise Unavailable(reason)


def _pause_key(config: MarketConfig, url: str) -> str:
    return f"paused/{urlsplit(config.data_mirror or '').netloc.rpartition('@')[2]}/{urlsplit(url).hostname}"


@contextmanager
def watching(config: MarketConfig, url: str) -> Iterator[None]:
    """Pause a host that is slow to fail, so that the next tools do not each wait for it."""
    refuse_if_paused(config, url)
    began = time.monotonic()
    try:
        yield
    except Unavailable as failure:
        if time.monotonic() - began >= SLOW_FAILURE:
            pause(config, url, failure, PAUSE_SECONDS)
        raise


def send(config: MarketConfig, url: str, headers: Mapping[str, str], patience: float = 1) -> Answer:
    """Redirects are followed within the host only: elsewhere they would carry a key, or leave the mirror.

    `patience` multiplies the time that a reply may take.
    """
    with watching(config, url):
        try:
            for _ in range(REDIRECTS + 1):
                answer, location = _get(config, url, headers, patience)
                if not location or urlsplit(urljoin(url, location))[:2] != urlsplit(url)[:2]:
                    break
                url = urljoin(url, location)
            return answer
        except httpx2.ReadTimeout:
            raise too_slow(url) from None
        except (httpx2.ReadError, httpx2.WriteError, httpx2.RemoteProtocolError, httpx2.DecodingError):
            raise interrupted(url) from None
        except httpx2.RequestError as error:
            raise (untrusted if "certificate" in str(error).lower() else unreachable)(url) from None


def _get(config: MarketConfig, url: str, headers: Mapping[str, str], patience: float) -> tuple[Answer, str | None]:
    deadline = time.monotonic() + REPLY_SECONDS * patience
    timeout = httpx2.Timeout(READ_SECONDS * patience, connect=CONNECT_SECONDS)
    with client().stream("GET", destination(config, url), headers=headers, timeout=timeout) as response:
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > LARGEST_REPLY:
                raise too_large(url)
            if time.monotonic() > deadline:
                raise too_slow(url)
    location = response.headers["location"] if response.has_redirect_location else None
    return Answer(response.status_code, bytes(body), retry_after(response.headers)), location


def client() -> httpx2.Client:
    with _opening:
        return _open()


@cache
def _open() -> httpx2.Client:
    logging.getLogger("httpx2").addFilter(_without_queries)
    try:
        return httpx2.Client()
    except (ImportError, ValueError, OSError, httpx2.InvalidURL):
        raise Unavailable("No connection can be made: check ALL_PROXY, HTTPS_PROXY and SSL_CERT_FILE.") from None


def _without_queries(record: logging.LogRecord) -> bool:
    """httpx logs each address that it asks, and a query may hold a key."""
    if isinstance(record.args, tuple):
        record.args = tuple(
            part.copy_with(query=None, userinfo=b"") if isinstance(part, httpx2.URL) else part for part in record.args
        )
    return True
