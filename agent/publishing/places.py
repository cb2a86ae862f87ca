"""Exports and share pages cannot open a filing beside the report, so each filed figure takes its place along."""

from __future__ import annotations

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, wait

from agent.evidence.result import Place, ToolError
from agent.market.routing import Market
from agent.market.sec.locating import locate
from agent.market.sec.tables.reading import PrintedCell, PrintedLine, PrintedTable
from agent.market.sec.tables.tagged import cells_by_place
from reports.claims import CitedValue, Excerpt
from reports.document import Report

# Past these, a figure keeps the link to its filing as a whole.
MOST_FILINGS = 12
PATIENCE_SECONDS = 10


def with_places(report: Report) -> Report:
    """A copy whose filed figures link to their cells, and carry an excerpt. It opens the filings that print them."""
    claims = [
        claim.model_copy(update={"cited": [value.model_copy() for value in claim.cited]}) for claim in report.claims
    ]
    by_filing = defaultdict(list)
    for value in (value for claim in claims for value in claim.cited):
        if value.place and value.url and not value.passage and not value.excerpt:
            by_filing[value.url.partition("#")[0]].append(value)
    if not by_filing:
        return report
    most_cited = sorted(by_filing.values(), key=len, reverse=True)[:MOST_FILINGS]
    pool = ThreadPoolExecutor(4)
    jobs = {pool.submit(_places, values): values for values in most_cited}
    done, _ = wait(jobs, PATIENCE_SECONDS)
    pool.shutdown(wait=False, cancel_futures=True)
    for job in done:
        for value, (url, excerpt) in zip(jobs[job], job.result(), strict=False):
            value.url, value.excerpt = url, excerpt
    return report.with_claims(claims)


def _places(values: list[CitedValue]) -> list[tuple[str | None, Excerpt | None]]:
    market = Market()
    try:
        return [_place(market, value.url or "", Place.model_validate(value.place)) for value in values]
    except ToolError:
        return []


def _place(market: Market, url: str, place: Place) -> tuple[str | None, Excerpt | None]:
    """A figure that is not itself printed keeps its address: a link to another number would mislead."""
    found = locate(market, url, place)
    if found.element is None or found.match != "exact":
        return url, None
    if place.concept:
        place = Place(element=found.element.get("id"))
    cells = found.document.read(cells_by_place)
    if printed := cells.get((place.table, place.row, place.cell)) or cells.get(place.element):
        table, line, cell = printed
        place = place.model_copy(update={"digits": cell.text.strip("$()% ")})
        return place.address_in(found.url), _excerpt(table, line, cell)
    return place.address_in(found.url), None


def _excerpt(table: PrintedTable, line: PrintedLine, cited: PrintedCell) -> Excerpt:
    scales = [block.text for block in table.blocks[: table.position] if block.text.startswith("(")]
    return Excerpt(
        title=" ".join([table.title, *scales]),
        headings=[" ".join(table.corner), *(" ".join(cell.headings or ()) for cell in line.cells)],
        cells=[" › ".join([*line.sections, line.label]), *(cell.text for cell in line.cells)],
        marked=line.cells.index(cited) + 1,
    )
