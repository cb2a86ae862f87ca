"""Any standard XBRL concept: one company's history of it, or every company's figure for one period."""

from __future__ import annotations

import difflib
import re

from agent.evidence.result import Origin, Result, Row, Source
from agent.market.errors import NotFound
from agent.market.fetch import DAY
from agent.market.sec.books import Books
from agent.market.sec.client import Edgar, filing_page
from agent.market.sec.companies import Company
from agent.market.sec.facts import Fact, Span
from agent.market.sec.splits import factor_since
from sandbox.vocabulary.periods import Period


def concept_history(books: Books, company: Company, concept: str, period: str, limit: int, source: Source) -> Result:
    wanted_taxonomy, _, wanted = concept.lower().rpartition(":")
    used = list(books.facts.catalogue())
    found = [
        (taxonomy, name, label, unit, facts)
        for taxonomy, name, label, units in used
        if name.lower() == wanted and wanted_taxonomy in ("", taxonomy)
        for unit in units
        if (facts := books.facts.concept(taxonomy, name, unit))
    ]
    if not found:
        similar = difflib.get_close_matches(concept, [name for _, name, _, _ in used if name.lower() != wanted])
        hint = f"Similar: {', '.join(similar)}." if similar else "search_xbrl_concepts lists those that it has."
        raise NotFound(f"Not found: {company.symbol} has no figures under {concept}. {hint}")
    _, name, label, unit, facts = max(found, key=lambda f: (f[3].startswith(books.facts.currency), len(f[4])))
    result = Result(
        title=f"{company.symbol} {label}",
        values={"symbol": company.symbol, "concept": name},
        units={"value": _unit(name, unit)},
        source=source,
    )
    power = -1 if result.units["value"].endswith("/share") else 1 if unit == "shares" else 0
    latest = dict(sorted(facts, key=lambda entry: entry[1].filed))
    for span, fact in sorted(latest.items(), reverse=True):
        if (key := _key(books, span, period)) and len(result.rows) < limit:
            factor = factor_since(books.splits, fact.filed) ** power if power else 1
            value = fact.value if factor == 1 else round(fact.value * factor, 6)
            result.rows.append({"key": key, "period_start": fact.start, "period_end": span[0], "value": value})
            note = None if factor == 1 else f"Filed as {fact.value:,}; rescaled for later stock splits"
            result.origins[key] = {"value": _origin(company, name, fact, note)}
    if not result.rows:
        raise NotFound(f"Not found: {company.symbol} has no {period} figures under {name}. Try the period 'all'.")
    if any(origins["value"].note for origins in result.origins.values()):
        result.notes.append("Figures filed before a stock split are rescaled to the latest share basis.")
    if period != "annual" and any(quarters > 1 for _, quarters in latest):
        result.notes.append("Only periods that were filed: Q4 seldom is, and cash flows are year-to-date (YTD).")
    result.source.as_of = max(origins["value"].filed or "" for origins in result.origins.values())
    return result


def _key(books: Books, span: Span, period: str) -> str | None:
    """The fiscal name of a span, or None if it is not of the kind asked for."""
    end, quarters = span
    year, quarter = next(((y, q) for y in books.years for q, day in y.ends.items() if day == end), (None, 0))
    if year and quarter == 4 and (quarters == 4 or (quarters == 0 and period == "annual")):
        return Period(year.number).key if period != "quarter" else None
    if period == "annual":
        return None
    if year and quarters <= 1:
        return Period(year.number, quarter).key
    if period == "quarter":
        return None
    if year and quarters == quarter:
        return Period(year.number, quarter, to_date=True).key
    return f"{end}-{3 * quarters}M" if quarters else end


def _origin(company: Company, concept: str, fact: Fact, note: str | None) -> Origin:
    url = filing_page(company.cik, fact.accession)
    return Origin(concept=concept, form=fact.form, accession=fact.accession, filed=fact.filed, url=url, note=note)


def _unit(concept: str, filed: str) -> str:
    if filed == "pure":
        return "fraction" if re.search("Rate|Percent", concept) else "points"
    if "PerShare" in concept and re.fullmatch("[A-Z]{3}", filed):
        return f"{filed}/share"
    return re.sub(r"(/|-per-)shares$", "/share", filed)


def search_concepts(books: Books, company: Company, query: str, limit: int, source: Source) -> Result:
    """Concepts whose name or label has every word of the query: those still in use first, then the shortest."""
    words = [word.removesuffix("s") for word in re.findall(r"[a-z0-9]+", query.lower())]
    rows: list[Row] = []
    for taxonomy, name, label, units in books.facts.catalogue():
        if all(word in f"{name} {label}".lower() for word in words):
            ends = [span[0] for unit in units for span, _ in books.facts.concept(taxonomy, name, unit)]
            if ends:
                rows.append({"key": name, "label": label, "taxonomy": taxonomy, "last_period_end": max(ends)})
    in_use = books.years[-2].end if len(books.years) > 1 else ""
    rows.sort(key=lambda row: (row["last_period_end"] < in_use, len(row["key"])))
    notes = [] if rows else ["None matches. Segments and a company's own concepts are only in the filing's text."]
    return Result(title=f"{company.symbol} concepts matching {query}", rows=rows[:limit], source=source, notes=notes)


def frame(edgar: Edgar, concept: str, period: str, unit: str, companies: list[Company], limit: int) -> Result:
    taxonomy, _, name = concept.rpartition(":")
    path = f"{taxonomy or 'us-gaap'}/{name}/{re.sub('/shares?$', '-per-shares', unit)}/{period}"
    what = f"frame {path}. Balances need a period that ends in I, and flows one that does not"
    reply = edgar.get(f"https://data.sec.gov/api/xbrl/frames/{path}.json", what, DAY)
    document = reply.json()
    entries = sorted(document["data"], key=lambda entry: -entry["val"])
    symbols = {company.cik: company.symbol for company in companies}
    result = Result(
        title=f"{document.get('label') or name}, {period}",
        values={"concept": name, "period": period, "companies": len(entries)},
        units={"value": _unit(name, document["uom"]), "companies": "count", "rank": "count"},
        source=reply.source("sec"),
        notes=["Each company's period is its nearest to the calendar one. Figures are as tagged, errors of scale too."],
    )
    for rank, entry in enumerate(entries, 1):
        if (entry["cik"] in symbols) if symbols else rank <= limit:
            key = symbols.get(entry["cik"], f"CIK{entry['cik']:010d}")
            row = {"key": key, "name": entry["entityName"], "period_end": entry["end"], "value": entry["val"]}
            result.rows.append(row | {"rank": rank})
            url = filing_page(entry["cik"], entry["accn"])
            result.origins[key] = {"value": Origin(concept=name, accession=entry["accn"], url=url)}
    if absent := [symbol for symbol in symbols.values() if symbol not in result.origins]:
        result.notes.append(f"No figure for {', '.join(absent)}.")
    return result
