"""MathML as one line of text, for PowerPoint's text boxes and Excel's cells."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from lxml.html import HtmlElement, fragment_fromstring

SPACED = set("=≈≠≤≥<>+−×·⋅±→∼∈")
ACCENTS = {"^": "\u0302", "ˆ": "\u0302", "¯": "\u0304", "―": "\u0304", "‾": "\u0304", "~": "\u0303", "˙": "\u0307"}
SCRIPTS = {"msub": (-1,), "munder": (-1,), "msup": (1,), "mover": (1,), "msubsup": (-1, 1), "munderover": (-1, 1)}


class Piece(NamedTuple):
    """`shift` is 1 for a superscript and -1 for a subscript."""

    text: str
    shift: int = 0
    italic: bool = False


@lru_cache(maxsize=512)
def linear(mathml: str, *, scripts: bool) -> list[Piece]:
    """With `scripts` false, they are written with `_` and `^`."""
    return _pieces(fragment_fromstring(mathml), scripts=scripts)


def _pieces(node: HtmlElement, *, scripts: bool, tight: bool = False) -> list[Piece]:
    children = list(node)

    def part(child: HtmlElement) -> list[Piece]:
        return _pieces(child, scripts=scripts, tight=tight)

    if node.tag == "mspace":
        return [Piece(" ")]
    if not children:
        text = node.text or ""
        spaced = text in SPACED and not tight and (text not in "+−" or _follows_operand(node))
        return [Piece(f" {text} " if spaced else text, italic=node.tag == "mi" and text.isalpha() and len(text) == 1)]
    if node.tag == "mfrac" and node.get("linethickness") == "0":
        return [*part(children[0]), Piece("; "), *part(children[-1])]
    if node.tag == "mfrac" and len(children) == 2:
        return [*_grouped(part(children[0])), Piece("/"), *_grouped(part(children[1]), always=_is_product(children[1]))]
    if node.tag == "mover" and (accent := ACCENTS.get(children[-1].text_content())):
        *head, last = part(children[0]) or [Piece("")]
        return [*head, last._replace(text=last.text + accent)]
    if node.tag in SCRIPTS:
        pieces = _grouped(part(children[0]))
        for child, shift in zip(children[1:], SCRIPTS[node.tag], strict=False):
            text = "".join(piece.text for piece in _pieces(child, scripts=False, tight=True))
            written = "_^"[shift > 0] + (
                text if len(text) == 1 or text.isdigit() or (shift < 0 and text.isalnum()) else f"({text})"
            )
            pieces.append(Piece(text, shift) if scripts else Piece(written))
        return [*pieces, Piece(" ")] if children[0].text_content() in ("∑", "∏", "∫") else pieces
    if node.tag == "mroot":
        return [Piece("("), *part(children[0]), Piece(")^(1/"), *part(children[-1]), Piece(")")]
    separator = {"mtable": [Piece("; ")], "mtr": [Piece(" ")]}.get(node.tag, [])
    pieces = [piece for child in children for piece in (*separator, *part(child))][len(separator) :]
    return [Piece("√"), *_grouped(pieces, always=_is_product(node))] if node.tag == "msqrt" else pieces


def _follows_operand(node: HtmlElement) -> bool:
    before = node.getprevious()
    return before is not None and not (before.tag == "mo" and before.text not in (")", "]", "|", "%"))


def _is_product(node: HtmlElement) -> bool:
    """`a/2b` would be misread."""
    while len(node) == 1 and node.tag in ("mrow", "msqrt"):
        node = node[0]
    bracketed = len(node) and re.fullmatch(r"\([^()]*\)\w*", node.text_content()) and node[-1].tag in ("mo", "msup")
    return node.tag in ("mrow", "msqrt") and len(node) > 1 and not bracketed


def _grouped(pieces: list[Piece], always: bool = False) -> list[Piece]:
    outside = re.sub(r"\([^()]*\)", "", "".join(piece.text for piece in pieces if not piece.shift))
    compound = any(character in SPACED or character == "/" for character in outside)
    return [Piece("("), *pieces, Piece(")")] if compound or always else pieces
