"""A change that the review made to an answer, as its log keeps it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher


@dataclass(frozen=True)
class Edit:
    """`after` replaces `before`, which begins at `start` in that part of the answer.

    Both are Markdown. `was` and `now` are the same two as they read, and `reasons` say what was flagged.
    """

    part: int
    start: int
    before: str
    after: str
    was: str = ""
    now: str = ""
    reasons: list[str] = field(default_factory=list)

    def differences(self) -> Iterator[tuple[str, str, str]]:
        """The passage word by word, as stretches of (kept, removed, added)."""
        was, now = (text.split() for text in (self.was, self.now))
        for kind, start, end, new_start, new_end in SequenceMatcher(None, was, now).get_opcodes():
            old, new = " ".join(was[start:end]), " ".join(now[new_start:new_end])
            yield (old, "", "") if kind == "equal" else ("", old, new)


def edited(parts: Sequence[str], edits: Iterable[Edit]) -> list[str]:
    texts = list(parts)
    for edit in sorted(edits, key=lambda edit: edit.start, reverse=True):
        text = texts[edit.part]
        texts[edit.part] = text[: edit.start] + edit.after + text[edit.start + len(edit.before) :]
    return texts
