"""Shorthand written out and slips of typing mended, so that the rules need to know only one spelling."""

from __future__ import annotations

import re
from collections.abc import Iterable

from agent.analyst.understanding.words import ALTERING, FILLER, HOUSEHOLD, HOUSEHOLD_TICKERS, NARROWING, SHORTHAND

SHORTEST_MENDED = 4
# In a shorter word, one wrong letter too often makes another word.
SHORTEST_WITH_WRONG_LETTER = 6


def written_out(question: str, file_names: Iterable[str]) -> str:
    """The names of attached files, and anything in quotation marks, stay as they are."""
    kept = "|".join([r'["“][^"”]{1,80}["”]', *map(re.escape, sorted(file_names, key=len, reverse=True))])
    parts = re.split(f"({kept})", question, flags=re.IGNORECASE)
    return "".join(part if index % 2 else _written_out(part) for index, part in enumerate(parts))


def _written_out(text: str) -> str:
    for short, long in SHORTHAND.items():
        text = re.sub(rf"(?<![\w$#&./-])(?:{short})(?![\w&]|\.\w| column)", long, text, flags=re.IGNORECASE)
    return re.sub(r"(?<![\w#.-])[A-Za-z][a-z.-]*[a-z](?!\w)", _as_ticker, text)


def _as_ticker(word: re.Match[str]) -> str:
    begins_name = word[0].istitle() and re.match(r" [A-Z][a-z]", word.string[word.end() :])
    return word[0].upper() if word[0].lower() in HOUSEHOLD_TICKERS and not begins_name else word[0]


def mended(word: str, known: frozenset[str]) -> str | None:
    """The one known word that is a slip away. A word with a capital may be a name, and is mended only into a name."""
    typed = word.lower()
    if (
        len(typed) < SHORTEST_MENDED
        or not typed.isalpha()
        or typed in known | HOUSEHOLD | FILLER | NARROWING | ALTERING
    ):
        return None
    for among in (HOUSEHOLD, known) if word.islower() else (HOUSEHOLD,):
        if near := sorted(each for each in among if _is_slip(typed, each)):
            return near[0]
    return None


def _is_slip(typed: str, word: str) -> bool:
    """A letter left out, added, mistyped or swapped with the next. The first letter is taken to be right."""
    if typed[0] != word[0] or abs(len(typed) - len(word)) > 1 or len(word) < SHORTEST_MENDED:
        return False
    at = next((n for n, (one, other) in enumerate(zip(typed, word, strict=False)) if one != other), len(typed) - 1)
    left, right = typed[at:], word[at:]
    return (
        left == right[1:]
        or left == right[:-1]
        or (left[1:] == right and len(word) > SHORTEST_MENDED)
        or left == right[1::-1] + right[2:]
        or (left[1:] == right[1:] and len(word) >= SHORTEST_WITH_WRONG_LETTER)
    )
