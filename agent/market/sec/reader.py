"""Read a filing: one item, the passages that best answer a query, or its outline."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from agent.evidence.result import Origin, Passage, Result, Source, ToolError
from agent.market.errors import NotFound, Unavailable
from agent.market.ranking import best_passages
from agent.market.sec.client import ARCHIVED
from agent.market.sec.documents import ParsedDocument, parsed
from agent.market.sec.filings import Filer, Filing, form_names
from agent.market.sec.markup import Block, read_blocks
from agent.market.sec.passages import cut
from agent.market.sec.periods import calendar_year
from agent.market.sec.sections import Section, choose_section, find_sections, follow_pointer, length, points_elsewhere
from agent.market.sec.tables.dates import Calendar
from agent.market.sec.tables.rows import Found, add_tables
from agent.market.sec.tables.tagged import own_calendar, tables_of
from sandbox.vocabulary.notes import Note

ANNUAL_REPORTS = {"10-K", "10-K405", "10-KT", "20-F", "40-F"}
# These are cover notes: what they announce stands in their exhibits.
COVER_FORMS = ("8-K", "6-K")
MOST_EXHIBITS = 4
LONG_ITEM = 12
ANNUAL_REPORT_EXHIBIT = re.compile(r"ex(hibit|v)?[-_]?13", re.I)


@dataclass(frozen=True)
class Document:
    name: str
    parsed: ParsedDocument
    blocks: list[Block]
    sections: list[Section]
    origin: Origin
    source: Source

    def passages(self, section: Section) -> list[Passage]:
        return cut(self.blocks[section.start : section.end], section.name if section.item else self.name, self.origin)

    def all_passages(self) -> list[Passage]:
        passages, position = [], 0
        for section in [*self.sections, Section("", "", len(self.blocks), len(self.blocks))]:
            passages += self.passages(Section("", "", position, section.start)) + self.passages(section)
            position = section.end
        return passages


def choose_filing(filer: Filer, form: str | None, year: int | None, quarter: int | None, offset: int) -> Filing:
    """The latest filing that fits. `offset` is -1 for a company that names a year for the one in which it begins."""
    names = form_names(form or "") or ({"10-Q"} if quarter in (1, 2, 3) else ANNUAL_REPORTS)
    if names == {"10-K"}:
        names = ANNUAL_REPORTS
    periodic = names <= ANNUAL_REPORTS | {"10-Q"}
    if quarter and not periodic:
        raise ToolError("quarter applies only to a 10-Q or an 8-K. For other filings, give an accession.")
    window = (date(year - 1, 1, 1), date(year + 2, 12, 31)) if year else (None, None)
    for filing in filer.filings(names, *window):
        named, part = _fiscal_period(filer, filing, offset) if periodic else (int(filing.filed[:4]), None)
        if year in (None, named) and quarter in (None, part):
            return filing
    which = form or ("10-Q" if "10-Q" in names else "annual report")
    when = (f" for {year}" if year else "") + (f" Q{quarter}" if quarter else "")
    raise NotFound(f"Not found: {filer.name} has no {which}{when}{filer.edgar.by_then}.")


def _fiscal_period(filer: Filer, filing: Filing, offset: int) -> tuple[int, int]:
    period_end = filing.period_end or filing.filed
    if filing.form != "10-Q":
        return calendar_year(period_end) + offset, 4
    month_day = filer.record.get("fiscalYearEnd") or "1231"
    ended = date.fromisoformat(period_end)
    year_ends = (date(ended.year + n, int(month_day[:2]), 1) + timedelta(int(month_day[2:]) - 1) for n in (0, 1))
    year_end = next(day for day in year_ends if day > ended)
    return calendar_year(year_end.isoformat()) + offset, 4 - round((year_end - ended).days / 91.3)


def about(filer: Filer, filing: Filing, document: Document) -> Result:
    """A result that says which filing it is from, and holds nothing yet."""
    return Result(
        title=f"{filer.name} {filing.form} filed {filing.filed}",
        values={"symbol": filer.company.symbol, "form": filing.form, "accession": filing.accession}
        | {"filed": filing.filed, "period_end": filing.period_end},
        source=document.source,
    )


def calendar_of(filer: Filer, filing: Filing, documents: list[Document], offset: Callable[[], int]) -> Calendar:
    """`offset` costs a request, so it is asked only where no document's tags name the fiscal year."""
    if own := next(filter(None, (own_calendar(document.parsed) for document in documents)), None):
        return own
    is_annual = filing.form in ANNUAL_REPORTS
    ends = filing.period_end[5:].replace("-", "") if is_annual and filing.period_end else None
    if not (month_day := ends or filer.record.get("fiscalYearEnd")):
        return Calendar(annual=is_annual)
    try:
        return Calendar((int(month_day[:2]), int(month_day[2:])), offset(), is_annual)
    except Unavailable:
        return Calendar(annual=is_annual)  # Columns are then named by their dates.


def documents_of(filer: Filer, filing: Filing, name: str | None, notes: list[str]) -> list[Document]:
    """The one that is named, or else the main document with the exhibits to which it leaves its figures."""
    if name is None and filing.form.startswith(COVER_FORMS):
        return _exhibits_and_cover(filer, filing, notes)
    main = _open(filer, filing, name)
    pointers = [section for section in main.sections if points_elsewhere(main.blocks, section)]
    if name or all(follow_pointer(main.blocks, main.sections, pointer, pointer.end) for pointer in pointers):
        return [main]
    try:
        return [
            main,
            *(_open(filer, filing, each) for each in filer.documents(filing) if ANNUAL_REPORT_EXHIBIT.search(each)),
        ]
    except ToolError as failure:
        notes.append(f"The statements are in an exhibit, which could not be read. {failure}")
        return [main]


def read(
    filer: Filer,
    filing: Filing,
    document: str | None,
    item: str | None,
    query: str | None,
    limit: int,
    offset: Callable[[], int] = lambda: 0,
) -> Result:
    notes: list[str] = []
    with_exhibits = not item and document is None and filing.form.startswith(COVER_FORMS)
    opened = _exhibits_and_cover(filer, filing, notes) if with_exhibits else [_open(filer, filing, document)]
    main = opened[-1]
    result = about(filer, filing, main)
    result.notes += notes
    if item:
        section = choose_section(main.sections, item)
        result.title += f", {section.name}"
        result.values["item"] = section.item
        result.passages = main.passages(section)
        if points_elsewhere(main.blocks, section):
            result.passages += _pointed_to(filer, filing, opened, section, result.notes)
        if not query and len(result.passages) > LONG_ITEM:
            result.notes.append(
                Note("This item is long. Add a query to get only the passages that you need.", "advice")
            )
    elif with_exhibits:
        result.passages = [passage for each in opened for passage in each.all_passages()]
    elif query or not filing.form.startswith(("10-K", "10-Q", "20-F")) or not main.sections:
        result.passages = _with_pointers_resolved(main).all_passages()
    else:
        result.rows = [
            {
                "key": section.item,
                "title": section.title,
                "characters": length(main.blocks[section.start : section.end]),
            }
            for section in _with_pointers_resolved(main, keep_pointers=False).sections
        ]
        result.units["characters"] = "count"
        result.notes.append(Note("This is the outline. Give an item or a query to read the text.", "advice"))
    if query:
        result.passages = best_passages(result.passages, query, limit)
        found = "Passages are the best matches first." if result.passages else f"No passage matches {query!r}."
        result.notes.append(Note(found, "advice"))
    by_address = {each.origin.url: each for each in opened}
    held = [(by_address[p.origin.url], number) for p in result.passages if p.origin for number in p.tables]
    if tables := [(table, each.origin) for each, number in held if (table := each.parsed.read(tables_of).get(number))]:
        calendar = calendar_of(filer, filing, opened, offset)
        add_tables(result, (Found(table, origin, calendar) for table, origin in tables), numbered=True)
    return result


def _with_pointers_resolved(document: Document, keep_pointers: bool = True) -> Document:
    """Text that an item points to is filed under that item, not under the one in which it happens to stand."""
    sections = list(document.sections)
    for pointer in (section for section in document.sections if points_elsewhere(document.blocks, section)):
        if target := follow_pointer(document.blocks, document.sections, pointer, pointer.end):
            sections = [
                replace(section, end=target.start) if section.start < target.start < section.end else section
                for section in sections
                if keep_pointers or section != pointer
            ] + [target]
    return replace(document, sections=sorted(sections, key=lambda section: section.start))


def _pointed_to(
    filer: Filer, filing: Filing, opened: list[Document], pointer: Section, notes: list[str]
) -> list[Passage]:
    """An exhibit that it reads is added to `opened`, which begins with the main document."""
    main = opened[0]
    if target := follow_pointer(main.blocks, main.sections, pointer, pointer.end):
        notes.append(f"Item {pointer.item} only points to a later part of the filing, which follows it here.")
        return main.passages(target)
    try:
        for name in filter(ANNUAL_REPORT_EXHIBIT.search, filer.documents(filing)):
            exhibit = _open(filer, filing, name)
            if target := follow_pointer(exhibit.blocks, [], pointer, 0):
                notes.append(f"Item {pointer.item} only points to the exhibit {name}, whose text follows it here.")
                opened.append(exhibit)
                return exhibit.passages(target)
    except (NotFound, Unavailable) as failure:
        notes.append(str(failure))
    notes.append(f"Item {pointer.item} may only point to text elsewhere. Try a query, or list_filing_documents.")
    return []


def _exhibits_and_cover(filer: Filer, filing: Filing, notes: list[str]) -> list[Document]:
    """The news is in the exhibits, so they are worth reading without the main document."""
    try:
        cover = _open(filer, filing, None)
    except ToolError as failure:
        if not (exhibits := _exhibits(filer, filing, notes)):
            raise
        notes.append(f"Only the exhibits could be read. {failure}")
        return exhibits
    return [*_exhibits(filer, filing, notes), cover]


def _exhibits(filer: Filer, filing: Filing, notes: list[str]) -> list[Document]:
    exhibits = []
    try:
        names = [name for name in filer.documents(filing) if name != filing.document]
        names.sort(key=lambda name: not re.search(r"99|pr\.|press|release", name, re.I))
        for name in names[:MOST_EXHIBITS]:
            exhibits.append(_open(filer, filing, name))
        if unread := names[MOST_EXHIBITS:]:
            notes.append(Note(f"Not read, unless named as document: {', '.join(unread)}.", "advice"))
    except ToolError as failure:
        notes.append(f"Not every exhibit could be read. {failure}")
    return exhibits


def _open(filer: Filer, filing: Filing, name: str | None) -> Document:
    url = filing.url(name)
    if not url.lower().endswith((".htm", ".html", ".txt", ".xml")):
        raise ToolError(f"{url} is not a text document. list_filing_documents names those that can be read.")
    reply = filer.edgar.get(url, f"document {name or filing.document} in {filing.accession}", ARCHIVED)
    document = parsed(reply.body, name or filing.document or filing.accession)
    blocks, sections = document.read(read_blocks), document.read(_sections, filing.form)
    is_main = name in (None, filing.document)
    source = reply.source("sec", filing.filed)
    return Document(filing.form if is_main else str(name), document, blocks, sections, filing.origin(url), source)


def _sections(document: ParsedDocument, form: str) -> list[Section]:
    return find_sections(document.read(read_blocks), form) if form.startswith(("10-", "20-F", "8-K")) else []
