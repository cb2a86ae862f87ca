"""Small replies in the shape of EDGAR's.

`serve_companies` serves whole companies: their tickers, lists of filings and facts. `companies.py` has examples.
`serve_facts`, `serve_filings` and `serve_documents` each serve one reply, for a made-up company with the symbol FILER.
"""

import gzip
import json
from dataclasses import dataclass, field, replace
from decimal import Decimal

FILER = "CIK0000000007"


@dataclass(frozen=True)
class Filing:
    """A report and the figures that it tags. `fiscal` is the period as the filer labels it: FY2025 or FY2025Q3."""

    accession: str
    form: str
    filed: str
    period_end: str
    document: str = "main.htm"
    fiscal: str = ""
    facts: tuple = ()

    def table(self, periods, /, scale=10**6, currency="USD", **lines):
        """This filing with one more table, typed as it is printed: a concept and its figure for each of `periods`.

        A period is a day, or `start/end`, and None is an empty cell. A concept's name tells whether it is money, shares
        or an amount per share, and `scale` applies to the first two.
        """
        labels = {"accn": self.accession}
        if self.fiscal:
            labels |= {"fy": int(self.fiscal[2:6]), "fp": self.fiscal[6:] or "FY"}
        facts = []
        for concept, figures in lines.items():
            unit = f"{currency}/shares" if "PerShare" in concept else "shares" if "Shares" in concept else currency
            for period, figure in zip(periods, figures, strict=True):
                if figure is not None:
                    value = figure if "PerShare" in concept else round(Decimal(str(figure)) * scale)
                    facts.append(fact(concept, period, value, self.filed, self.form, unit, **labels))
        return replace(self, facts=(*self.facts, *facts))


@dataclass(frozen=True)
class Company:
    """`filings` run newest first. `profile` adds to the filer's record, in the SEC's words, such as `fiscalYearEnd`."""

    ticker: str
    cik: int
    name: str
    filings: list[Filing] = field(default_factory=list)
    profile: dict = field(default_factory=dict)


def serve_companies(mirror, *companies):
    """The SEC lists these companies and no others. One with no filings has a ticker and nothing else."""
    tickers = [{"cik_str": company.cik, "ticker": company.ticker, "title": company.name} for company in companies]
    mirror.override("company_tickers", json.dumps(dict(enumerate(tickers))))
    for company in companies:
        if company.filings:
            filer = {"cik": company.cik, "name": company.name}
            listed = [(f.accession, f.form, f.filed, f.period_end, f.document) for f in company.filings]
            serve_filings(mirror, *listed, **filer, tickers=[company.ticker], **company.profile)
            serve_facts(mirror, *(each for filing in company.filings for each in filing.facts), **filer)


def refuse_undeclared_tools(mirror):
    """The SEC's answer to a caller that gives no contact, and to one that asks too fast."""
    page = "<html><title>Your Request Originates from an Undeclared Automated Tool</title></html>"
    mirror.override(r"sec\.gov", page, 403, "text/html")


def fact(concept, period, value, filed, form="10-K", unit="USD", **labels):
    """`period` is a day, or `start/end`. Facts filed on one day belong to one filing."""
    start, _, end = period.rpartition("/")
    accession = f"0000000007-{filed[2:4]}-00{filed[5:7]}{filed[8:]}"
    entry = {"end": end, "val": value, "accn": accession, "form": form, "filed": filed, **labels}
    return concept, unit, entry | ({"start": start} if start else {})


def serve_facts(mirror, *facts, cik=7, name="Example", taxonomy="us-gaap"):
    """Concepts of the cover page, whose names begin with Entity, go in their own taxonomy."""
    taxonomies = {taxonomy: {}}
    for concept, unit, entry in facts:
        concepts = taxonomies.setdefault("dei" if concept.startswith("Entity") else taxonomy, {})
        concepts.setdefault(concept, {"units": {}})["units"].setdefault(unit, []).append(entry)
    mirror.override(f"companyfacts/CIK{cik:010d}", json.dumps({"entityName": name, "facts": taxonomies}))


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


def column(result, field):
    return {row["key"]: row[field] for row in result.rows}


def filed_document(shared, name):
    return gzip.decompress((shared / "market/sec/filings" / f"{name}.gz").read_bytes())
