"""Blocks as HTML. All text is escaped here, so nothing in a report can become markup.

The page and the exports that go through HTML override the methods for what they show differently.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from html import escape

from reports.blocks import Block, Code, Formula, Heading, Level, Paragraph, Picture, Span, Spans, Table
from reports.claims import Claim

_EMPHASIS = (("struck", "s"), ("bold", "strong"), ("italic", "em"))
_LIST_ENDS = {"bullet": "</ul>\n", "numbered": "</ol>\n", "footnote": "</ol></section>\n", "quote": ""}


def is_safe_link(address: str) -> bool:
    return address.lower().startswith(("http://", "https://", "mailto:"))


def attribute_text(attributes: dict[str, str]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value)


def element(tag: str, html: str, attributes: dict[str, str] | None = None) -> str:
    """Empty attributes are left out."""
    return f"<{tag}{attribute_text(attributes) if attributes else ''}>{html}</{tag}>"


def claim_attributes(claim: Claim) -> dict[str, str]:
    kinds = "claim-verified claim-unconfirmed" if claim.verdict == "unconfirmed" else f"claim-{claim.verdict}"
    return {"class": f"claim {kinds}", "data-claim": str(claim.id)}


class HtmlWriter:
    # Goes before the ids of footnotes.
    prefix = ""
    footnotes_tag = '<section class="footnotes" role="doc-endnotes">'

    def blocks(self, blocks: Iterable[Block]) -> str:
        parts: list[str] = []
        within: tuple[Level, ...] = ()
        for block in blocks:
            shared = len(block.within) - block.opens
            parts += [self._between(within[shared:], block.within[shared:]), self.block(block)]
            if not (isinstance(block, Paragraph) and block.tight):
                parts.append("\n")
            within = block.within
        return "".join(parts) + self._between(within, ())

    def block(self, block: Block) -> str:
        match block:
            case Heading():
                return self.heading(block)
            case Paragraph():
                return self.spans(block.spans) if block.tight else element("p", self.spans(block.spans))
            case Table():
                return self.table(block) + (self.small_print(block.note, "table-note") if block.note else "")
            case Picture():
                return self.picture(block)
            case Code():
                return self.code(block)
            case Formula():
                return element("p", self.span(block.span))
        return "<hr>"

    def heading(self, heading: Heading) -> str:
        return element(f"h{heading.level}", self.spans(heading.spans))

    def table(self, table: Table, attributes: dict[str, str] | None = None) -> str:
        def row(tag: str, cells: list[Spans]) -> str:
            return element("tr", "\n".join(map(self.cell, itertools.repeat(tag), cells, table.aligns))) + "\n"

        caption = element("caption", self.spans(table.caption)) if table.caption else ""
        head = element("thead", row("th", table.rows[0]))
        body = "".join(row("td", cells) for cells in table.rows[1:])
        return element("table", caption + head + (body and element("tbody", body)), attributes)

    def cell(self, tag: str, spans: Spans, align: str) -> str:
        return element(tag, self.spans(spans), {"align": align})

    def small_print(self, spans: Spans, kind: str) -> str:
        return element("p", self.spans(spans), {"class": kind})

    def picture(self, picture: Picture) -> str:
        caption = element("figcaption", self.spans(picture.caption)) if picture.caption else ""
        return element("figure", self.image(picture) + caption)

    def image(self, picture: Picture) -> str:
        return f"<img{attribute_text(self.image_attributes(picture))}>"

    def image_attributes(self, picture: Picture) -> dict[str, str]:
        return {"src": f"figures/{picture.name}", "alt": picture.description or "Figure"}

    def code(self, code: Code, attributes: dict[str, str] | None = None) -> str:
        language = {"class": code.language and f"language-{code.language}"}
        return element("pre", element("code", escape(code.text, quote=False), language), attributes)

    def spans(self, spans: Spans) -> str:
        parts = []
        for url, linked in itertools.groupby(spans, lambda span: span.url):
            html = self._emphasised(list(linked), _EMPHASIS)
            parts.append(self.link(html, url) if url and is_safe_link(url) else html)
        return "".join(parts)

    def link(self, html: str, url: str) -> str:
        return element("a", html, {"href": url})

    def run(self, spans: Spans) -> str:
        """Neighbours that share their link and their emphasis."""
        return "".join(map(self.span, spans))

    def span(self, span: Span) -> str:
        if span.claim:
            return self.claim(self.words(span.text), span.claim)
        if span.note:
            return self.mention(span.note)
        if span.mathml:
            return self.formula(span)
        if span.code or span.tex:
            return element("code", escape(span.text, quote=False))
        if span.raised:
            return element("sup", self.words(span.text))
        return "<br>" if span.text == "\n" else self.words(span.text)

    def words(self, text: str) -> str:
        return escape(text, quote=False)

    def claim(self, html: str, claim: Claim) -> str:
        return element("span", html, claim_attributes(claim))

    def mention(self, note: str) -> str:
        return element("a", element("sup", escape(note)), {"href": f"#{self.prefix}fn{note}", "role": "doc-noteref"})

    def formula(self, span: Span) -> str:
        return span.mathml

    def _emphasised(self, spans: Spans, styles: tuple[tuple[str, str], ...]) -> str:
        for number, (style, tag) in enumerate(styles, 1):
            if any(getattr(span, style) for span in spans):
                parts = []
                for styled, alike in itertools.groupby(spans, lambda span: getattr(span, style)):  # noqa: B023
                    html = self._emphasised(list(alike), styles[number:])
                    parts.append(element(tag, html) if styled else html)
                return "".join(parts)
        return self.run(spans)

    def _between(self, left: tuple[Level, ...], entered: tuple[Level, ...]) -> str:
        """The tags that end some levels and begin others. A list stays open from one of its items to the next."""
        ends = [tag for level in reversed(left) for tag in _ends(level)]
        starts = [tag for level in entered for tag in self._starts(level)]
        if left and entered and left[0].kind == entered[0].kind and entered[0].number in (0, left[0].number + 1):
            ends, starts = ends[:-1], starts[1:]
        return "".join(ends + starts)

    def _starts(self, level: Level) -> tuple[str, str]:
        match level.kind:
            case "quote":
                return "", "<blockquote>"
            case "bullet":
                return "<ul>", "<li>"
            case "numbered":
                return "<ol>" if level.number == 1 else f'<ol start="{level.number}">', "<li>"
            case "footnote":
                return f"{self.footnotes_tag}<ol>", f'<li id="{escape(self.prefix)}fn{level.number}">'


def _ends(level: Level) -> tuple[str, str]:
    return "</blockquote>\n" if level.kind == "quote" else "</li>\n", _LIST_ENDS[level.kind]
