"""A filer's record: its profile, and its filings, newest first."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any

from agent.evidence.result import Origin, Result
from agent.market.errors import NotFound
from agent.market.fetch import DAY, HOUR
from agent.market.sec.client import ARCHIVED, Edgar, filing_folder, filing_page
from agent.market.sec.companies import Company

SUBMISSIONS = "https://data.sec.gov/submissions"
FORM_SPELLINGS = {"13F": "13F-HR", "PROXY": "DEF 14A", "DEF14A": "DEF 14A"}
# The SEC renamed these at the end of 2024.
FORM_FAMILIES = [{f"13{letter}", f"SC 13{letter}", f"SCHEDULE 13{letter}"} for letter in "DG"]
NOT_DOCUMENTS = re.compile(r"R\d+\.htm|.*-index(-headers)?\.html?|\d{10}-\d\d-\d{6}\.txt")


@dataclass(frozen=True)
class Filing:
    cik: int
    accession: str
    form: str
    filed: str
    period_end: str | None
    document: str
    items: str
    accepted: str = ""

    def url(self, document: str | None = None) -> str:
        """The main document, unless another is named. The oldest filings are a single text file."""
        if name := document or self.document:
            return f"{filing_folder(self.cik, self.accession)}/{name}"
        return f"https://www.sec.gov/Archives/edgar/data/{self.cik}/{self.accession}.txt"

    def origin(self, url: str | None = None) -> Origin:
        return Origin(form=self.form, accession=self.accession, filed=self.filed, url=url or self.url())


def form_names(typed: str) -> set[str]:
    """EDGAR's names for forms as people type them: 10k, Form 4, proxy, or several with commas between."""
    names: set[str] = set()
    for part in filter(None, (" ".join(part.upper().split()).removeprefix("FORM ") for part in typed.split(","))):
        name = re.sub(r"^(10|8|6|20|40|11)[ -]?([KQF])\b|^([SF])[ -]?(\d+)\b", _hyphenate, part)
        name = FORM_SPELLINGS.get(name, name)
        names |= next((family for family in FORM_FAMILIES if name in family), {name})
    return names


def _hyphenate(match: re.Match[str]) -> str:
    return "-".join(filter(None, match.groups()))


class Filer:
    def __init__(self, edgar: Edgar, company: Company, lifetime: float = HOUR / 4) -> None:
        self.edgar = edgar
        self.company = company
        self.reply = edgar.get(
            f"{SUBMISSIONS}/CIK{company.cik:010d}.json", f"filer {company.symbol}", min(lifetime, HOUR / 4)
        )
        self.record: dict[str, Any] = self.reply.json()
        self.name: str = self.record["name"]

    def filings(
        self, forms: Collection[str] = (), start: date | None = None, end: date | None = None
    ) -> Iterator[Filing]:
        """Older pages are fetched only if the caller reads that far."""
        first, last = str(start or date.min), min(str(end or date.max), self.edgar.cutoff)
        for page in self._pages(first, last):
            yield from self._on_page(page, forms, first, last)

    def recent_filings(self) -> list[Filing]:
        """Those in the filer's own record, which costs no further request and reaches back a year or more."""
        return list(self._on_page(self.record["filings"]["recent"], (), "", self.edgar.cutoff))

    def filing(self, accession: str) -> Filing:
        digits = accession.replace("-", "")
        dashed = f"{digits[:10]}-{digits[10:12]}-{digits[12:]}"
        year = int(digits[10:12]) + (1900 if digits[10] == "9" else 2000)
        for filing in self.filings(start=date(year - 1, 12, 1), end=date(year + 1, 1, 31)):
            if filing.accession == dashed:
                return filing
        raise NotFound(f"Not found: {self.name} has no filing {dashed}{self.edgar.by_then}.")

    def documents(self, filing: Filing) -> dict[str, int | None]:
        """The sizes of a filing's readable documents, by name."""
        url = f"{filing_folder(filing.cik, filing.accession)}/index.json"
        entries = self.edgar.get(url, f"index of {filing.accession}", ARCHIVED).json()["directory"]["item"]
        return {
            entry["name"]: int(entry["size"]) if entry.get("size") else None
            for entry in entries
            if entry["name"].endswith((".htm", ".html", ".txt")) and not NOT_DOCUMENTS.fullmatch(entry["name"])
        }

    def _on_page(self, page: dict[str, list[Any]], forms: Collection[str], first: str, last: str) -> Iterator[Filing]:
        for index, (form, filed) in enumerate(zip(page["form"], page["filingDate"], strict=True)):
            if first <= filed <= last and (not forms or form in forms):
                accession, period_end, document, items = (
                    page[column][index] for column in ("accessionNumber", "reportDate", "primaryDocument", "items")
                )
                accepted = page["acceptanceDateTime"][index] if "acceptanceDateTime" in page else ""
                yield Filing(self.company.cik, accession, form, filed, period_end or None, document, items, accepted)

    def _pages(self, first: str, last: str) -> Iterator[dict[str, list[Any]]]:
        yield self.record["filings"]["recent"]
        for page in sorted(self.record["filings"].get("files", []), key=lambda page: page["filingTo"], reverse=True):
            # A page can hold filings from a day after the date that it gives, so the year decides.
            if page["filingFrom"] <= last and page["filingTo"][:4] >= first[:4]:
                yield self.edgar.get(f"{SUBMISSIONS}/{page['name']}", f"page {page['name']}", DAY).json()


def list_filings(filer: Filer, form: str | None, start: date | None, end: date | None, limit: int) -> Result:
    names = form_names(form or "")
    filings = list(islice(filer.filings(names | {f"{name}/A" for name in names}, start, end), limit))
    if not filings:
        which = f"{' or '.join(sorted(names))} filing" if names else "filing"
        within = " in those dates" if start or end else filer.edgar.by_then
        raise NotFound(f"Not found: {filer.name} has no {which}{within}.")
    rows = [
        {"key": f.accession, "form": f.form, "filed": f.filed, "period_end": f.period_end, "items": f.items or None}
        | {"url": f.url()}
        for f in filings
    ]
    earnings = any("2.02" in filing.items for filing in filings)
    return Result(
        title=f"{filer.name} filings",
        values={"symbol": filer.company.symbol, "cik": f"{filer.company.cik:010d}"},
        rows=rows,
        source=filer.reply.source("sec", filings[0].filed),
        notes=["An 8-K with item 2.02 carries an earnings release."] if earnings else [],
    )


def list_documents(filer: Filer, accession: str) -> Result:
    filing = filer.filing(accession)
    rows = [
        {"key": name, "main": name == filing.document, "bytes": size, "url": filing.url(name)}
        for name, size in filer.documents(filing).items()
    ]
    source = filer.reply.source("sec", filing.filed)
    return Result(
        title=f"Documents of {filer.name}'s {filing.form} filed {filing.filed}",
        values={"accession": filing.accession, "form": filing.form, "filed": filing.filed},
        rows=rows,
        units={"bytes": "count"},
        source=source.model_copy(update={"url": filing_page(filing.cik, filing.accession)}),
    )


def profile(filer: Filer) -> Result:
    record = filer.record
    if filer.edgar.as_of and next(filer.filings(), None) is None:
        raise NotFound(f"Not found: {filer.company.symbol} had filed nothing by {filer.edgar.as_of}.")
    forms = set(record["filings"]["recent"]["form"])
    foreign = bool(forms & {"20-F", "40-F"}) and "10-K" not in forms
    depositary = any(form.startswith("F-6") for form in forms)
    address = (record.get("addresses") or {}).get("business") or {}
    place = address.get("country") or address.get("stateOrCountryDescription")
    exchanges = dict(zip(record.get("tickers") or [], record.get("exchanges") or [], strict=False))
    year_end = record.get("fiscalYearEnd")
    renamed = (old["name"] for old in reversed(record.get("formerNames") or []) if old["to"] > filer.edgar.cutoff)
    values = {
        "symbol": filer.company.symbol,
        "name": next(renamed, filer.name),
        "exchange": exchanges.get(filer.company.symbol.replace(".", "-")),
        "sector": re.sub(r"^\d+ ", "", record.get("ownerOrg") or "") or None,
        "industry": record.get("sicDescription") or None,
        # Within the United States the SEC gives a state's two letters, and elsewhere the country's name.
        "country": "United States" if place and re.fullmatch(r"[A-Z]{2}", place) else place,
        "website": record.get("website") or None,
        "employees": None,
        "currency": "USD" if exchanges else None,
        "is_adr": depositary or (None if foreign else False),
        "cik": f"{filer.company.cik:010d}",
        "sic": record.get("sic") or None,
        "fiscal_year_end": f"{year_end[:2]}-{year_end[2:]}" if year_end else None,
    }
    notes = ["Sector and industry are the SEC's own. For the business and its headcount, read Item 1 of the 10-K."]
    if filer.edgar.as_of:
        notes.append("The exchange, industry and address are today's.")
    source = filer.reply.source("sec")
    return Result(title=f"{values['name']} profile", values=values, source=source, notes=notes)
