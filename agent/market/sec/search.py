"""EDGAR's full-text search, and its look-up of filers that have no ticker."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime
from typing import Any

from agent.evidence.result import Result, Row, ToolError
from agent.market.errors import NotFound
from agent.market.fetch import DAY, HOUR
from agent.market.sec.client import Edgar, filing_folder
from agent.market.sec.companies import Company, find_company
from agent.market.sec.filings import form_names
from sandbox.vocabulary.companies import name_words, without_state

SEARCH = "https://efts.sec.gov/LATEST/search-index"
FIRST_INDEXED = date(2001, 1, 1)


def search_filings(
    edgar: Edgar,
    query: str,
    company: Company | None,
    form: str | None,
    start: date | None,
    end: date | None,
    limit: int,
) -> Result:
    params = {"q": query}
    if form:
        params["forms"] = ",".join(sorted(form_names(form)))
    if company:
        params["ciks"] = f"{company.cik:010d}"
    if start or end or edgar.as_of:
        last = min(str(end or datetime.now(UTC).date()), edgar.cutoff)
        params |= {"dateRange": "custom", "startdt": str(start or FIRST_INDEXED), "enddt": last}
    reply = edgar.get(SEARCH, "full-text search", HOUR, params)
    found = reply.json().get("hits")
    if found is None:
        raise ToolError("The SEC could not run that search. Use plain words, and put a phrase in double quotes.")
    rows = [_row(hit) for hit in found["hits"] if hit["_source"]["file_date"] <= edgar.cutoff]
    notes = ["Read one with read_filing, giving its symbol, accession and document." if rows else "Nothing matches."]
    if found["total"]["relation"] != "eq":
        notes.append("The SEC stopped counting: there are more matches than this.")
    return Result(
        title=f"Filings that mention {query}",
        values={"matches": found["total"]["value"] if len(rows) == len(found["hits"]) else None},
        rows=rows[:limit],
        units={"matches": "count"},
        source=reply.source("sec"),
        notes=notes,
    )


def _row(hit: dict[str, Any]) -> Row:
    filing = hit["_source"]
    accession, _, document = hit["_id"].partition(":")
    name, cik = filing["display_names"][0], int(filing["ciks"][0])
    ticker = re.search(r"  \((?!CIK )([A-Z][A-Z0-9.-]*)[,)]", name)
    return {
        "key": hit["_id"],
        "company": name.partition("  (")[0],
        "symbol": ticker[1] if ticker else f"CIK{cik:010d}",
        "form": filing["form"],
        "filed": filing["file_date"],
        "accession": accession,
        "document": document,
        "url": f"{filing_folder(cik, accession)}/{document}",
    }


def find_managers(edgar: Edgar, manager: str) -> list[Company]:
    """Filers that a CIK, a ticker or a name may mean. A name must hold every word that was typed."""
    manager = manager.strip()
    try:
        return [find_company(edgar, f"CIK{manager}" if manager.isdecimal() else manager)]
    except NotFound:
        pass
    hits = edgar.get(SEARCH, "look-up of filers", DAY, {"keysTyped": manager}).json().get("hits", {}).get("hits", [])
    wanted = set(name_words(without_state(manager)))
    named = [(int(hit["_id"]), hit["_source"]["entity"]) for hit in hits if hit["_id"].isdecimal()]
    found = [Company(f"CIK{cik:010d}", cik, name) for cik, name in named if wanted <= set(name_words(name))]
    if not found:
        raise NotFound(f"Not found: the SEC has no filer named {manager!r}. Give its CIK, or its legal name.")
    return found
