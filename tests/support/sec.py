"""Small EDGAR replies of our own, for cases that no recorded company shows. They answer for the symbol FILER."""

import gzip
import json

FILER = "CIK0000000007"


def column(result, field):
    return {row["key"]: row[field] for row in result.rows}


def filed_document(shared, name):
    return gzip.decompress((shared / "market/sec/filings" / f"{name}.gz").read_bytes())


def fact(concept, period, value, filed, form="10-K", unit="USD", **labels):
    """`period` is a day, or `start/end`. Facts filed on one day belong to one filing."""
    start, _, end = period.rpartition("/")
    accession = f"0000000007-{filed[2:4]}-00{filed[5:7]}{filed[8:]}"
    entry = {"end": end, "val": value, "accn": accession, "form": form, "filed": filed, **labels}
    return concept, unit, entry | ({"start": start} if start else {})


def serve_facts(mirror, *facts):
    concepts = {}
    for concept, unit, entry in facts:
        concepts.setdefault(concept, {"units": {}})["units"].setdefault(unit, []).append(entry)
    mirror.override(f"companyfacts/{FILER}", json.dumps({"entityName": "Example", "facts": {"us-gaap": concepts}}))


def serve_filings(mirror, *filings, cik=7, name="Example", **record):
    """Each filing is (accession, form, filed, period end, main document), newest first."""
    columns = ("accessionNumber", "form", "filingDate", "reportDate", "primaryDocument")
    recent = {title: [filing[i] for filing in filings] for i, title in enumerate(columns)}
    record = {"name": name, "filings": {"recent": recent | {"items": [""] * len(filings)}}, **record}
    mirror.override(f"submissions/CIK{cik:010d}.json", json.dumps(record))


def serve_documents(mirror, **documents):
    """The documents of a filing and its index. `main=` is served as main.htm."""
    for name, body in documents.items():
        mirror.override(f"/{name}.htm$", f"<html><body>{body}</body></html>", content_type="text/html")
    names = [*(f"{name}.htm" for name in documents), "R1.htm", "chart.jpg"]
    mirror.override("/index.json$", json.dumps({"directory": {"item": [{"name": n, "size": "10"} for n in names]}}))
