"""The recorded market, with the banks and the earnings release for which the SEC's lists were not recorded."""

import gzip
import json

from tests.support.mirror import Mirror
from tests.support.sec import filed_document
from tests.support.shared import SHARED

BANKS = {"JPM": 19617, "BAC": 70858, "WFC": 72971, "AXP": 4962}
AMEX_QUARTER = ("0000004962-23-000038", "10-Q", "2023-10-20", "2023-09-30", "axp-20230930.htm", "")
ADOBE, ADOBE_RELEASE = 796343, ("0000796343-23-000044", "8-K", "2023-03-15", "2023-03-15", "adbeex991q123.htm", "2.02")


def recorded_market() -> Mirror:
    mirror = Mirror(SHARED)
    for cik in BANKS.values():
        facts = SHARED / f"market/sec/more-facts/fiscal-2009-CIK{cik:010d}.json.gz"
        mirror.override(f"companyfacts/CIK{cik:010d}", gzip.decompress(facts.read_bytes()))
    _serve_filing(mirror, "axp-10-q-2023.html", AMEX_QUARTER, BANKS["AXP"], "AMERICAN EXPRESS CO", "1231")
    _serve_filing(mirror, "adbe-8-k-ex99-1-2023q1.html", ADOBE_RELEASE, ADOBE, "ADOBE INC.", "1202")
    return mirror


def _serve_filing(mirror: Mirror, file: str, filing: tuple[str, ...], cik: int, name: str, year_end: str) -> None:
    """The company's list holds this filing alone, and the filing this document alone."""
    columns = ("accessionNumber", "form", "filingDate", "reportDate", "primaryDocument", "items")
    recent = {column: [value] for column, value in zip(columns, filing, strict=True)}
    record = {"name": name, "fiscalYearEnd": year_end, "filings": {"recent": recent}}
    mirror.override(f"submissions/CIK{cik:010d}.json", json.dumps(record))
    document = recent["primaryDocument"][0]
    mirror.override(f"/{document}$", filed_document(SHARED, file), content_type="text/html")
    mirror.override(rf"/{cik}/\d+/index.json$", json.dumps({"directory": {"item": [{"name": document, "size": "1"}]}}))
