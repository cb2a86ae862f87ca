"""Find the recorded reply, filing or price file that answers an address. A reply is (status, content type, body)."""

import csv
import gzip
import json
import re
from functools import cache
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support import yahoo

JSON = "application/json"
CREDENTIALS = {"apikey", "api_key", "crumb"}

FILINGS = {
    "1045810/000104581025000023/nvda-20250126.htm": "nvda-10-k-2025-02-26.html.gz",
    "1045810/000104581025000209/nvda-20250727.htm": "nvda-10-q-2025-08-27.html.gz",
    "320193/000032019324000123/aapl-20240928.htm": "aapl-10-k-2024-11-01.html.gz",
    "1894188/000189418823000007/0001894188-23-000007.txt": "13f-full-submission-0001894188-23-000007.txt.gz",
    "1894188/0001894188-23-000007.txt": "13f-full-submission-0001894188-23-000007.txt.gz",
}
# Yahoo's replies to requests that differ from the recorded ones only in how much they ask for.
WIDER = {
    r"/v10/finance/quoteSummary/AAPL\?": "yahoo/quoteSummary-all-AAPL.json.gz",
    r"/v1/finance/search\?(.*&)?q=AAPL(&|$)": "yahoo/search-AAPL.json.gz",
    r"/timeseries/AAPL\?.*type=annual": "yahoo/fundamentalsTimeSeries-AAPL-all-annual.json.gz",
}
# The price files are adjusted for these splits but do not list them: date, new shares, old shares.
SPLITS = {
    "NVDA": [("2006-04-07", 2, 1), ("2007-09-11", 3, 2), ("2021-07-20", 4, 1), ("2024-06-10", 10, 1)],
    "AAPL": [("2014-06-09", 7, 1), ("2020-08-31", 4, 1)],
    "AMZN": [("2022-06-06", 20, 1)],
    "AVGO": [("2024-07-15", 10, 1)],
    "BRK-B": [("2010-01-21", 50, 1)],
    "GOOGL": [("2014-04-03", 1998, 1000), ("2022-07-18", 20, 1)],
    "TSLA": [("2020-08-31", 5, 1), ("2022-08-25", 3, 1)],
}


def recording(market, name):
    response = json.loads(gzip.decompress((market / "recorded" / name).read_bytes()))["response"]
    return response["status"], response["content_type"], response["body"].encode()


def find(market, address):
    path, query = _split(address)
    if path.startswith("mba.tuck.dartmouth.edu/") and (file := market / "factors" / path.rpartition("/")[2]).exists():
        return 200, "application/zip", file.read_bytes()
    return _sec(market, path) or _exact(market, path, query) or _yahoo(market, address) or _fred(market, path, query)


def _split(address):
    parts = urlsplit(f"//{address}")
    query = {name: value for name, value in parse_qsl(parts.query) if name not in CREDENTIALS}
    return parts.netloc.replace("query1.", "query2.") + unquote(parts.path), query


@cache
def _index(market):
    """By path, (query, file) with real replies before documented examples. Errors are served only on request."""
    with (market / "recorded/index.csv").open(encoding="utf-8") as file:
        lines = [line for line in csv.DictReader(file) if line["provider"] != "errors"]
    index = {}
    for line in sorted(lines, key=lambda line: line["kind"] == "doc-example"):
        path, query = _split(line["url"].removeprefix("https://"))
        index.setdefault(path, []).append((query, line["file"]))
    return index


def _exact(market, path, query):
    name = next((name for recorded, name in _index(market).get(path, []) if recorded == query), None)
    return name and recording(market, name)


def _sec(market, path):
    if path == "www.sec.gov/files/company_tickers.json":
        return 200, JSON, (market / "sec/company_tickers.json").read_bytes()
    if name := FILINGS.get(path.removeprefix("www.sec.gov/Archives/edgar/data/")):
        kind = "text/html" if ".html" in name else "text/plain"
        return 200, kind, gzip.decompress((market / "sec/filings" / name).read_bytes())
    match = re.fullmatch(r"data\.sec\.gov/(?:api/xbrl/)?((?:companyfacts|submissions)/[\w-]+\.json)", path)
    if match and (file := market / "sec" / f"{match[1]}.gz").exists():
        return 200, JSON, gzip.decompress(file.read_bytes())
    return None


def _fred(market, path, query):
    if path != "fred.stlouisfed.org/graph/fredgraph.csv":
        return None
    name = next((name for recorded, name in _index(market)[path] if recorded["id"] == query.get("id")), None)
    return name and recording(market, name)


def _yahoo(market, address):
    path, query = _split(address)
    if not path.startswith("query2.finance.yahoo.com/"):
        return None
    for pattern, name in WIDER.items():
        if re.search(pattern, address):
            return recording(market, name)
    match = re.search(r"/v8/finance/chart/([^/]+)$", path)
    if not match or query.get("interval") != "1d":
        return None
    if (market / f"prices/daily/{match[1]}.csv").exists():
        return 200, JSON, _chart(market, match[1])
    if recorded := _index(market).get(path):
        return recording(market, recorded[0][1])
    return None


@cache
def _chart(market, symbol):
    """A whole price file in the shape of Yahoo's reply. Its one close, adjusted for dividends too, stands for both."""
    with (market / f"prices/daily/{symbol}.csv").open(encoding="utf-8") as file:
        lines = list(csv.DictReader(file))
    bars = {
        line["Date"]: {name.lower(): float(line[name]) for name in ("Open", "High", "Low", "Close")}
        | {"adj_close": float(line["Close"]), "volume": int(float(line["Volume"]))}
        for line in lines
    }
    return yahoo.chart(bars, {day: (new, old) for day, new, old in SPLITS.get(symbol, [])}, symbol=symbol)
