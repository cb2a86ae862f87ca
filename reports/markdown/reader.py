"""The reading itself: protect, normalise, parse once, and make blocks."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from reports import blocks
from reports.blocks import Block, Level, Span, Spans
from reports.document import Report
from reports.markdown.checker import Cell, Checker
from reports.markdown.figures import FigureLoader, Gallery
from reports.markdown.inline import InlineReader, Part, fenced
from reports.markdown.layout import normalise, take_notes
from reports.markdown.limits import MAX_CHARACTERS, MAX_LIST_DEPTH, ReportTooLarge
from reports.markdown.operators import escape_operators
from reports.markdown.protection import EDGE, Pieces, clean
from reports.markdown.streaming import without_unfinished

_MAX_LEVEL = 2 * MAX_LIST_DEPTH + 5


def read_markdown(
    markdown: str,
    figures: FigureLoader | None = None,
    *,
    checker: Checker | None = None,
    partial: bool = False,
    title: str = "Report",
) -> Report:
    """With no checker no number is marked. `title` serves when the text has no heading."""
    if len(markdown) > MAX_CHARACTERS:
        raise ReportTooLarge(f"The report has {len(markdown):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    pieces, gallery = Pieces(), Gallery(figures)
    protected = pieces.protect(without_unfinished(clean(markdown)) if partial else clean(markdown))
    protected = escape_operators(protected, pieces.note_marks())
    body, notes = take_notes(protected, pieces)
    inline = InlineReader(pieces, gallery, checker, notes)
    reader = _BlockReader(inline)
    content = reader.read(normalise(body, pieces)) + reader.footnotes()
    return Report(
        title=reader.headings.get("h1") or next(iter(reader.headings.values()), title),
        markdown=_set_apart(pieces.write(protected)),
        body=content,
        claims=inline.claims,
        figures=list(gallery.figures.values()),
    )


def _set_apart(markdown: str) -> str:
    """Blank lines around the placed tables and figures, whose edges the reader marked."""
    if EDGE not in markdown:
        return markdown
    return "\n\n".join(filter(None, (part.strip() for part in markdown.split(EDGE)))) + "\n"


class _Parser(MarkdownIt):
    """Every link parses, unchanged, so that an unsafe one shows as its words. The reader decides which are kept."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False, "maxNesting": _MAX_LEVEL + 5})
    parser.enable(["table", "strikethrough"]).disable(["code", "html_block", "html_inline"])
    parser.parse("a\n\n> - *b*")  # The rule chains are compiled on first use, which must not happen in two threads.
    return parser


class _BlockReader:
    def __init__(self, inline: InlineReader) -> None:
        self.inline = inline
        self.headings: dict[str, str] = {}
        self._environment: dict[str, object] = {}
        self._lead_in = ""

    def read(self, text: str) -> list[Block]:
        tokens = _parser().parse(text, self._environment)
        if any(token.level >= _MAX_LEVEL for token in tokens):
            raise ReportTooLarge(f"The report nests lists or quotations more than {MAX_LIST_DEPTH} deep.")
        return self._blocks(iter(tokens))

    def footnotes(self) -> list[Block]:
        notes = {}
        for name, text in self.inline.notes.items():
            parts, _ = self.inline.read(_parser().parseInline(text, self._environment)[0])
            notes[self.inline.note_number(name)] = blocks.paragraphs(parts)
        return [block for number in sorted(notes) for block in blocks.inside(Level("footnote", number), notes[number])]

    def _blocks(self, tokens: Iterator[Token]) -> list[Block]:
        """Up to the end of the list item or the quotation that is open."""
        found: list[Block] = []
        number = 0
        for token in tokens:
            match token.type:
                case "paragraph_open":
                    found += blocks.paragraphs(self._prose(next(tokens))[0], tight=token.hidden)
                case "heading_open":
                    found += self._heading(token.tag, next(tokens))
                case "table_open":
                    found += self._table(tokens)
                case "fence":
                    found += blocks.paragraphs([fenced(self.inline.pieces.restore(token.content), token.info)])
                case "hr":
                    found.append(blocks.Rule())
                case "blockquote_open":
                    found += blocks.inside(Level("quote"), self._blocks(tokens))
                case "ordered_list_open":
                    number = int(token.attrs.get("start", 1))
                case "list_item_open":
                    level = Level("numbered", number) if token.markup in ".)" else Level("bullet")
                    found += blocks.inside(level, self._blocks(tokens))
                    number += 1
                case "list_item_close" | "blockquote_close":
                    break
        return found

    def _prose(self, token: Token) -> tuple[list[Part], str]:
        parts, text = self.inline.read(token)
        self._lead_in = text[-300:]
        return parts, text

    def _heading(self, tag: str, token: Token) -> list[Block]:
        parts, text = self._prose(token)
        if text.strip():
            self.headings.setdefault(tag, text.strip())
        spans, after = _apart(parts)
        return [blocks.Heading(spans, int(tag[1])), *after]

    def _table(self, tokens: Iterator[Token]) -> list[Block]:
        table = blocks.Table([], [])
        found: list[Block] = [table]
        texts: list[list[str]] = []
        while (token := next(tokens)).type != "table_close":
            if token.type == "tr_open":
                table.rows.append([])
                texts.append([])
            elif token.type == "th_open":
                table.aligns.append(str(token.attrs.get("style", "")).removeprefix("text-align:"))
            elif token.type == "inline":
                header, row = texts[0], texts[-1]
                first, previous = (row[0], row[-1]) if row else ("", "")
                cell = None if row is header else Cell(header[len(row)], first, header[0], self._lead_in, previous)
                parts, text = self.inline.read(token, cell)
                spans, after = _apart(parts)
                table.rows[-1].append(spans)
                row.append(text)
                found += after
        self._lead_in = ""
        return found


def _apart(parts: list[Part]) -> tuple[Spans, list[Block]]:
    """The text of a heading or a cell, and the blocks that were written in it, which follow it instead."""
    spans = [part for part in parts if isinstance(part, Span)]
    return blocks.tidy(spans), [part for part in parts if not isinstance(part, Span)]
