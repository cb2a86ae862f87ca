"""An attached HTML document, such as a filing or an earnings release, read as one from the SEC is."""

from __future__ import annotations

from agent.evidence.result import Origin, Place, Result, Source, ToolError
from agent.market.ranking import best_passages
from agent.market.sec.documents import ParsedDocument, parsed
from agent.market.sec.markup import read_blocks
from agent.market.sec.passages import cut
from agent.market.sec.tables.finding import add_best_table
from agent.market.sec.tables.rows import Found, add_tables
from agent.market.sec.tables.tagged import apparent_calendar, own_calendar, tables_of
from sandbox.vocabulary.notes import Note

SUFFIXES = (".html", ".htm", ".xhtml")
PASSAGES_FOR_A_QUERY = 6


def passages(name: str, data: bytes, query: str | None) -> Result:
    """Its text, or the passages that best answer a query, with the cells of the tables in them."""
    document = _opened(name, data)
    result = Result(title=f"Text of {name}", values={"kind": "text"}, source=Source(provider="file"))
    result.passages = cut(document.read(read_blocks), name, Origin(place=Place(file=name)))
    if query:
        result.passages = best_passages(result.passages, query, PASSAGES_FOR_A_QUERY)
    if query and not result.passages:
        result.notes.append(Note("No passage has the words of the query. Try other words.", "advice"))
    elif not query and len(result.passages) > 2:
        result.notes.append(Note("Name `query` to get the passages on one subject.", "advice"))
    tables = {found.table.number: found for found in _tables(name, document)}
    add_tables(result, (tables[n] for passage in result.passages for n in passage.tables if n in tables), numbered=True)
    return result


def table(name: str, data: bytes, query: str) -> Result:
    if not name.lower().endswith(SUFFIXES):
        raise ToolError(f"{name} is not an HTML document, so it has no printed tables. Read it with read_file.")
    result = Result(title=name, source=Source(provider="file"))
    add_best_table(result, _tables(name, _opened(name, data)), query, name)
    return result


def describe(name: str, data: bytes) -> str:
    return f"HTML document, tables of figures: {len(_opened(name, data).read(tables_of)):,}"


def _opened(name: str, data: bytes) -> ParsedDocument:
    document = parsed(data, name)
    blocks = document.read(read_blocks)
    if not blocks or "\ufffd" * 2 in blocks[0].text:
        raise ToolError(
            f"{name} holds no text that can be read. Save the document itself as HTML again, not a viewer's page "
            "around it, or attach it as a PDF."
        )
    return document


def _tables(name: str, document: ParsedDocument) -> list[Found]:
    calendar, origin = own_calendar(document) or apparent_calendar(document), Origin(place=Place(file=name))
    return [Found(each, origin, calendar) for each in document.read(tables_of).values()]
