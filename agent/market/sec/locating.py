"""From what a claim knows of a filed figure to the document, and the element in it, that prints the figure."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from lxml.html import HtmlElement

from agent.evidence.result import Place, ToolError
from agent.market.routing import Market
from agent.market.sec.client import ARCHIVED, Edgar
from agent.market.sec.companies import Company
from agent.market.sec.documents import ParsedDocument, element_at, parsed
from agent.market.sec.filings import Filer
from agent.market.sec.inline import TaggedNumber, text_of
from agent.market.sec.reader import ANNUAL_REPORT_EXHIBIT
from agent.market.sec.tables.tagged import tags_of

FILED_AT = re.compile(r"https://www\.sec\.gov/Archives/edgar/data/(\d{1,10})/(?:(\d{18})/)?(\w[\w.-]{0,99})")
TEXT_BLOCKS = ("tr", "p", "div", "li", "pre", "body")

# `input`: the figure was worked out, and this is the filed number that it starts from.
# `digits`: the filing has no tags, and this is the first cell that prints the figure's digits.
Match = Literal["exact", "input", "digits", "none"]


@dataclass(frozen=True)
class Located:
    url: str
    document: ParsedDocument
    element: HtmlElement | None
    match: Match


def locate(market: Market, url: str, place: Place) -> Located:
    """`url` is a filed document, or the index of a filing whose main document is meant."""
    if not market.answers("filing_text"):
        raise ToolError("This server does not fetch from the SEC: VQUANT_PROVIDERS leaves it out.")
    edgar, first = Edgar(market.config, None), None
    for address in _documents(edgar, url.partition("#")[0]):
        document = parsed(edgar.get(address, f"document at {address}", ARCHIVED).body)
        found = Located(address, document, *find(document, place))
        if found.element is not None:
            return found
        first = first or found
    assert first
    return first


def find(document: ParsedDocument, place: Place) -> tuple[HtmlElement | None, Match]:
    if place.concept and (tagged := document.read(tags_of).numbers):
        return _by_tag(tagged, place)
    if place.concept:
        element = _by_digits(document.root, place.value or 0)
        return element, "none" if element is None else "digits"
    element = _by_quote(document.root, place) if place.quote else element_at(document.root, place)
    return element, "none" if element is None else "input" if place.is_of_an_input else "exact"


def _documents(edgar: Edgar, url: str) -> Iterator[str]:
    if not (match := FILED_AT.fullmatch(url)) or not url.lower().endswith((".htm", ".html", ".txt")):
        raise ToolError("That is not the address of a document filed with the SEC.")
    if not (match[2] and match[3].endswith("-index.htm")):
        yield url
        return
    filer = Filer(edgar, Company(match[1], int(match[1]), ""))
    filing = filer.filing(match[2])
    yield filing.url()
    with suppress(ToolError):
        yield from map(filing.url, filter(ANNUAL_REPORT_EXHIBIT.search, filer.documents(filing)))


def _by_tag(numbers: list[TaggedNumber], place: Place) -> tuple[HtmlElement | None, Match]:
    """A figure is printed in several places. The statement comes before its notes, and a cell is better than prose."""

    def same(number: TaggedNumber) -> bool:
        return abs(number.value or 0) == abs(place.value or 0)

    candidates = [
        number
        for number in numbers
        if number.concept.partition(":")[2] == place.concept and not number.dimensions
        if number.end == place.end or same(number)
    ]
    if not candidates:
        return None, "none"
    best = min(candidates, key=lambda n: (not same(n), n.end != place.end, n.start != place.start, not n.label))
    return best.element, "exact" if same(best) else "input"


def _by_digits(root: HtmlElement, value: float) -> HtmlElement | None:
    size = abs(value)
    forms = {f"{size:.2f}"} if size < 1000 else {f"{size / scale:,.0f}" for scale in (1, 1e3, 1e6) if not size % scale}
    telling = {form for form in forms if len(form) > 2}
    return next((cell for cell in root.iter("td") if text_of(cell).strip("$() ") in telling), None)


def _by_quote(root: HtmlElement, place: Place) -> HtmlElement | None:
    """The element that prints these digits in the row or paragraph which has most of the quotation's words."""
    quoted = set(re.findall(r"\w+", place.quote or ""))
    candidates = []
    for text in root.xpath("//text()[contains(., $digits)]", digits=place.digits or ""):
        if standing_alone(place.digits or "").search(text):
            element = text.getparent().getparent() if text.is_tail else text.getparent()
            words = set(re.findall(r"\w+", " ".join(block_of(element).itertext())))
            candidates.append((len(words & quoted), -len(words), element))
    shared, _, element = max(candidates, key=lambda candidate: candidate[:2], default=(0, 0, None))
    return element if 2 * shared >= len(quoted) else None


def standing_alone(digits: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\d)(?<!\d[.,]){re.escape(digits)}(?![.,]?\d)")


def block_of(element: HtmlElement) -> HtmlElement:
    """Its row if it is in a table, else its paragraph."""
    blocks = [outer for outer in (element, *element.iterancestors()) if outer.tag in TEXT_BLOCKS]
    return next((block for block in blocks if block.tag == "tr"), blocks[0] if blocks else element)
