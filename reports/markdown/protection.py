"""Lifting code, mathematics, citations and placements out of the text, so that Markdown's rules cannot touch them."""

from __future__ import annotations

import re
import textwrap
from dataclasses import dataclass
from html import unescape
from typing import Literal

from reports.markdown.mathematics import is_mathematics
from reports.markdown.tables import markdown_text

# Private-use characters: two enclose a piece's number, and one marks the edges of a placed block.
OPEN, CLOSE, EDGE = "\ue000", "\ue001", "\ue002"
PLACEHOLDER = re.compile(f"{OPEN}(\\d+){CLOSE}")
MAX_REFERENCE_CHARACTERS = 2_000
# What a citation with no text shows, unless the server can write its number.
GAP = "[missing]"

FENCE = (
    r"^(?P<indent>[ \t]*+)(?P<ticks>`{3,}+(?=[^`\n]*+$)|~{3,}+)(?P<language>[^\n]*+)"
    r"(?P<code>(?:\n(?![ \t]*+(?P=ticks)[`~]*+[ \t]*+$)[^\n]*+)*+)(?P<closing>\n[^\n]*+)?"
)
# Each pattern stops at the next opener of its own kind, which keeps the scan linear.
_SPECIAL = re.compile(
    FENCE
    + r"""
    | (?P<span>(?<!`)(?:``(?:[^`\n]|`(?!`))++``|`[^`\n]++`))
    | (?P<bang>!?)\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+)\]\([ ]?<?(?P<scheme>(?i:ev|table|figure)):
    | \[\^(?P<note>[^\[\]\s]++)\](?!:)
    | \$\$(?P<dollars>(?:[^$\n\\]|\\.|\n(?![ \t]*+\n)|\$(?=\d))++)\$\$
    | \\\[(?P<brackets>(?:[^\n\\]|\\[^\[\]\n]|\\?\n(?![ \t]*+\n))++)\\\]
    | \\\((?P<parentheses>(?:[^\n\\]|\\[^()\n])++)\\\)
    | (?<![^\W_])(?<!\$)\$(?P<dollar>(?!\s)(?:[^$\n\\]|\\.)++)(?<!\s)\$(?![^\W_]|\$)
    | \\[\\$`\[]
    """,
    re.VERBOSE | re.MULTILINE,
)
_REFERENCE_STOP = re.compile(r"[()\n]|\]\(")
_UNBALANCED = re.compile(r"[^\s|]*\)|[^\s|]*")
_EMPHASISED = re.compile(r"(\*{1,3}|_{1,2})(.+?)\1")
_BOLD = re.compile(r"(?<![\w)%])\*\*((?:[^*]|\*(?!\*))++)\*\*")
_LINE_BREAK = re.compile(r"\r\n?")
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ue000-\ue002\ufeff\ufffe\uffff\u202a-\u202e\u2066-\u2069]"
)
_ENTITY = re.compile(r"&#(?:[xX][0-9A-Fa-f]{1,8}|[0-9]{1,8});?")


@dataclass
class Piece:
    """`written` is how the piece reads in the report's own Markdown: its source, until it is rendered."""

    kind: Literal["fence", "formula", "display", "citation", "placement", "note"]
    source: str
    text: str
    target: str = ""
    written: str = ""


def clean(markdown: str) -> str:
    """Without control characters, placeholder marks, or the overrides that would show digits in another order."""
    return _ENTITY.sub(_printable_entity, _UNPRINTABLE.sub("", _LINE_BREAK.sub("\n", markdown)))


def _printable_entity(match: re.Match[str]) -> str:
    return "\ufffd" if _UNPRINTABLE.match(unescape(match[0])) else match[0]


def reference_end(text: str, start: int) -> int | None:
    """Just past the parenthesis that closes a link whose target begins at `start`."""
    depth = 1
    for stop in _REFERENCE_STOP.finditer(text, start, start + MAX_REFERENCE_CHARACTERS):
        if stop[0] not in "()":
            break
        depth += 1 if stop[0] == "(" else -1
        if depth == 0:
            return stop.end()
    return None


class Pieces:
    def __init__(self) -> None:
        self.items: list[Piece] = []

    def __getitem__(self, number: str) -> Piece:
        return self.items[int(number)]

    def protect(self, text: str) -> str:
        parts, position = [], 0
        while match := _SPECIAL.search(text, position):
            parts.append(text[position : match.start()])
            replacement, position = self._lift(match)
            parts.append(replacement)
        return "".join(parts) + text[position:]

    def restore(self, text: str) -> str:
        return PLACEHOLDER.sub(lambda match: self[match[1]].source, text)

    def write(self, text: str) -> str:
        return PLACEHOLDER.sub(lambda match: self[match[1]].written, text)

    def note_marks(self) -> set[str]:
        return {f"{OPEN}{number}{CLOSE}" for number, piece in enumerate(self.items) if piece.kind == "note"}

    def _keep(self, piece: Piece) -> str:
        piece.written = piece.written or piece.source
        self.items.append(piece)
        return f"{OPEN}{len(self.items) - 1}{CLOSE}"

    def _lift(self, match: re.Match[str]) -> tuple[str, int]:
        if match["scheme"]:
            return self._lift_link(match)
        if match["ticks"]:
            code = textwrap.dedent(match["code"][1:]) if match["indent"] else match["code"][1:]
            source = match[0].lstrip(" \t")
            closed = source if match["closing"] else f"{source}\n{match['indent']}{match['ticks']}"
            piece = Piece("fence", source, code, match["language"].strip(), closed)
            return match["indent"] + self._keep(piece), match.end()
        if match["note"]:
            return self._keep(Piece("note", match[0], match["note"])), match.end()
        if match.lastgroup in (None, "span"):
            return match[0], match.end()
        if _reads_as_formula(match):
            return self._lift_formula(match), match.end()
        opener = 1 if match["dollar"] else 2
        return match[0][:opener], match.start() + opener

    def _lift_link(self, match: re.Match[str]) -> tuple[str, int]:
        text, start = match.string, match.end()
        end = reference_end(text, start) or _UNBALANCED.match(text, start).end()  # type: ignore[union-attr]
        source, target = text[match.start() : end], text[start:end].removesuffix(")").strip(" >")
        target = re.sub(r' "[^"]*"$', "", target)
        label, scheme = match["label"].strip(), match["scheme"].lower()
        if scheme != "ev":
            return self._keep(Piece("placement", source, _unescaped(self.protect(label)), f"{scheme}:{target}")), end
        emphasis = _EMPHASISED.fullmatch(label)
        marker, label = emphasis.groups() if emphasis else ("", label)
        words = _unescaped(label).strip() or GAP
        piece = Piece("citation", source, words, target, markdown_text(words))
        return match["bang"] + marker + self._keep(piece) + marker, end

    def _lift_formula(self, match: re.Match[str]) -> str:
        """A formula cannot hold a link, so the numbers cited inside one are repeated after it."""
        tex, cited = match[match.lastgroup or 0].strip(), []
        while (inner := re.search(r"\[([^\[\]\n]*)\]\(ev:", tex)) and (end := reference_end(tex, inner.end())):
            cited.append(self.protect(tex[inner.start() : end]))
            tex = tex[: inner.start()] + (re.sub(r"(?<!\\)\$", r"\\$", inner[1]) or r"\ldots ") + tex[end:]
        if match["dollars"] or match["brackets"]:
            piece = Piece("display", match[0], tex, written=f"$${tex}$$" if cited else "")
        else:
            piece = Piece("formula", match[0], tex, written=f"${tex}$" if cited else "")
        return self._keep(piece) + (f" (with {', '.join(cited)})" if cited else "")


def _reads_as_formula(match: re.Match[str]) -> bool:
    text = match[match.lastgroup or 0]
    if not text.strip() or (len(text) > MAX_REFERENCE_CHARACTERS and "](ev:" in text):
        return False
    if match["dollar"]:
        spans_cells = "|" in text and not text.startswith(("\\", "|")) and not re.match(r"\w+[(\[]", text)
        return not spans_cells and "](ev:" not in text and "`" not in text and is_mathematics(text)
    if match["parentheses"]:
        return not text.startswith("$")
    if match["brackets"]:
        return bool(re.search(r"[\\_^=+<>\n]", text)) or text.startswith(" ")
    return bool(re.search(r"[\\_^=]", text)) or " " not in text or text.startswith("\n")


def _unescaped(label: str) -> str:
    return unescape(re.sub(r"\\([^A-Za-z0-9\s])|`", r"\1", _BOLD.sub(r"\1", label)))
