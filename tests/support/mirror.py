"""A data mirror on loopback that serves the recorded replies, filings and prices."""

import gzip
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Mirror(ThreadingHTTPServer):
    """`requests` lists (address, headers) as asked. `override(pattern, …)` answers matching addresses itself."""

    def __init__(self, shared):
        super().__init__(("127.0.0.1", 0), Handler)
        self.market = shared / "market"
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.overrides = []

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
        response = json.loads(gzip.decompress((self.market / "recorded" / recording).read_bytes()))["response"]
        self.override(pattern, response["body"], response["status"], response["content_type"])

    def answer(self, address):
        for pattern, reply in self.overrides:
            if re.search(pattern, address):
                return reply
        if address == "www.sec.gov/files/company_tickers.json":
            return 200, "application/json", (self.market / "sec/company_tickers.json").read_bytes()
        if match := re.fullmatch(r"data\.sec\.gov/(?:api/xbrl/)?((?:companyfacts|submissions)/[\w-]+\.json)", address):
            path = self.market / "sec" / f"{match[1]}.gz"
            if path.exists():
                return 200, "application/json", gzip.decompress(path.read_bytes())
        return 404, "text/plain", b"Not recorded"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path[1:], dict(self.headers)))
        status, content_type, body = self.server.answer(self.path[1:])
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(shared, home, monkeypatch):
    with Mirror(shared) as server:
        monkeypatch.setenv("VQUANT_DATA_MIRROR", server.url)
        monkeypatch.setenv("VQUANT_PROVIDERS", "fmp,sec,yahoo,fred,treasury")
        yield server
