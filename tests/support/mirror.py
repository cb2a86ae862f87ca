"""A data mirror on loopback, which stands in for every provider.

The `mirror` fixture serves a small market: the filings in `companies.py`, the sample prices, a few made-up ones and
some yield curves. A test adds its own replies with `sec.py`, `yahoo.py`, `macro.py` and `fmp.py`. A test about a
particular recording is marked `@on_recordings`, and gets the shared folder's recordings in place of that market.
"""

import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import recordings, yahoo
from tests.support.companies import COMPANIES
from tests.support.macro import serve_yields
from tests.support.sec import serve_companies

on_recordings = pytest.mark.usefixtures("recorded_market")


class Mirror(ThreadingHTTPServer):
    """`requests` lists (address, headers) as asked. `override(pattern, …)` answers matching addresses itself."""

    request_queue_size = 128

    def __init__(self, shared=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.market = shared and shared / "market"
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.overrides = []
        self.standing_replies = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def override(self, pattern, body, status=200, content_type="application/json"):
        self.overrides.insert(0, (pattern, (status, content_type, body.encode() if isinstance(body, str) else body)))

    def replay(self, pattern, recording):
        """Answer matching addresses with one file of `market/recorded`."""
        self.overrides.insert(0, (pattern, recordings.recording(self.market, recording)))

    def script(self, pattern, answer):
        """Answer with `answer(address)`: (status, content type, body), with headers as a fourth, or None to hang up."""
        self.overrides.insert(0, (pattern, answer))

    def serve_small_market(self):
        serve_companies(self, *COMPANIES)
        yahoo.serve_usual_charts(self)
        serve_yields(self)
        self.standing_replies, self.overrides = self.overrides, []

    def answer(self, address):
        for pattern, reply in self.overrides + self.standing_replies:
            if re.search(pattern, address):
                return reply(address) if callable(reply) else reply
        reply = yahoo.handshake(address) or (self.market and recordings.find(self.market, address))
        return reply or (yahoo.NOT_FOUND if ".finance.yahoo.com/" in address else (404, "text/plain", b"Not recorded"))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path[1:], dict(self.headers)))
        reply = self.server.answer(self.path[1:])
        if reply is None:
            return
        status, content_type, body, *headers = reply
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(body), **dict(*headers)}.items():
            self.send_header(name, str(value))
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(home, monkeypatch):
    with Mirror() as server:
        server.serve_small_market()
        monkeypatch.setenv("VQUANT_DATA_MIRROR", server.url)
        monkeypatch.setenv("VQUANT_PROVIDERS", "fmp,sec,yahoo,fred,treasury")
        yield server


@pytest.fixture
def recorded_market(shared, mirror):
    mirror.market, mirror.standing_replies = shared / "market", []
