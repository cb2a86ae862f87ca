"""Text that is still being written."""

from __future__ import annotations

import re

from reports.markdown.layout import LIST_ITEM
from reports.markdown.operators import escape_operators
from reports.markdown.protection import FENCE, reference_end

_FENCE = re.compile(FENCE, re.MULTILINE)
_FENCE_OR_GAP = re.compile(FENCE + r"|\n(?:[ \t\r]*+\n)++(?=(?P<next>\S[^\n]*+\n?)?)", re.MULTILINE)
_OPEN_LABEL = re.compile(r"!?(?<!\\)\[(?:[^\[\]\n]|\[[^\[\]\n]*+\]?)*+\]?\Z")
_LINK = re.compile(r"!?\[(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+\]\(")
_OPEN_FORMULA = re.compile(r"\\\((?:[^\n\\]|\\[^()]|\\\Z)*+\Z|\\\[(?:[^\\]|\\[^\[\]]|\\\Z)*+\Z")
# After a dollar sign: something that has begun to look like TeX, or is still too short to tell.
_OPEN_DOLLAR = re.compile(r"(?<![\w$\\}])\$(?:(?:[A-Za-z(]{1,8} ?[_^=(]|[\w.]{0,8} ?\\)[^$\n]*+|[A-Za-z]{0,8} ?)\Z")
_LOOSE_END = re.compile(r"(?:\\|!|(?<!\S)[*_`]{1,3}|^[ \t]*+(?:#+|[-+>]|\d+\.)[ ]?)\Z", re.MULTILINE)
# A last word with a digit in it, and what could be the start of "million" after it.
_OPEN_NUMBER = re.compile(r"(?<!\S)[^\s\d\[\]]{0,8}\d[\w,.]{0,30}(?: [a-z]{0,7})?\Z")


def split_settled(markdown: str) -> tuple[str, str]:
    """The leading whole blocks that later text cannot change, and the open tail. Together they are `markdown`.

    A table stays with the paragraph above it, which may give its units. Footnotes join up only in a whole reading.
    """
    cut = 0
    for match in _FENCE_OR_GAP.finditer(markdown):
        line = match["next"]
        if not line or not (line.endswith("\n") or len(line) > 12):
            continue
        if not LIST_ITEM.match(line) and not line.startswith("|"):
            cut = match.end()
    return markdown[:cut], markdown[cut:]


def without_unfinished(text: str) -> str:
    """The text up to where a citation, link, placement, formula or table header has been begun and not ended."""
    start = 0
    for fence in _FENCE.finditer(text):
        if not fence["closing"]:
            return text
        start = fence.end()
    start = max(start, text.rfind("\n\n"))
    tail = text[start:]
    for link in _LINK.finditer(tail, tail.rfind("\n") + 1):
        if reference_end(tail, link.end()) is None:
            tail = tail[: link.start()]
            break
    if tail.count("$$") % 2:
        tail = tail[: tail.rindex("$$")]
    for pattern in (_OPEN_FORMULA, _OPEN_LABEL, _OPEN_DOLLAR, _LOOSE_END):
        if match := pattern.search(tail):
            tail = tail[: match.start()]
    tail = _without_open_row(tail)
    if escape_operators(tail[tail.rfind("\n") + 1 :]).count("**") % 2:
        tail = tail.rstrip(" *") + "**"
    return text[:start] + tail


def without_cut_off_end(text: str) -> str:
    """Text that will never be finished. A number at its very end goes too: "$130" may have been "$130,497 million"."""
    return without_unfinished(_OPEN_NUMBER.sub("", text)).rstrip()


def _without_open_row(tail: str) -> str:
    lines = tail.split("\n")
    if lines[-1].lstrip().startswith("|"):
        lines[-1] = ""
    rows = [line.lstrip().startswith("|") for line in lines[-3:]]
    if rows[-2:] == [True, False] and not lines[-1] and rows[:-2] != [True]:
        del lines[-2]
    return "\n".join(lines)
