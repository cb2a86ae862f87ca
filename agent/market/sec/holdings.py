"""Form 13F: the US-listed securities that an investment manager held at the end of a quarter."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date
from statistics import median

from agent.evidence.result import Result, Row, Source, ToolError
from agent.market.errors import NotFound
from agent.market.sec.client import ARCHIVED, Edgar, filing_page
from agent.market.sec.filings import Filer, Filing
from agent.market.sec.search import find_managers
from agent.market.sec.xml_forms import Element, number, parse, text

FORMS = {"13F-HR", "13F-HR/A"}
FIRST_IN_DOLLARS = "2023-01-03"
MOST_CANDIDATES = 5


@dataclass(frozen=True)
class Report:
    filing: Filing
    rows: list[Row]
    adds_holdings: bool
    source: Source
    notes: list[str]


def find_manager(edgar: Edgar, manager: str) -> Filer:
    """Of the filers by that name, the one that files 13Fs."""
    filers = [Filer(edgar, company) for company in find_managers(edgar, manager)[:MOST_CANDIDATES]]
    managers = [filer for filer in filers if FORMS & set(filer.record["filings"]["recent"]["form"])]
    if len(managers) > 1:
        names = "; ".join(f"{filer.name} (CIK{filer.company.cik:010d})" for filer in managers)
        raise ToolError(f"Several managers match {manager!r}: {names}. Give the CIK of one.")
    return (managers or filers)[0]


def holdings(filer: Filer, quarter_end: date | None) -> Result:
    reports: list[Report] = []
    for filing in _filings_of_quarter(filer, quarter_end):
        report = _read(filer, filing)
        reports = [*reports, report] if report.adds_holdings else [report]
    latest = reports[-1]
    result = Result(
        title=f"{filer.name} 13F holdings at {latest.filing.period_end}",
        units={"value": "USD", "total_value": "USD", "shares": "shares", "weight": "fraction", "positions": "count"},
        source=latest.source,
        notes=["Long positions in US-listed securities only. A put or call is valued as the shares under it."],
    )
    positions: dict[str, Row] = {}
    for report in reports:
        origin = report.filing.origin(filing_page(report.filing.cik, report.filing.accession))
        result.notes += report.notes
        # One security has a line for each of the manager's subsidiaries that holds it.
        for row in report.rows:
            held = positions.setdefault(row["key"], row | {"shares": 0, "value": 0})
            held["value"] += row["value"]
            held["shares"] = None if row["shares"] is None else (held["shares"] or 0) + row["shares"]
            result.origins[row["key"]] = dict.fromkeys(("shares", "value"), origin)
    total = sum(row["value"] for row in positions.values())
    ranked = sorted(positions.values(), key=lambda row: -row["value"])
    result.rows = [row | {"weight": row["value"] / total if total else None} for row in ranked]
    result.values = {"manager": filer.name, "period_end": latest.filing.period_end, "filed": latest.filing.filed}
    result.values |= {"total_value": total, "positions": len(positions)}
    if latest.filing.form.endswith("/A"):
        result.notes.append(f"As amended on {latest.filing.filed}.")
    return result


def _filings_of_quarter(filer: Filer, quarter_end: date | None) -> list[Filing]:
    """The original report and its amendments, oldest first."""
    last = str(quarter_end or date.max)
    seen: list[Filing] = []
    for filing in filer.filings(FORMS):
        seen.append(filing)
        if filing.form == "13F-HR" and filing.period_end and filing.period_end <= last:
            return [other for other in reversed(seen) if other.period_end == filing.period_end]
    which = f" for a quarter up to {quarter_end}" if quarter_end else ""
    raise NotFound(f"Not found: {filer.name} has no 13F holdings report{which}{filer.edgar.by_then}.")


def _read(filer: Filer, filing: Filing) -> Report:
    reply = filer.edgar.get(filing.url(f"{filing.accession}.txt"), f"13F {filing.accession}", ARCHIVED)
    parts = [parse(part) for part in re.findall(rb"<XML>(.*?)</XML>", reply.body, re.S)]
    if not parts:
        raise NotFound("13F reports before mid-2013 are free text. Read this one with read_filing: " + filing.accession)
    rows = [_position(entry) for part in parts for entry in part.iter("infoTable")]
    prices = [row["value"] / row["shares"] for row in rows if row["shares"]]
    notes = []
    # Values were in thousands until 2023, and some managers kept to that. Few portfolios are mostly penny stocks.
    if filing.filed < FIRST_IN_DOLLARS:
        scale = 1000
    elif len(prices) >= 5 and median(prices) < 0.5:
        scale = 1000
        notes.append("The manager seems to report in thousands of dollars, against the rule: values are scaled up.")
    else:
        scale = 1
    rows = [row | {"value": row["value"] * scale} for row in rows]
    adds = text(parts[0], "amendmentType") == "NEW HOLDINGS"
    return Report(filing, rows, adds, reply.source("sec", filing.filed), notes)


def _position(entry: Element) -> Row:
    option = (text(entry, "putCall") or "").lower() or None
    return {
        "key": "-".join(filter(None, [(text(entry, "cusip") or "").upper(), option])),
        "issuer": text(entry, "nameOfIssuer"),
        "security": text(entry, "titleOfClass"),
        "option": option,
        # Bonds are reported by principal amount.
        "shares": number(entry, "sshPrnamt") if text(entry, "sshPrnamtType") == "SH" else None,
        "value": number(entry, "value") or 0,
    }
