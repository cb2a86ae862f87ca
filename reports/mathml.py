"""Typesetting TeX as MathML."""

from __future__ import annotations

import re
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

MAX_FORMULA_CHARACTERS = 2_000
MAX_FORMULA_DEPTH = 60

MATHML_TAGS = set(
    "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt mstyle msub"  # noqa: SIM905
    " msubsup msup mtable mtd mtext mtr munder munderover".split()
)
MATHML_ATTRIBUTES = set(
    "accent accentunder columnalign displaystyle fence form linethickness mathvariant movablelimits notation"  # noqa: SIM905
    " scriptlevel separator stretchy symmetric width".split()
)
_OPERANDS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}
# Macros can expand without bound, and links have no place in a formula.
_REFUSED = re.compile(r"\\(?:[gex]?def|let|(?:re)?new(?:command|environment)|DeclareMathOperator|href|url)(?![a-z])")


@lru_cache(maxsize=512)
def typeset(tex: str, display: bool) -> str:
    """Empty where it cannot be typeset."""
    try:
        if len(tex) > MAX_FORMULA_CHARACTERS or _REFUSED.search(tex):
            raise ValueError(tex)
        aligned = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", tex)
        root = convert_to_element(aligned, display="block" if display else "inline")
        inner = "".join(_serialise(child, 0) for child in root)
    except Exception:  # latex2mathml's errors share no base class
        return ""
    block = ' display="block"' if display else ""
    return f'<math data-tex="{escape(tex)}"{block}>{inner}</math>'


def _serialise(element: Element, depth: int) -> str:
    """The converter leaves markup in text unescaped and passes unknown commands through, so its output is rebuilt."""
    text = unescape(element.text or "")
    if element.tag == "mtext":
        text = re.sub(r"\\([%$&#_])", r"\1", text)
    malformed = len(element) != _OPERANDS.get(element.tag, len(element))
    if element.tag not in MATHML_TAGS or depth > MAX_FORMULA_DEPTH or malformed or re.search(r"\\[A-Za-z]", text):
        raise ValueError(text)
    kept = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if name in MATHML_ATTRIBUTES)
    children = "".join(_serialise(child, depth + 1) for child in element)
    return f"<{element.tag}{kept}>{escape(text)}{children}</{element.tag}>"
