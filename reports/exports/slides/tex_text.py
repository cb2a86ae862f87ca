"""Text and formulas as LaTeX that can only typeset: nothing from a report ever becomes a command."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterable

from reports.blocks import Span
from reports.exports.job import Job
from reports.exports.provenance import MARK_COLOURS
from reports.exports.rendering import pandoc
from sandbox.vocabulary.currencies import SIGN_CHARACTERS, SIGNS

PLACEHOLDER = "{[?]}"
LONG_WORD = 18


def _table(characters: str, commands: str, pattern: str) -> dict[str, str]:
    return {character: pattern % name for character, name in zip(characters, commands.split(), strict=True)}


SYMBOLS = _table(
    "αβγδεϵζηθικλμνξπρστυφϕχψωΓΔ∆ΘΛΞΠΣΦΨΩ≈≥≤≠≡∼∞∑∏√∂∫∈∝⋅∗⇒⇐⇔↔↗↘′✓✔▲△▼▽★",
    "alpha beta gamma delta varepsilon epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon"
    " varphi phi chi psi omega Gamma Delta Delta Theta Lambda Xi Pi Sigma Phi Psi Omega approx geq leq neq equiv sim"
    " infty Sigma Pi surd partial smallint in propto cdot ast Rightarrow Leftarrow Leftrightarrow leftrightarrow"
    " nearrow searrow prime checkmark checkmark blacktriangle vartriangle blacktriangledown triangledown bigstar",
    "\\ensuremath{\\%s}",
)
ESCAPES = {
    **SYMBOLS,
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **_table(
        "\\~^<>|\"`'",
        "backslash asciitilde asciicircum less greater bar quotedbl asciigrave quoteright",
        "\\text%s{}",
    ),
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "−": "\\textminus{}",
    "‑": "-",
    "‐": "-",
    "\u00a0": "~",
    "\n": "\\newline{}",
    **{sign: f"{SIGNS[sign][0]}\\," for sign in SIGN_CHARACTERS if sign not in "$€£¥"},
    "₿": "BTC\\,",
    "✗": "×",
    "✘": "×",
}
# What pdflatex sets from UTF-8 with T1 Latin Modern.
NATIVE = (set(map(chr, [*range(0x20, 0x7F), *range(0xA1, 0x17F)])) - set("ĦħĸĿŀŉŦŧ")) | set("ȘșȚț–—‘’‚“”„†‡•…‰‹›€™←↑→↓")
# pandoc writes formulas from a fixed vocabulary. None of these is in it, so one that appears was smuggled in.
FORBIDDEN = re.compile(
    r"\^\^|\\(?:input|include|open|read|write|catcode|csname|[gex]?def(?![a-z])|let(?![a-z])|pdf|special|immediate|use)"
)


class TexWriter:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.formulas: dict[str, str] = {}
        self.missing: dict[str, None] = {}

    def regenerate(self, spans: Iterable[Span]) -> None:
        """Have pandoc write each formula afresh from its MathML, so that the report's own TeX is never compiled."""
        sources = list(dict.fromkeys(span.mathml for span in spans if span.mathml))
        if not sources:
            return
        document = json.loads(pandoc("".join(f"<p>x{source}</p>" for source in sources), "json"))
        for source, paragraph in zip(sources, document["blocks"], strict=False):
            last = paragraph["c"][-1]
            tex = " ".join(last["c"][1].split()) if last["t"] == "Math" else ""
            if not FORBIDDEN.search(tex) and all(character in NATIVE or character in ESCAPES for character in tex):
                self.formulas[source] = "".join(map(self._math_character, tex))

    def text(self, text: str) -> str:
        words = re.split(r"( )", unicodedata.normalize("NFC", text))
        escaped = "".join(
            ("\\allowbreak{}" if len(word) > LONG_WORD else "").join(map(self._character, word)) for word in words
        )
        # TeX would fuse these pairs into dashes and quotation marks.
        return re.sub(r"(?<=-)(?=-)|(?<=,)(?=,)", "{}", escaped)

    def spans(self, spans: Iterable[Span]) -> str:
        return "".join(map(self._span, spans))

    def formula(self, span: Span) -> str:
        if tex := self.formulas.get(span.mathml):
            return f"\\(\\displaystyle {tex}\\)" if span.displayed else f"\\({tex}\\)"
        self.job.warn(f"The formula {span.tex} could not be typeset on the slides, and shows as its source.")
        return f"\\texttt{{{self.text(span.tex)}}}"

    def report_missing(self) -> None:
        if self.missing:
            self.job.warn(f"TeX has no glyph for {' '.join(list(self.missing)[:40])}; each shows on the slides as [?].")

    def _span(self, span: Span) -> str:
        if span.mathml:
            return self.formula(span)
        tex = self.text(span.text)
        styles = {"texttt": span.code, "textbf": span.bold, "emph": span.italic, "textsuperscript": span.raised}
        styles["struck"] = span.struck
        if span.claim and span.claim.verdict in MARK_COLOURS:
            styles[span.claim.verdict] = True
        for command, wanted in styles.items():
            tex = f"\\{command}{{{tex}}}" if wanted else tex
        if span.url:
            address = re.sub(r"[^A-Za-z0-9:/?=.,;@+!*()\[\]-]", _address_character, span.url)
            tex = f"\\href{{{address}}}{{\\textcolor{{link}}{{{tex}}}}}"
        return tex

    def _character(self, character: str) -> str:
        if character in ESCAPES:
            return ESCAPES[character]
        if character in NATIVE:
            return character
        category, plainer = unicodedata.category(character), unicodedata.normalize("NFKC", character)
        if category == "Cf" or "\ufe00" <= character <= "\ufe0f":
            return ""
        if category.startswith("Z") or character == "\t":
            return " "
        if plainer != character:
            command = {"<super>": "\\textsuperscript", "<sub>": "\\textsubscript"}.get(
                unicodedata.decomposition(character).split(" ")[0], ""
            )
            return f"{command}{{{self.text(plainer.replace('⁄', '/'))}}}"
        self.missing[character] = None
        return PLACEHOLDER

    def _math_character(self, character: str) -> str:
        return character if character.isascii() else f"\\text{{{self._character(character)}}}"


def _address_character(match: re.Match[str]) -> str:
    if match[0] in "#%&_":
        return f"\\{match[0]}"
    return "".join(f"\\%{byte:02X}" for byte in match[0].encode())
