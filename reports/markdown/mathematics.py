"""Telling mathematics from money, and typesetting it as MathML."""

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


@lru_cache(maxsize=512)
def typeset(tex: str, display: bool) -> str:
    """MathML, or the source as code where it cannot be typeset."""
    try:
        if len(tex) > MAX_FORMULA_CHARACTERS or _REFUSED.search(tex):
            raise ValueError(tex)
        # Writers of finance mean a percent sign, never a TeX comment.
        tex = re.sub(r"(?<!\\)%", r"\\%", tex)
        aligned = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", tex)
        root = convert_to_element(aligned, display="block" if display else "inline")
        inner = "".join(_serialise(child, 0) for child in root)
    except Exception:  # latex2mathml's errors share no base class
        return f'<code class="tex">{escape(tex)}</code>'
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
