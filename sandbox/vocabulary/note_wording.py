"""A note is written for the model, in the names that it must cite. This is the same note for a report's reader."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from sandbox.vocabulary.measures import label
from sandbox.vocabulary.notes import Note, as_note
from sandbox.vocabulary.periods import label_periods

# A note may quote an error, whose way forward is often to call another tool.
_TOOL = re.compile(r"\b(?:get|search|list|read|compare|run)_[a-z_]+\b(?!\.\w)")
_WORD_OUTSIDE_A_FILE_NAME = re.compile(r"(?<![\w./#-])[a-z][a-z0-9_]*\b(?![\w-]*\.\w)")


def for_readers(notes: Iterable[str], shown: Collection[str] = ()) -> list[Note]:
    """Each note once, with no advice on tools. One that lists its fields keeps those that are `shown`, if any is."""
    worded = []
    for note in map(as_note, notes):
        if note.kind != "advice":
            sentences = re.split(r"(?<=\.) ", note.narrowed(shown))
            text = " ".join(sentence for sentence in sentences if not _TOOL.search(sentence))
            worded.append(note.but(_WORD_OUTSIDE_A_FILE_NAME.sub(_in_words, label_periods(text))))
    return list(dict.fromkeys(filter(None, worded)))


def _in_words(match: re.Match[str]) -> str:
    word = match[0]
    words = "Not available" if word == "null" else label(word)
    opens_a_sentence = match.start() == 0 or match.string.endswith(". ", 0, match.start())
    return words if opens_a_sentence or words[1:2].isupper() or words == "VaR" else words[0].lower() + words[1:]
