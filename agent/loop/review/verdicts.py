"""The second reader's verdicts. Each is filed under the words that it was given on, and lapses if those are edited."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from agent.loop.review.passages import Passage, passages_of
from reports.document import Claim, Report

SENTENCE_END = re.compile(r"[.!?]\s+(?![a-z\d])|[。！？]")
NUMBER = "\ufffc"
CONTEXT_CHARACTERS = 4_000


class Verdict(NamedTuple):
    """`words` is what the reader took the text to say of the number."""

    meaning: Literal["confirmed", "conflict"]
    words: str


def filed(report: Report, verdicts: Mapping[int, Verdict]) -> dict[str, Verdict]:
    """Verdicts by claim id, under keys that find the same claims after an edit elsewhere in the text."""
    return {keys[verdict.meaning]: verdict for claim, keys in _keys(report) if (verdict := verdicts.get(claim.id))}


def read_with(
    verdicts: Mapping[str, Sequence[str]], read: Callable[..., Report], markdown: str, **options: object
) -> Report:
    """`read` checks the text. Filed verdicts then decide the claims that it left unconfirmed, and no others."""
    report = read(markdown, **options)
    if not verdicts:
        return report
    found = {
        claim.id: verdicts.get(keys["conflict"]) or verdicts.get(keys["confirmed"]) for claim, keys in _keys(report)
    }
    waiting: dict[str, deque[Sequence[str] | None]] = defaultdict(deque)
    for claim in filter(is_open, report.claims):
        waiting[claim.reference].append(found.get(claim.id))

    def amend(claim: Claim) -> None:
        if is_open(claim) and waiting[claim.reference] and (verdict := waiting[claim.reference].popleft()):
            _decide(claim, *verdict)

    # The Markdown's marks and its closing list are written during the reading, so the text is read once more.
    return read(markdown, amend=amend, **options)


def is_open(claim: Claim) -> bool:
    """Whether the digits are right, and the rules could not tell if the words are."""
    return claim.status == "verified" and claim.meaning != "confirmed" and not claim.placed


def _decide(claim: Claim, meaning: str, words: str) -> None:
    claim.second_reader = True
    if meaning == "confirmed":
        claim.meaning, claim.reason = "confirmed", ""
    else:
        claim.meaning, claim.status = "conflict", "mismatch"
        claim.reason = f"A second reader found that the words say something else: {words.rstrip('.')}."
        # A quoted number is described by the text around it, which a share withholds if it is from an upload.
        quoted = any(value.passage for value in claim.cited)
        claim.source_text += f" is {claim.about}" if claim.about and not quoted else " is another figure"


def _keys(report: Report) -> Iterator[tuple[Claim, dict[str, str]]]:
    """A conflict stands until its own sentence is edited. A confirmation also lapses with the sentences before it."""
    seen: Counter[tuple[str, ...]] = Counter()

    def key(*parts: str) -> str:
        seen[parts] += 1
        return hashlib.sha256(ascii((parts, seen[parts])).encode()).hexdigest()[:16]

    for passage in passages_of(report):
        words, position = _masked(passage), 0
        under = "\n".join(_masked(above) for above in (*passage.headings, passage.header) if above)
        for span in passage.spans:
            if (claim := span.claim) and not claim.placed:
                start = max(position - CONTEXT_CHARACTERS, 0)
                before, after = words[start:position], words[position : position + CONTEXT_CHARACTERS]
                same = (under, claim.text, claim.reference, SENTENCE_END.split(after, maxsplit=1)[0])
                sentence = SENTENCE_END.split(before)[-1]
                yield (
                    claim,
                    {"conflict": key("conflict", *same, sentence), "confirmed": key("confirmed", *same, before)},
                )
            position += len(NUMBER if span.claim else span.text)


def _masked(passage: Passage) -> str:
    """Without its numbers, since correcting one says nothing about the words around another."""
    return "".join(NUMBER if span.claim else span.text for span in passage.spans)
