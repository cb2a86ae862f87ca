"""The inside of one paragraph, heading or cell, as HTML with its claims marked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it.token import Token

from reports.document import Claim, Figure
from reports.markdown.checker import Block, Cell, Checker, Citation, Mark
from reports.markdown.figures import Gallery
from reports.markdown.mathematics import typeset
from reports.markdown.protection import EDGE, PLACEHOLDER, Piece, Pieces
from reports.markdown.tables import markdown_text, table_html, table_markdown

# Stands in a block's plain text for a formula, code or an image, none of which is searched for numbers.
OBJECT = "\ufffc"
_PLACEHOLDER_OR_BREAK = re.compile(PLACEHOLDER.pattern + "|<br ?/?>")
_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)


class Run(NamedTuple):
    """A stretch of a block. Words have no `html` yet; `apart` is set on what cannot stand inside a paragraph."""

    text: str
    html: str | None = None
    piece: Piece | None = None
    apart: bool = False


class InlineRenderer:
    def __init__(self, pieces: Pieces, gallery: Gallery, checker: Checker | None, notes: dict[str, str]) -> None:
        self.pieces = pieces
        self.gallery = gallery
        self.checker = checker
        self.notes = notes
        self.note_numbers: dict[str, int] = {}
        self.claims: list[Claim] = []

    def render(self, token: Token, cell: Cell | None = None, in_paragraph: bool = False) -> tuple[str, str]:
        """The HTML, and the plain text."""
        return self._join(list(self._runs(token.children or [])), cell, in_paragraph)

    def _join(self, runs: list[Run], cell: Cell | None = None, in_paragraph: bool = False) -> tuple[str, str]:
        text = "".join(run.text for run in runs)
        marks = self._check(text, runs, cell)[::-1]
        parts, end = [], 0
        for run in runs:
            start, end = end, end + len(run.text)
            own = []
            while marks and marks[-1].start < end:
                own.append(marks.pop())
            html = self._place(run.piece) if run.piece and run.apart else run.html
            if html is None:
                parts.append(self._mark(text, start, end, own, run.piece))
            else:
                parts.append(f"</p>{html}<p>" if run.apart and in_paragraph else html)
        return "".join(parts), text.replace(OBJECT, "")

    def _check(self, text: str, runs: list[Run], cell: Cell | None) -> list[Mark]:
        if not self.checker:
            return []
        citations, position = [], 0
        for run in runs:
            if run.piece and run.piece.kind == "citation" and run.text:
                citations.append(Citation(position, position + len(run.text), run.piece.target))
            position += len(run.text)
        return self.checker.check(Block(text, citations, cell))

    def _mark(self, text: str, start: int, end: int, marks: list[Mark], citation: Piece | None) -> str:
        parts, position = [], start
        for mark in marks:
            parts.append(escape(text[position : mark.start]))
            position = min(mark.end, end)
            mark.claim.text = text[mark.start : position]
            parts.append(self._claim_html(mark.claim))
            if citation and mark.claim.status == "mismatch":
                citation.written += f" **[mismatch: {markdown_text(mark.claim.correction)}]**"
        return "".join(parts) + escape(text[position:end])

    def _claim_html(self, claim: Claim) -> str:
        self.claims.append(claim)
        claim.id = len(self.claims)
        return f'<span class="claim claim-{claim.status}" data-claim="{claim.id}">{escape(claim.text)}</span>'

    def _runs(self, tokens: list[Token]) -> Iterator[Run]:
        link_end = ""
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            if token.type in ("text", "text_special"):
                yield from self._text_runs(token.content)
            elif token.type == "code_inline":
                yield Run(OBJECT, f"<code>{escape(self.pieces.restore(token.content))}</code>")
            elif token.type in ("softbreak", "hardbreak"):
                # Lines that each begin in bold are a list of labelled facts, not one wrapped sentence.
                labelled = following and following.type == "text" and not following.content
                yield Run("\n", "<br>") if token.type == "hardbreak" or labelled else Run(" ", "\n")
            elif token.type == "link_open":
                address = self.pieces.restore(str(token.attrs["href"]))
                link_end = "</a>" if _SAFE_LINK.match(address) else ""
                yield Run("", link_end and f'<a href="{escape(address)}">')
            elif token.type == "link_close":
                yield Run("", link_end)
            elif token.type == "image":
                caption = "".join(
                    self._words(child.content) or " " * (not child.markup) for child in token.children or []
                )
                caption = " ".join(caption.split())
                figure = self.gallery.load(unquote(self.pieces.restore(str(token.attrs["src"]))), caption)
                if figure:
                    yield Run(OBJECT, _figure_html(figure.name, caption, escape(caption)), apart=True)
                else:
                    yield from self._runs(token.children or [])
            else:
                yield Run("", f"<{token.tag}>" if token.nesting > 0 else f"</{token.tag}>")

    def _words(self, text: str) -> str:
        return _PLACEHOLDER_OR_BREAK.sub(lambda match: self.pieces[match[1]].text if match[1] else " ", text)

    def _text_runs(self, text: str) -> Iterator[Run]:
        position = 0
        for match in _PLACEHOLDER_OR_BREAK.finditer(text):
            yield Run(text[position : match.start()])
            yield self._piece_run(self.pieces[match[1]]) if match[1] else Run("\n", "<br>")
            position = match.end()
        yield Run(text[position:])

    def _piece_run(self, piece: Piece) -> Run:
        if piece.kind == "citation":
            return Run(piece.text, piece=piece)
        if piece.kind == "placement":
            return Run(OBJECT, piece=piece, apart=True)
        if piece.kind == "fence":
            return Run(OBJECT, code_html(piece.text, piece.target), apart=True)
        if piece.kind == "note":
            return self._note_run(piece)
        return Run(OBJECT, typeset(piece.text, piece.kind == "display"))

    def _note_run(self, piece: Piece) -> Run:
        if piece.text not in self.notes:
            return Run(OBJECT, f"<sup>{escape(piece.text)}</sup>")
        identity = "" if piece.text in self.note_numbers else f' id="fnref{len(self.note_numbers) + 1}"'
        number = self.note_numbers.setdefault(piece.text, len(self.note_numbers) + 1)
        return Run(OBJECT, f'<a href="#fn{number}"{identity} role="doc-noteref"><sup>{number}</sup></a>')

    def _place(self, piece: Piece) -> str:
        placed = self.checker.place(piece.target, self._words(piece.text)) if self.checker else None
        if piece.text or placed is None:
            caption, _ = self._join(list(self._text_runs(piece.text)))
            written = self.pieces.write(markdown_text(piece.text))
        else:
            caption, written = escape(placed.caption), markdown_text(placed.caption)
        if placed is None:
            piece.written = written
            return f"<p>{caption}</p>"
        if isinstance(placed, Figure):
            self.gallery.add(placed)
            piece.written = f"{EDGE}![{written}](figures/{placed.name}){EDGE}"
            return _figure_html(placed.name, placed.caption, caption)
        piece.written = f"{EDGE}{table_markdown(placed, written)}{EDGE}"
        return table_html(placed, caption, self._claim_html)


def code_html(code: str, info: str) -> str:
    language = re.match(r"[\w+-]{1,30}", info)
    if language and language[0] == "math":
        return f"<p>{typeset(code.strip(), True)}</p>"
    attribute = f' class="language-{language[0]}"' if language else ""
    return f"<pre><code{attribute}>{escape(code.rstrip())}</code></pre>"


def _figure_html(name: str, description: str, caption_html: str) -> str:
    below = f"<figcaption>{caption_html}</figcaption>" if caption_html else ""
    return f'<figure><img src="figures/{name}" alt="{escape(description or "Figure")}">{below}</figure>'
