"""A text beside its earlier wording, as runs of words that were kept, struck out or added."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from textwrap import shorten
from typing import Literal, NamedTuple

from agent.evidence.result import Result, Row
from reports.blocks import Span, Spans

# Between two changes, fewer words in common than this are chance, and keeping them would shred both sentences.
SHORTEST_KEPT_RUN = 3
LONGEST_IN_BRIEF = 520
LEGEND = (
    "Redlines: {+added+} [-removed-]. The most substantial come first, so these are enough for a summary. "
    "Numbers in them can be cited as in any passage."
)
_MARKS = {"kept": "{}", "added": "{{+{}+}}", "removed": "[-{}-]"}
_TELLING = re.compile(r"\d%|\$\d|(?:\S+ ){9}")


class Stretch(NamedTuple):
    kind: Literal["kept", "removed", "added"]
    text: str


def is_redline(result: Result) -> bool:
    return bool(result.rows) and {"change", "text", "was"} <= result.rows[0].keys()


def redline(row: Row, context: int | None = None) -> list[Stretch]:
    """With `context`, only that many unchanged words stay on each side of a change."""
    now = [] if row["change"] == "removed" else (row["text"] or "").split()
    was = (row["was"] or "").split()
    stretches, old, new = [], 0, 0
    for match in SequenceMatcher(None, was, now, autojunk=False).get_matching_blocks():
        first, last = match.a == match.b == 0, (match.a + match.size, match.b + match.size) == (len(was), len(now))
        if match.size >= SHORTEST_KEPT_RUN or first or last:
            kept = _shortened(now[match.b : match.b + match.size], context, first, last)
            stretches += [
                Stretch("removed", " ".join(was[old : match.a])),
                Stretch("added", " ".join(now[new : match.b])),
                Stretch("kept", " ".join(kept)),
            ]
            old, new = match.a + match.size, match.b + match.size
    return [stretch for stretch in stretches if stretch.text]


def in_brief(row: Row) -> str:
    """For a model, which needs the new subjects and figures, and not the rephrasing around them."""
    if row["change"] != "changed":
        return f"{row['key']} {row['change']}: {shorten(row['text'], LONGEST_IN_BRIEF, placeholder='…')}"
    stretches = redline(row, context=5)
    telling = [kind != "kept" and bool(_TELLING.search(text)) for kind, text in stretches]
    pieces = []
    for index, (kind, text) in enumerate(stretches):
        if any(telling[max(index - 1, 0) : index + 2]) or not any(telling):
            pieces.append(_MARKS[kind].format(shorten(text, 110, placeholder="…") if kind == "removed" else text))
        elif pieces[-1:] != ["…"]:
            pieces.append("…")
    return f"{row['key']} changed: {shorten(' '.join(pieces), LONGEST_IN_BRIEF, placeholder='…')}"


def redline_spans(row: Row, context: int | None = None) -> Spans:
    spans = [Span(text, bold=kind == "added", struck=kind == "removed") for kind, text in redline(row, context)]
    return [piece for span in spans for piece in (span, Span(" "))]


def _shortened(words: list[str], context: int | None, first: bool, last: bool) -> list[str]:
    if context is None or len(words) <= 2 * context + 1:
        return words
    return [*([] if first else words[:context]), "…", *([] if last else words[-context:])]
