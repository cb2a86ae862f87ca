"""Telling arithmetic from emphasis. Left alone, Markdown reads `2*12 and 3*7` as 2, an italic `12 and 3`, and 7."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container

from reports.markdown.protection import CLOSE, PLACEHOLDER
from sandbox.vocabulary.currencies import SIGN_CHARACTERS

# All but the last two alternatives step over text in which a backslash would show or would break an address.
_TOKEN = re.compile(
    rf"""
      \\.
    | (?P<ticks>(?<![`~])(?:`{{1,3}}+|~~~)(?![`~])).*?(?<!`)(?P=ticks)(?!`)
    | <[a-z]++:[^\s<>]*+>
    | (?P<margin>^[ \t]*+(?P<bullet>(?:[-*+•]|\d{{1,3}}[.)])[ ]++)?)>(?=(?(bullet)[ ]?)(?:=|[-−+~{SIGN_CHARACTERS}]?\d))
    | (?P<run>\*++|_++|~++)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_PARAGRAPH_BREAK = re.compile(r"(\n[ \t]*+\n)")
_STARTS_OPERAND = re.compile(rf"[(\[{SIGN_CHARACTERS}]|[-−+.][\d$]")


def escape_operators(text: str, notes: Container[str] = ()) -> str:
    """Put a backslash before each `*`, `_`, `~` and `>` that belongs to a formula, a range or a comparison.

    Emphasis never begins on the end of a word or a number, and never ends in the middle of a product or a power.
    `notes` are the placeholders of footnote marks, which may follow emphasis directly.
    """
    return "".join(_escaped(paragraph, notes) for paragraph in _PARAGRAPH_BREAK.split(text))


def _escaped(text: str, notes: Container[str]) -> str:
    unclosed: Counter[str] = Counter()

    def decide(match: re.Match[str]) -> str:
        if not (run := match["run"]):
            return match[0] if match["margin"] is None else match["margin"] + "\\>"
        mark, end = run[0], match.end()
        before, after = text[match.start() - 1 : match.start()] or " ", text[end : end + 1] or " "
        if mark == "_" and before.isalnum() and after.isalnum():
            return run
        # Chinese and Japanese put no space around emphasis, so there only a number after a lone mark is telling.
        attached = _ends_operand(before) and (_is_cased(after) or not after.isalpha())
        if len(run) == 1 and mark != "_":
            between = _starts_operand(text, end, notes) if attached else before.isalpha() and after.isdigit()
        else:
            between = attached and after.isdigit()
        if between or (attached and not unclosed[mark] and not after.isspace()):
            return f"\\{mark}" * len(run)
        if unclosed[mark] and not before.isspace() and (attached or before.isalpha() or not after.isalnum()):
            unclosed[mark] = max(unclosed[mark] - len(run), 0)
        elif not after.isspace():
            unclosed[mark] += len(run)
        return run

    return _TOKEN.sub(decide, text)


def _is_cased(character: str) -> bool:
    return character.islower() or character.isupper()


def _ends_operand(character: str) -> bool:
    return character.isdigit() or _is_cased(character) or character in f")]%{CLOSE}"


def _starts_operand(text: str, position: int, notes: Container[str]) -> bool:
    if piece := PLACEHOLDER.match(text, position):
        return piece[0] not in notes
    return text[position : position + 1].isalnum() or bool(_STARTS_OPERAND.match(text, position))
