"""Requests to Yahoo go through yfinance's client, which handles the cookie, the crumb and the consent page."""

from __future__ import annotations

import logging
import re
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import yfinance
from curl_cffi import CurlECode, requests
from curl_cffi.curl import CURL_WRITEFUNC_ERROR
from yfinance.data import YfData
from yfinance.exceptions import YFRateLimitError

from agent.market import cache, transport
from agent.market.config import MarketConfig
from agent.market.errors import Unavailable
from agent.market.transport import Answer

THROTTLED = Answer(429, b"Too Many Requests", retry_after=60)
BROKEN_OFF = (CurlECode.GOT_NOTHING, CurlECode.PARTIAL_FILE, CurlECode.RECV_ERROR, CurlECode.HTTP2_STREAM)
DATA_ADDRESS = re.compile(r"https://query\d\.finance\.yahoo\.com/(?!v1/test/getcrumb)")
NEEDS_CRUMB = (401, 403, 429)
WITH_CRUMB = re.compile(r"\.com/v(7|10)/")

_opening = threading.Lock()
_clients: dict[tuple[Path, str | None], tuple[Session, YfData]] = {}


class FinalAnswer(Exception):
    """yfinance meets any error status with a new cookie and crumb, which is five requests that cannot mend a 404."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


class Session(requests.Session):
    """Every request that yfinance makes passes here, so the mirror and the limits hold for the cookie and crumb too."""

    def __init__(self, config: MarketConfig) -> None:
        super().__init__(impersonate="chrome")
        self.market_config = config
        self.reached = False

    def request(self, method: Any, url: str, **options: Any) -> Any:  # type: ignore[override]
        for_data = DATA_ADDRESS.match(url)
        try:
            with transport.watching(self.market_config, url):
                response = self._bounded(method, url, options)
        except Unavailable as failure:
            if for_data:
                raise
            # Advert blockers refuse the cookie's host. On this error yfinance tries another, then does without.
            raise requests.exceptions.DNSError(str(failure)) from None
        self.reached = True
        if for_data and response.status_code >= 400 and response.status_code not in NEEDS_CRUMB:
            raise FinalAnswer(Answer(response.status_code, response.content))
        return response

    def _bounded(self, method: Any, url: str, options: dict[str, Any]) -> Any:
        body = bytearray()

        def collect(chunk: bytes) -> int:
            body.extend(chunk)
            return len(chunk) if len(body) <= transport.LARGEST_REPLY else CURL_WRITEFUNC_ERROR

        options |= {
            "timeout": (transport.CONNECT_SECONDS, transport.READ_SECONDS),
            "allow_redirects": not self.market_config.data_mirror,
            "content_callback": collect,
        }
        try:
            response = super().request(method, transport.destination(self.market_config, url), **options)
        except requests.exceptions.RequestException as error:
            if len(body) > transport.LARGEST_REPLY:
                raise transport.too_large(url) from None
            if error.code == CurlECode.PEER_FAILED_VERIFICATION:
                raise transport.untrusted(url) from None
            if error.code == CurlECode.OPERATION_TIMEDOUT:
                raise transport.too_slow(url) from None
            raise (transport.interrupted if error.code in BROKEN_OFF else transport.unreachable)(url) from None
        response.content = bytes(body)
        return response


def send(config: MarketConfig, url: str, headers: Mapping[str, str]) -> Answer:
    session, client = _client(config)
    address, _, query = url.partition("?")
    params = dict(parse_qsl(query))
    try:
        # What needs no crumb still comes when the hosts that give one do not answer. Nor is one sought until Yahoo has
        # answered at all, so that a machine with no network waits for one host and not for three.
        bare = not (session.reached and WITH_CRUMB.search(address))
        response = session.get(address, params=params) if bare else None
        if response is None or response.status_code in NEEDS_CRUMB:
            response = client.get(address, params)
    except FinalAnswer as final:
        return final.answer
    except YFRateLimitError:
        return THROTTLED
    return THROTTLED if response.status_code == 429 else Answer(response.status_code, response.content)


def _client(config: MarketConfig) -> tuple[Session, YfData]:
    key = (config.home, config.data_mirror)
    with _opening:
        if key not in _clients:
            yfinance.set_tz_cache_location(str(cache.folder(config.home) / "yfinance"))
            logging.getLogger("yfinance").setLevel(logging.ERROR)  # below that it logs the crumb
            session = Session(config)
            # YfData is a singleton, which would tie every configuration in the process to one session.
            _clients[key] = session, type.__call__(YfData, session=session)
        return _clients[key]
