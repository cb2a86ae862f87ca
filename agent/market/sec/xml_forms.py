"""The XML forms, read without regard to namespaces, which filers choose freely."""

from __future__ import annotations

from typing import TypeAlias

from lxml import etree

from agent.market.errors import Unavailable

Element: TypeAlias = etree._Element


def parse(document: bytes) -> Element:
    try:
        root = etree.fromstring(document.strip(), etree.XMLParser(resolve_entities=False, remove_comments=True))
    except etree.XMLSyntaxError:
        raise Unavailable("The SEC sent a form that is not well-formed XML.") from None
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
    return root


def text(element: Element, name: str) -> str | None:
    """The first field of that name. Ownership forms wrap most fields in `value`."""
    found = element.findtext(f".//{name}/value") or element.findtext(f".//{name}") or ""
    return " ".join(found.split()) or None


def number(element: Element, name: str) -> float | None:
    if (found := text(element, name)) is None:
        return None
    value = float(found.replace(",", ""))
    return int(value) if value.is_integer() else value


def flag(element: Element, name: str) -> bool:
    return (text(element, name) or "").lower() in ("1", "true")
