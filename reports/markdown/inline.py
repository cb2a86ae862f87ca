"""The inside of one paragraph, heading or cell, as spans with its claims marked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import unquote

from markdown_it.token import Token

from reports import blocks
from reports.blocks import Span, Spans
from reports.document import Claim, Figure
from reports.html_writer import is_safe_link
from reports.markdown.checker import Block, Cell, Checker, Citation, Mark
from reports.markdown.figures import Gallery
from reports.markdown.protection import EDGE, GAP, PLACEHOLDER, Piece, Pieces
from reports.markdown.tables import markdown_text, table_markdown

# Stands in a block's plain text for a formula, code or an image, none of which is searched for numbers.
OBJECT = "\ufffc"
_PLACEHOLDER_OR_BREAK = re.compile(PLACEHOLDER.pattern + "|<br ?/?>")
# How many characters on each side decide how a number is written.
_CONTEXT = 200
_EMPHASIS = {"strong": "bold", "em": "italic", "s": "struck"}

# A figure, a placed table or a fence may be written in the middle of a text.
Part = Span | blocks.Block
# The fields of Span that the emphasis and the link around a run have set.
Style = dict[str, Any]


class Run(NamedTuple):
    """A stretch of a block, with the `text` that the checker reads. Words and placements are not yet `shown`."""

    text: str
    style: Style
    shown: Part | None = None
    piece: Piece | None = None
    gap: Claim | None = None


class InlineReader:
    def __init__(self, pieces: Pieces, gallery: Gallery, checker: Checker | None, notes: dict[str, str]) -> None:
        self.pieces = pieces
        self.gallery = gallery
        self.checker = checker
        self.notes = notes
        self._note_numbers: dict[str, int] = {}
        self.claims: list[Claim] = []

    def read(self, token: Token, cell: Cell | None = None) -> tuple[list[Part], str]:
        """What is shown, and the plain text."""
        return self._join(list(self._runs(token.children or [], {})), cell)

    def _join(self, runs: list[Run], cell: Cell | None = None) -> tuple[list[Part], str]:
        runs = list(self._with_numbers_written(runs, cell))
        text = "".join(run.text for run in runs)
        marks = self._check(text, runs, cell)[::-1]
        parts: list[Part] = []
        end = 0
        for run in runs:
            start, end = end, end + len(run.text)
            own = [Mark(start, end, run.gap)] if run.gap else []
            while marks and marks[-1].start < end:
                own.append(marks.pop())
            if run.shown:
                parts.append(
                    replace(run.shown, **run.style) if run.style and isinstance(run.shown, Span) else run.shown
                )
            elif run.piece and run.piece.kind == "placement":
                parts.append(self._place(run.piece))
            elif run.text:
                parts += self._mark(text, start, end, own, run)
        return parts, text.replace(OBJECT, "")

    def _with_numbers_written(self, runs: list[Run], cell: Cell | None) -> Iterator[Run]:
        before = ""
        for number, run in enumerate(runs, 1):
            if self.checker and (piece := run.piece) and run.text == GAP:
                after = "".join(following.text[:_CONTEXT] for following in runs[number : number + 4])
                written = self.checker.write(piece.target, before, after, cell)
                if isinstance(written, Claim):
                    run = run._replace(gap=written)
                else:
                    piece.text, piece.written = written, markdown_text(written)
                    run = run._replace(text=written)
            before = (before + run.text)[-_CONTEXT:]
            yield run

    def _check(self, text: str, runs: list[Run], cell: Cell | None) -> list[Mark]:
        if not self.checker:
            return []
        citations, position = [], 0
        for run in runs:
            if run.piece and run.piece.kind == "citation":
                citations.append(Citation(position, position + len(run.text), run.piece.target))
            position += len(run.text)
        return self.checker.check(Block(text, citations, cell))

    def _mark(self, text: str, start: int, end: int, marks: list[Mark], run: Run) -> Iterator[Span]:
        position = start
        for mark in marks:
            yield Span(text[position : mark.start], **run.style)
            position = min(mark.end, end)
            mark.claim.text = text[mark.start : position]
            yield self._numbered(mark.claim, run.style)
            if run.piece and mark.claim.status == "mismatch":
                run.piece.written += f" **[mismatch: {markdown_text(mark.claim.correction)}]**"
            elif run.piece and mark.claim.verdict == "doubtful":
                run.piece.written += " **[doubtful]**"
        yield Span(text[position:end], **run.style)

    def _numbered(self, claim: Claim, style: Style) -> Span:
        self.claims.append(claim)
        claim.id = len(self.claims)
        return Span(claim.text, claim=claim, **style)

    def _runs(self, tokens: list[Token], outer: Style) -> Iterator[Run]:
        styles = [outer]
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            style = styles[-1]
            if token.type in ("text", "text_special"):
                yield from self._text_runs(token.content, style)
            elif token.type == "code_inline":
                yield Run(OBJECT, style, Span(self.pieces.restore(token.content), code=True))
            elif token.type in ("softbreak", "hardbreak"):
                # Lines that each begin in bold are a list of labelled facts, not one wrapped sentence.
                labelled = following and following.type == "text" and not following.content
                gap = "\n" if token.type == "hardbreak" or labelled else " "
                yield Run(gap, style, Span(gap))
            elif token.type == "image":
                yield from self._image_runs(token, style)
            elif token.type == "link_open":
                address = self.pieces.restore(str(token.attrs["href"]))
                styles.append(style | {"url": address} if is_safe_link(address) else style)
            elif token.nesting > 0:
                styles.append(style | {_EMPHASIS[token.tag]: True})
            elif token.nesting < 0 and len(styles) > 1:
                styles.pop()

    def _image_runs(self, image: Token, style: Style) -> Iterator[Run]:
        words = "".join(self._words(child.content) or " " * (not child.markup) for child in image.children or [])
        caption = " ".join(words.split())
        if figure := self.gallery.load(unquote(self.pieces.restore(str(image.attrs["src"]))), caption):
            yield Run(OBJECT, style, blocks.Picture(figure.name, _worded(caption), caption))
        else:
            yield from self._runs(image.children or [], style)

    def _words(self, text: str) -> str:
        return _PLACEHOLDER_OR_BREAK.sub(lambda match: self.pieces[match[1]].text if match[1] else " ", text)

    def _text_runs(self, text: str, style: Style) -> Iterator[Run]:
        position = 0
        for match in _PLACEHOLDER_OR_BREAK.finditer(text):
            yield Run(text[position : match.start()], style)
            yield self._piece_run(self.pieces[match[1]], style) if match[1] else Run("\n", style, Span("\n"))
            position = match.end()
        yield Run(text[position:], style)

    def _piece_run(self, piece: Piece, style: Style) -> Run:
        if piece.kind == "citation":
            return Run(piece.text, style, piece=piece)
        if piece.kind == "placement":
            return Run(OBJECT, style, piece=piece)
        if piece.kind == "fence":
            return Run(OBJECT, style, fenced(piece.text, piece.target))
        if piece.kind == "note":
            return Run(OBJECT, style, self._mention(piece.text))
        return Run(OBJECT, style, blocks.formula(piece.text, piece.kind == "display"))

    def note_number(self, name: str) -> int:
        return self._note_numbers.setdefault(name, len(self._note_numbers) + 1)

    def _mention(self, name: str) -> Span:
        number = str(self.note_number(name)) if name in self.notes else ""
        return Span(number or name, raised=True, note=number)

    def _place(self, piece: Piece) -> blocks.Block:
        parts, _ = self._join(list(self._text_runs(piece.text, {})))
        words = self._words(piece.text)
        placed = self.checker.place(piece.target, words) if self.checker else None
        if piece.text or placed is None:
            caption = blocks.as_line(parts)
            written = self.pieces.write(markdown_text(piece.text))
            # The checker may add a warning to the author's caption.
            if placed and placed.caption.startswith(words) and (warning := placed.caption.removeprefix(words)):
                caption, written = [*caption, Span(warning)], f"{written} {markdown_text(warning.strip())}"
        else:
            caption, written = _worded(placed.caption), markdown_text(placed.caption)
        if placed is None:
            piece.written = written
            return blocks.Paragraph(caption)
        if isinstance(placed, Figure):
            self.gallery.add(placed)
            piece.written = f"{EDGE}![{written}](figures/{placed.name}){EDGE}"
            return blocks.Picture(placed.name, caption, placed.caption)
        piece.written = f"{EDGE}{table_markdown(placed, written)}{EDGE}"
        rows = [list(map(_worded, placed.header)), *(list(map(self._placed_cell, row)) for row in placed.rows)]
        aligns = ["right" if numeric else "" for numeric in placed.numeric]
        return blocks.Table(rows, aligns, caption, _worded(placed.note))

    def _placed_cell(self, cell: str | Claim | Spans) -> Spans:
        if isinstance(cell, Claim):
            return [self._numbered(cell, {})]
        return _worded(cell) if isinstance(cell, str) else blocks.tidy(cell)


def fenced(code: str, info: str) -> Part:
    language = match[0] if (match := re.match(r"[\w+-]{1,30}", info)) else ""
    return blocks.formula(code.strip(), True) if language == "math" else blocks.Code(code.rstrip(), language)


def _worded(text: str) -> Spans:
    return blocks.tidy([Span(text)])
