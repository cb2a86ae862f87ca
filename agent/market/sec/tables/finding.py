"""The printed table that best answers a query."""

from __future__ import annotations

import re
from textwrap import shorten

from agent.evidence.printed_tables import slug
from agent.evidence.result import Passage, Result
from agent.market.errors import NotFound
from agent.market.ranking import STOP_WORD, best_passages
from agent.market.sec.tables.reading import PrintedTable
from agent.market.sec.tables.rows import MOST_CELLS, Found, add_tables
from agent.market.sec.tables.scales import without_scale
from sandbox.vocabulary.notes import Note

NEXT_BEST = 3
CANDIDATES = 15
NUMBER = re.compile(r"#(\d{1,5})")
_IDLE_WORDS = re.compile(
    r"\b(?:tables?|breakdown|schedule|details?|show|latest|consolidated|condensed|unaudited|reportable)\b", re.I
)
_ALSO_CALLED = {
    r"\b(?:geograph\w+|countries)": "geography region country",
    r"\b(?:targets|outlook)\b": "guidance outlook",
}
# The titles under which each statement is printed, and the words by which it is asked for.
_STATEMENTS = {
    "income statement operations earnings P&L profit loss": (
        r"statements? of (?:consolidated )?(?:operations|income|earnings|profit or loss|loss)|income statements?"
    ),
    "balance sheet statement financial position": r"balance sheets?(?: \(|$)|statements? of financial",
    "cash flow statement": r"statements? of (?:consolidated )?cash flows?|cash flow statements?",
}


def add_best_table(result: Result, tables: list[Found], query: str, where: str) -> Found:
    """Put the best match in the result, and name the next. `where` names what was searched."""
    if not tables:
        raise NotFound(
            f"Not found: {where} has no table of figures that can be read. Its text can be searched instead."
        )
    best, *others = _ranked(tables, query, where, result.notes)
    table = best.table
    if sum(len(line.cells) for line in table.lines) > MOST_CELLS:
        raise NotFound(
            f"The table “{_name(table)}” is past the limit of {MOST_CELLS:,} cells. Search its text instead."
        )
    result.title = f"{shorten(table.title, 70, placeholder='…') or 'Table'}, {result.title}"
    text = "\n\n".join(block.text for block in table.blocks)
    result.passages = [Passage(text=text, origin=best.origin, tables=[table.number])]
    add_tables(result, [best], numbered=False)
    if others:
        result.notes.append(Note(f"Next best, by query: {_listed(tables, others[:NEXT_BEST])}.", "advice"))
    return best


def _ranked(tables: list[Found], query: str, where: str, notes: list[str]) -> list[Found]:
    """A table must have half of the query's words. One whose title is the query comes first."""
    if number := NUMBER.fullmatch(query):
        if not 1 <= int(number[1]) <= len(tables):
            raise NotFound(f"Not found: {where} has the tables #1 to #{len(tables)}.")
        return [tables[int(number[1]) - 1]]
    query = _IDLE_WORDS.sub(" ", query).strip() or query
    words = [word for word in query.split() if not STOP_WORD.fullmatch(word.lower())]
    asked = [word for word in words if not re.fullmatch(r"(?:FY|Q)?\d+|fiscal", word, re.I)] or words
    described = [_described(found.table) for found in tables]
    position = {id(passage): index for index, passage in enumerate(described)}
    nearest = [position[id(passage)] for passage in best_passages(described, query, CANDIDATES)]
    lacks = {index: [word for word in asked if not best_passages([described[index]], word, 1)] for index in nearest}
    matching = [index for index in nearest if 2 * len(lacks[index]) <= len(asked)]
    if not matching:
        some = [tables[index] for index in nearest] or sorted(tables, key=lambda found: -len(found.table.lines))
        raise NotFound(
            f"Not found: no table of {where} matches {query!r}. Use words that it prints, or try another form. "
            f"It has {len(tables)} tables, among them: {_listed(tables, some[:6])}."
        )
    # Of several under that title, the later ones are often the footnotes to the first.
    matching.sort(key=lambda index: index if _gist(tables[index].table.title) == _gist(query) else len(tables))
    if missing := lacks[matching[0]]:
        notes.append(Note(f"This is the nearest table, and it does not mention: {', '.join(missing)}.", "advice"))
    return [tables[index] for index in matching]


def _gist(title: str) -> set[str]:
    words = slug(_IDLE_WORDS.sub(" ", title)).split("_")
    return {word.rstrip("s") for word in words if not STOP_WORD.fullmatch(word)}


def _described(table: PrintedTable) -> Passage:
    """A table is known by its title and headings more than by its lines, and not at all by its digits."""
    lead_in = [block for block in table.blocks[: table.position] if not block.text.startswith("(")]
    titles = [block.text for block in lead_in if block.kind == "heading"][-2:]
    titles += [words for words, title in _STATEMENTS.items() if re.search(title, " ".join(titles[-1:]), re.I)]
    sentences = [re.split(r"(?<=[a-z]{2}\.) (?=[A-Z])", block.text)[-1] for block in lead_in if block.kind == "text"]
    headings = {
        text
        for line in table.lines
        for cell in line.cells
        for text in (*line.sections[:1], *(cell.headings or ()), cell.part)
    }
    labels = dict.fromkeys(text for line in table.lines for text in (*line.sections, line.label[:80]))
    parts = [
        *titles,
        *titles,
        *titles,
        *sentences,
        *sentences,
        *table.corner,
        *table.corner,
        *sorted(map(without_scale, headings)),
        *labels,
    ]
    parts += [others for part in parts for words, others in _ALSO_CALLED.items() if re.search(words, part, re.I)]
    return Passage(title=table.title[:80], text=". ".join(parts))


def _listed(tables: list[Found], some: list[Found]) -> str:
    numbers = {id(found): number for number, found in enumerate(tables, 1)}
    return "; ".join(f'"#{numbers[id(found)]}" {_name(found.table)}' for found in some)


def _name(table: PrintedTable) -> str:
    first = table.lines[0]
    labels = dict.fromkeys(filter(None, [*first.sections[:1], *(line.label for line in table.lines[:2])]))
    return f"{shorten(table.title, 50, placeholder='…')} ({shorten(', '.join(labels), 50, placeholder='…')})".strip()
