"""The numbers that a filing tags with inline XBRL, read from its own pages with no taxonomy or companion file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from lxml.html import HtmlElement

from agent.evidence.result import Place
from agent.market.sec.documents import cells_of
from agent.market.sec.transforms import printed_number

INLINE_NAMESPACE = re.compile(r"http://www\.xbrl\.org/\d{4}/inlineXBRL")
SMALL_INTEGER = re.compile(r"[+-]?\d{1,2}")
WORD = re.compile(r"[^\W\d_]\W?[^\W\d_]|\d[^\W\d_]")
COVER = ("dei:DocumentFiscalYearFocus", "dei:DocumentFiscalPeriodFocus")

# Pairs of an axis and its member, in the order of the axes' names.
Dimensions = tuple[tuple[str, str], ...]


class Context(NamedTuple):
    start: str | None
    end: str
    dimensions: Dimensions


class TaggedNumber(NamedTuple):
    """`value` is in whole units with the tag's sign, and None for a nil fact. A balance has no `start`.

    `unit` is such as `USD`, `shares` or `USD/shares`. `precision` is the step to which the value was rounded. `label`
    is the text that heads its printed row, and is empty in prose. `document` is the address of its page.
    """

    concept: str
    value: int | float | None
    unit: str
    start: str | None
    end: str
    dimensions: Dimensions
    precision: float
    label: str
    document: str
    element_id: str | None
    element: HtmlElement

    @property
    def table(self) -> HtmlElement | None:
        return next(self.element.iterancestors("table"), None)

    @property
    def cell(self) -> HtmlElement | None:
        return next(self.element.iterancestors("td", "th"), None)

    @property
    def place(self) -> Place | None:
        """By the tag's id or, as some filing agents give none, by its cell."""
        if self.element_id:
            return Place(element=self.element_id)
        table, cell = self.table, self.cell
        if table is None or cell is None or cell.getparent().tag != "tr":
            return None
        tables, row = list(table.getroottree().iter("table")), cell.getparent()
        return Place(table=tables.index(table), row=list(table.iter("tr")).index(row), cell=cells_of(row).index(cell))


@dataclass
class Tags:
    """`numbers` are in printed order, once for each place in which one stands.

    `cover` holds the fiscal year and period as the filing names them, and `own_context` the dates that it covers.
    `unreadable` counts tags whose text, dates or unit could not be read. They are left out. `unused` is the share of
    the declared contexts that no tag refers to, which is large when some of the filing's pages were not given.
    """

    numbers: list[TaggedNumber] = field(default_factory=list)
    cover: dict[str, str] = field(default_factory=dict)
    own_context: Context | None = None
    unreadable: int = 0
    unused: float = 0.0


def read_tags(pages: Mapping[str, HtmlElement]) -> Tags:
    """From a filing's pages by address, as lxml's HTML parser gives them. A page may use another's dates and units."""
    contexts: dict[str, Context | None] = {}
    units: dict[str, str] = {}
    for root in pages.values():
        for resource in (child for resources in _inline(root, "resources") for child in resources):
            if _local_name(resource) == "context":
                contexts[resource.get("id", "")] = _context(resource)
            elif _local_name(resource) == "unit":
                units[resource.get("id", "")] = _unit(resource)
    tags, used = Tags(), set()
    for address, root in pages.items():
        _add_numbers(tags, address, root, contexts, units)
        for element in _inline(root, "nonnumeric", "nonfraction"):
            used.add(element.get("contextref"))
            if (name := element.get("name")) in COVER:
                tags.cover.setdefault(name, text_of(element))
                tags.own_context = tags.own_context or contexts.get(element.get("contextref", ""))
    tags.unused = len(contexts.keys() - used) / max(len(contexts), 1)
    return tags


def text_of(element: HtmlElement) -> str:
    return " ".join(element.text_content().replace("\u200b", "").split())


def row_label(row: HtmlElement) -> str:
    """The first cell with words in it, without raised footnote marks."""
    for cell in cells_of(row):
        if WORD.search(cell.text_content()):
            return cell_text(cell)
    return ""


def cell_text(cell: HtmlElement) -> str:
    return " ".join("".join(_pieces(cell)).replace("\u200b", "").split())


def _pieces(cell: HtmlElement) -> Iterator[str]:
    yield cell.text or ""
    for child in cell:
        if isinstance(child.tag, str) and not _is_footnote_mark(child):
            gap = " " * (child.tag in ("br", "div", "p"))
            yield from (gap, *_pieces(child), gap)
        yield child.tail or ""


def _is_footnote_mark(element: HtmlElement) -> bool:
    raised = element.tag == "sup" or re.search(r"vertical-align:\s*super|(?<![\w-])top:\s*-", element.get("style", ""))
    return bool(raised) and not re.search(r"[^\W\d]{2}", element.text_content())


def _add_numbers(
    tags: Tags, address: str, root: HtmlElement, contexts: Mapping[str, Context | None], units: Mapping[str, str]
) -> None:
    labels: dict[HtmlElement | None, str] = {None: ""}
    for element in _inline(root, "nonfraction"):
        context, unit = contexts.get(element.get("contextref", "")), units.get(element.get("unitref", ""))
        nil = element.get("xsi:nil") in ("true", "1")
        value = None if nil else _value(element)
        if not context or not unit or (value is None and not nil):
            tags.unreadable += 1
            continue
        row = next(element.iterancestors("tr"), None)
        if row not in labels:
            labels[row] = row_label(row)
        decimals = element.get("decimals", "")
        precision = 10.0 ** -int(decimals) if SMALL_INTEGER.fullmatch(decimals) else 0.0
        place = labels[row], address, element.get("id"), element
        tags.numbers.append(TaggedNumber(element.get("name", ""), value, unit, *context, precision, *place))


def _value(element: HtmlElement) -> int | float | None:
    number = printed_number(element.text_content(), element.get("format", ""))
    scale = element.get("scale", "0").strip()
    if number is None or not SMALL_INTEGER.fullmatch(scale):
        return None
    number = number.scaleb(int(scale)) * (-1 if element.get("sign") == "-" else 1)
    return int(number) if number == number.to_integral_value() else float(number)


def _context(context: HtmlElement) -> Context | None:
    dates, dimensions = {}, []
    for part in context.iterdescendants():
        name = _local_name(part)
        if name in ("explicitmember", "typedmember"):
            dimensions.append((part.get("dimension", ""), text_of(part)))
        elif name in ("startdate", "enddate", "instant"):
            try:
                dates[name] = date.fromisoformat(text_of(part)[:10]).isoformat()
            except ValueError:
                return None
    end = dates.get("enddate") or dates.get("instant")
    return Context(dates.get("startdate"), end, tuple(sorted(dimensions))) if end else None


def _unit(unit: HtmlElement) -> str:
    return "/".join(text_of(part).rpartition(":")[2] for part in unit.iter() if _local_name(part) == "measure")


def _inline(root: HtmlElement, *names: str) -> Iterator[HtmlElement]:
    """The HTML parser knows no namespaces: it keeps a tag's prefix, and makes the whole name lower case."""
    declared = [key.removeprefix("xmlns:") for key, value in root.items() if INLINE_NAMESPACE.fullmatch(value)]
    return root.iter(*(f"{prefix}:{name}" for prefix in declared or ["ix"] for name in names))


def _local_name(element: HtmlElement) -> str:
    return str(element.tag).rpartition(":")[2]
