"""The reading itself: protect, normalise, parse once, render, sanitise."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token

from reports.document import Report
from reports.markdown.checker import Cell, Checker
from reports.markdown.figures import FigureLoader, Gallery
from reports.markdown.inline import InlineRenderer, code_html
from reports.markdown.layout import normalise, take_notes
from reports.markdown.limits import MAX_CHARACTERS, MAX_LIST_DEPTH, ReportTooLarge
from reports.markdown.mathematics import MATHML_ATTRIBUTES, MATHML_TAGS
from reports.markdown.operators import escape_operators
from reports.markdown.protection import EDGE, Pieces, clean
from reports.markdown.streaming import without_unfinished

_MAX_LEVEL = 2 * MAX_LIST_DEPTH + 5

_ATTRIBUTES = {
    **dict.fromkeys(MATHML_TAGS, MATHML_ATTRIBUTES),
    "math": {"data-tex", "display"},
    "a": {"href", "id", "role"},
    "code": {"class"},
    "img": {"src", "alt"},
    "li": {"id", "role"},
    "ol": {"start"},
    "p": {"class"},
    "section": {"class", "role"},
    "span": {"class", "data-claim"},
    "td": {"align"},
    "th": {"align"},
}
_PLAIN_TAGS = "blockquote br caption em figcaption figure h1 h2 h3 h4 h5 h6 hr pre s strong sup table tbody thead tr ul"
_SANITISER = nh3.Cleaner(
    tags={*_ATTRIBUTES, *_PLAIN_TAGS.split()},
    attributes=_ATTRIBUTES,
    url_schemes={"http", "https", "mailto"},
    link_rel=None,
)
_EMPTY_PARAGRAPH = re.compile(r"<p>(?:\s|<br>)*+</p>")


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
    inline = InlineRenderer(pieces, gallery, checker, notes)
    renderer = _Renderer(inline)
    html = "".join(renderer.blocks(normalise(body, pieces))) + renderer.endnotes()
    return Report(
        title=renderer.headings.get("h1") or next(iter(renderer.headings.values()), title),
        markdown=_set_apart(pieces.write(protected)),
        html=_SANITISER.clean(_EMPTY_PARAGRAPH.sub("", html)),
        claims=inline.claims,
        figures=list(gallery.figures.values()),
    )


def _set_apart(markdown: str) -> str:
    """Blank lines around the placed tables and figures, whose edges the renderer marked."""
    if EDGE not in markdown:
        return markdown
    return "\n\n".join(filter(None, (part.strip() for part in markdown.split(EDGE)))) + "\n"


class _Parser(MarkdownIt):
    """Every link parses, unchanged, so that an unsafe one shows as its words. The renderer decides which are kept."""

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


class _Renderer:
    def __init__(self, inline: InlineRenderer) -> None:
        self.inline = inline
        self.headings: dict[str, str] = {}
        self._environment: dict[str, object] = {}
        self._lead_in = ""
        self._header: list[str] = []
        self._row: list[str] = []

    def blocks(self, text: str) -> Iterator[str]:
        tokens = _parser().parse(text, self._environment)
        if any(token.level >= _MAX_LEVEL for token in tokens):
            raise ReportTooLarge(f"The report nests lists or quotations more than {MAX_LIST_DEPTH} deep.")
        for number, token in enumerate(tokens):
            if token.type == "inline":
                yield self._inline(token, tokens[number - 1])
            elif token.type == "fence":
                yield code_html(self.inline.pieces.restore(token.content), token.info)
            elif not token.hidden:
                yield self._tag(token)

    def endnotes(self) -> str:
        items = []
        for name, text in self.inline.notes.items():
            html, _ = self.inline.render(_parser().parseInline(text, self._environment)[0], in_paragraph=True)
            number = self.inline.note_numbers.setdefault(name, len(self.inline.note_numbers) + 1)
            items.append((number, f'<li id="fn{number}" role="doc-endnote"><p>{html}</p></li>'))
        listed = "\n".join(item for _, item in sorted(items))
        return listed and f'<section class="footnotes" role="doc-endnotes"><ol>{listed}</ol></section>'

    def _tag(self, token: Token) -> str:
        if token.type == "thead_open":
            self._header = []
        elif token.type == "tr_open":
            self._row = []
        elif token.type == "table_close":
            self._lead_in = ""
        if token.nesting < 0:
            return f"</{token.tag}>\n"
        if "style" in token.attrs:
            return f'<{token.tag} align="{str(token.attrs["style"]).removeprefix("text-align:")}">'
        return f'<ol start="{token.attrs["start"]}">' if "start" in token.attrs else f"<{token.tag}>"

    def _inline(self, token: Token, parent: Token) -> str:
        if parent.tag == "td":
            row = self._row[0] if self._row else ""
            html, text = self.inline.render(
                token, Cell(self._header[len(self._row)], row, self._header[0], self._lead_in)
            )
            self._row.append(text)
            return html
        html, text = self.inline.render(token, in_paragraph=parent.tag == "p" and not parent.hidden)
        if parent.tag == "th":
            self._header.append(text)
        else:
            self._lead_in = text[-300:]
            if parent.type == "heading_open" and text.strip():
                self.headings.setdefault(parent.tag, text.strip())
        return html
