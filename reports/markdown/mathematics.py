"""Telling mathematics from money."""

from __future__ import annotations

import re

_TEX_COMMAND = re.compile(r"\\[A-Za-z%]")
_STRUCTURE = re.compile(r"[_^=]")
_SYMBOLIC = re.compile(r"[^\W\d_]|[A-Za-z]\([A-Za-z](?:, ?\w)*\)|[a-z] ?[-+<>/] ?(?:[a-z]|\d+(?:\.\d+)?)")
_AMOUNT_FIRST = re.compile(r"[\d.,]*\d ?(?:[KMBT]|bn|mn|mm|[a-z]{2,})\b|[A-Z]{2,5}[ ,]+[a-z]{2}")
_PROSE = re.compile(r"(?<![\\\w{])[a-z]{2,},? [a-z]{2,},? [a-z]{2,}|\*\*|\]\(")


def is_mathematics(between_dollars: str) -> bool:
    """Whether what stands between two dollar signs is a formula, and not the words between two prices."""
    text = between_dollars
    if text[-1] in "(/-–=~+*_,:|" and not text.endswith(("^*", "^+", "^-")):
        return False
    if _TEX_COMMAND.search(text):
        return True
    if _AMOUNT_FIRST.match(text) or _PROSE.search(text) or re.search(r"(?:^|[ =])(?:US|HK|NZ|NT)$", text):
        return False
    return bool(_STRUCTURE.search(text) or _SYMBOLIC.fullmatch(text))
