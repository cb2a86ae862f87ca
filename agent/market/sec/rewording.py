"""Which paragraphs of a text were added, removed or reworded. Moving one, or changing its dates, is no change.

Sentences are matched first, so that a paragraph which was split or joined is still compared with its own words.
"""

from __future__ import annotations

import calendar
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import Literal

_MONTH = "|".join(calendar.month_name[1:])
_DATE = re.compile(
    rf"\b(?:(?:\d{{1,2}} )?(?:{_MONTH})(?: \d{{1,2}})?,? |FY ?)?(?<![$.,])(?:19|20)\d\d\b(?![,.]?\d|%)"
    rf"|\b(?:{_MONTH}) \d{{1,2}}\b|\bpages? \d+\b"
)
_SENTENCE_END = re.compile(r"(?<=[a-z0-9)”%][.?!;])\s+")
_WORD = re.compile(r"[^\W_]+(?:[.,]\d+)*")
# Below this share of word pairs in common, two sentences say different things.
ALIKE = 0.3
# Stock phrases recur, so two paragraphs are related only if they share this much of the shorter, or many words.
RELATED = 0.25
RELATED_WORDS = 30
# A pair of words that stands in more sentences than this says nothing about which ones belong together.
COMMON_PAIR = 40
# Editors shuffle a filing's usual words every year. A word that only one year has points to a new or a dropped subject.
WEIGHT_OF_A_NEW_WORD = 8


@dataclass(frozen=True)
class Change:
    """`paragraph` counts in the new text, or in the old for a removal. `size` weighs the words that came or went."""

    kind: Literal["added", "removed", "changed"]
    paragraph: int
    text: str
    was: str
    size: float


@dataclass(frozen=True)
class _Sentence:
    paragraph: int
    position: int
    text: str
    words: tuple[str, ...]


def find_changes(now: Sequence[str], before: Sequence[str]) -> list[Change]:
    """The largest change first, where text that was struck out counts for half."""
    new, old = _sentences(now), _sentences(before)
    earlier = _related(_alike(new, old), new, old)
    homes = _homes(old, {was: sentence.paragraph for sentence, was in earlier.items()})
    kept = {sentence.words for sentence in new} & {sentence.words for sentence in old}
    usual = {word for each in new for word in each.words} & {word for each in old for word in each.words}
    matched = set(earlier.values())

    def size(sentence: _Sentence) -> int:
        if sentence.words in kept or sentence in matched:
            return 0
        words = _words_changed(sentence.words, earlier[sentence].words if sentence in earlier else ())
        return sum(1 if word in usual else WEIGHT_OF_A_NEW_WORD for word in words)

    changes = []
    for paragraph, sentences in groupby(new, lambda sentence: sentence.paragraph):
        was = homes.get(paragraph, [])
        weight = sum(map(size, sentences)) + sum(map(size, was)) / 2
        text = " ".join(sentence.text for sentence in was)
        changes.append(Change("changed" if was else "added", paragraph, now[paragraph], text, weight))
    survivors = {sentence.paragraph for sentence in matched}
    for paragraph, sentences in groupby(old, lambda sentence: sentence.paragraph):
        if paragraph not in survivors:
            changes.append(Change("removed", paragraph, "", before[paragraph], sum(map(size, sentences)) / 2))
    return sorted((change for change in changes if change.size), key=lambda change: -change.size)


def _sentences(paragraphs: Sequence[str]) -> list[_Sentence]:
    found: list[_Sentence] = []
    for paragraph, whole in enumerate(paragraphs):
        for text in _SENTENCE_END.split(whole):
            words = tuple(_WORD.findall(_DATE.sub("date", text).casefold()))
            found.append(_Sentence(paragraph, len(found), text, words))
    return found


def _alike(new: list[_Sentence], old: list[_Sentence]) -> dict[_Sentence, _Sentence]:
    """For a new sentence, the old one that it was. Among equals, the one at the nearest place in its text."""
    old_pairs = [_pairs(sentence) for sentence in old]
    holders = defaultdict(list)
    for position, pairs in enumerate(old_pairs):
        for pair in pairs:
            holders[pair].append(position)
    candidates = []
    for sentence in new:
        pairs = _pairs(sentence)
        near = Counter(other for pair in pairs if len(holders[pair]) <= COMMON_PAIR for other in holders[pair])
        for other, _ in near.most_common(5):
            likeness = 2 * len(pairs & old_pairs[other]) / (len(pairs) + len(old_pairs[other]))
            if likeness >= ALIKE:
                candidates.append((-likeness, abs(sentence.position / len(new) - other / len(old)), sentence, other))
    earlier: dict[_Sentence, _Sentence] = {}
    taken = set()
    for _, _, sentence, other in sorted(candidates, key=lambda candidate: candidate[:2]):
        if sentence not in earlier and other not in taken:
            earlier[sentence] = old[other]
            taken.add(other)
    return earlier


def _pairs(sentence: _Sentence) -> set[tuple[str, str]]:
    return set(pairwise(("", *sentence.words, "")))


def _related(
    earlier: dict[_Sentence, _Sentence], new: list[_Sentence], old: list[_Sentence]
) -> dict[_Sentence, _Sentence]:
    shared = Counter((now.paragraph, was.paragraph) for now, was in earlier.items() for _ in now.words)
    new_size, old_size = (Counter(each.paragraph for each in text for _ in each.words) for text in (new, old))
    return {
        now: was
        for now, was in earlier.items()
        if shared[now.paragraph, was.paragraph]
        >= min(RELATED_WORDS, RELATED * new_size[now.paragraph], RELATED * old_size[was.paragraph])
    }


def _homes(old: list[_Sentence], went_to: dict[_Sentence, int]) -> dict[int, list[_Sentence]]:
    """The old sentences of each new paragraph. One that was struck out goes with its neighbour."""
    homes = defaultdict(list)
    for _, group in groupby(old, lambda sentence: sentence.paragraph):
        sentences = list(group)
        home = next((went_to[sentence] for sentence in sentences if sentence in went_to), None)
        for sentence in sentences:
            if (home := went_to.get(sentence, home)) is not None:
                homes[home].append(sentence)
    return homes


def _words_changed(now: Sequence[str], was: Sequence[str]) -> list[str]:
    steps = SequenceMatcher(None, was, now).get_opcodes()
    replaced = (now[new:new_end] or was[old:old_end] for step, old, old_end, new, new_end in steps if step != "equal")
    return [word for words in replaced for word in words]
