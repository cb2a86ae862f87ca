"""A report's body for a page: figures at the caller's addresses, ids of its own, and numbers that open their source."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from reports.blocks import Code, Heading, Picture, Span, Spans, Table
from reports.document import Claim, Figure, Report
from reports.html_writer import HtmlWriter, claim_attributes, element

_TICKER = re.compile(r"((?<![\w^./&-])[A-Z0-9^][A-Z0-9]*(?:[.=-][A-Z]+)?(?![\w/&]))")
_CLOSING = re.compile(r"[.,;:!?)\]”]{0,3}")


def body_html(
    report: Report,
    prefix: str,
    figure_url: Callable[[str], str],
    interactive: bool = True,
    symbol_urls: Mapping[str, str] | None = None,
) -> str:
    """`prefix` keeps ids apart where a page holds several reports. An interactive body needs its source cards.

    The tickers in `symbol_urls` become links, except in headings.
    """
    writer = _PageWriter(prefix, figure_url, interactive, report.figures)
    writer.symbol_urls = symbol_urls or {}
    return writer.blocks(report.body)


def embedded_figures(report: Report) -> Callable[[str], str]:
    """A `figure_url` for a page that must stand alone."""
    figures = {figure.name: figure for figure in report.figures}
    return lambda name: figures[name].data_uri


def _scrolling(tag: str, html: str, name: str) -> str:
    """What may scroll sideways must be within the keyboard's reach."""
    return element(tag, html, {"class": f"report-{name.lower()}", "tabindex": "0", "role": "group", "aria-label": name})


class _PageWriter(HtmlWriter):
    # No role, since a page with several reports would repeat a landmark.
    footnotes_tag = '<section class="footnotes">'
    symbol_urls: Mapping[str, str] = {}

    def __init__(self, prefix: str, figure_url: Callable[[str], str], interactive: bool, figures: list[Figure]) -> None:
        self.prefix, self.figure_url, self.interactive = f"{prefix}-", figure_url, interactive
        self._charts = {figure.name: figure.chart for figure in figures if figure.interactive and interactive}
        self._open_headings: list[tuple[int, int]] = []

    def heading(self, heading: Heading) -> str:
        """Screen readers move by heading level, and models go from a title straight to a third-level heading."""
        above = [(written, shown) for written, shown in self._open_headings if written < heading.level]
        level = above[-1][1] + 1 if above else min(heading.level, 2)
        self._open_headings = [*above, (heading.level, level)]
        symbol_urls, self.symbol_urls = self.symbol_urls, {}
        html = super().heading(replace(heading, level=level))
        self.symbol_urls = symbol_urls
        return html

    def span(self, span: Span) -> str:
        html = super().span(span)
        if not self.symbol_urls or span.url or html != self.words(span.text):
            return html
        # In a sentence, a ticker of one letter cannot be told from a word.
        return "".join(
            element("a", self.words(piece), {"class": "symbol", "href": self.symbol_urls[piece]})
            if piece in self.symbol_urls and (len(piece) > 1 or piece == span.text)
            else self.words(piece)
            for piece in _TICKER.split(span.text)
        )

    def table(self, table: Table, attributes: dict[str, str] | None = None) -> str:
        return _scrolling("div", super().table(table), "Table")

    def cell(self, tag: str, spans: Spans, align: str) -> str:
        return super().cell(tag if spans else "td", spans, align)

    def image(self, picture: Picture) -> str:
        """The picture stands until the script draws the chart, whose description it fetches unless that is at hand."""
        if picture.name not in self._charts:
            return super().image(picture)
        chart = self._charts[picture.name]
        source = {"data-chart": chart.decode()} if chart else {"data-src": f"{self.figure_url(picture.name)}?chart"}
        return element("vquant-chart", super().image(picture), source)

    def image_attributes(self, picture: Picture) -> dict[str, str]:
        return super().image_attributes(picture) | {"src": self.figure_url(picture.name)}

    def code(self, code: Code, attributes: dict[str, str] | None = None) -> str:
        return super().code(code, {"tabindex": "0"})

    def link(self, html: str, url: str) -> str:
        return element("a", html, {"rel": "noopener noreferrer nofollow", "href": url})

    def formula(self, span: Span) -> str:
        return _scrolling("span", span.mathml, "Formula") if span.displayed else span.mathml

    def claim(self, html: str, claim: Claim) -> str:
        attributes = claim_attributes(claim) | {"aria-description": claim.about}
        if self.interactive:
            card = f"{self.prefix}claim-{claim.id}"
            number = element("button", html, {"type": "button", **attributes, "popovertarget": card})
        else:
            number = element("span", html, attributes)
        if claim.status == "mismatch":
            number += " " + element("span", self.words(claim.correction), {"class": "claim-correction"})
        return number

    def run(self, spans: Spans) -> str:
        """A line may break on either side of a button, which would strand the punctuation."""
        parts = ["", *map(self.span, spans), ""]
        for index, span in enumerate(spans, 1):
            if span.claim and span.claim.status != "mismatch":
                before = parts[index - 1][-1] if parts[index - 1].endswith(("(", "[", "“")) else ""
                after = _CLOSING.findall(parts[index + 1][:3])[0]
                if before or after:
                    parts[index - 1] = parts[index - 1].removesuffix(before)
                    parts[index] = element("span", before + parts[index] + after, {"class": "unbroken"})
                    parts[index + 1] = parts[index + 1].removeprefix(after)
        return "".join(parts)
