"""What the second reader is asked, and how its reply is read. Neither makes a call."""

from __future__ import annotations

import re
from dataclasses import dataclass

from agent.evidence.digest import clip
from agent.loop.review.passages import Passage, passages_of
from agent.loop.review.verdicts import Verdict, is_open
from reports.document import Claim, Dataset, Report
from sandbox.vocabulary.periods import period_label

MOST_CLAIMS = 400
MOST_CHARACTERS = 150_000
LONGEST_PASSAGE = 8_000
LONGEST_CONTEXT = 500
LONGEST_SOURCE = 500
LONGEST_WORDS = 160
# Text from the report can neither mark a number nor close the tag that it stands in.
INERT = str.maketrans("⟦⟧<", "[]‹")
LINE = re.compile(
    r"^[ |*⟦-]*(?P<id>\d{1,6})[ *⟧]*\|(?P<words>[^\n]*)\|[ *]*(?P<verdict>same|differs|unsure)[ *.|\r]*$",
    re.MULTILINE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    """`text` goes with the prompt named `second_reader`, and asks about the claims with these ids."""

    text: str
    claim_ids: frozenset[int]


def question_on(report: Report) -> Question | None:
    """None where no claim is unconfirmed. Claims past the limits are not asked about, and so stay as they are."""
    passages = list(passages_of(report))
    lines: dict[Passage, str] = {}
    ends = {dataset.id: _period_ends(dataset) for dataset in report.datasets}
    asked: set[int] = set()
    size = 0
    for passage in passages:
        claims = list(filter(is_open, passage.claims))
        if not claims or len(passage.text) > LONGEST_PASSAGE or len(asked) + len(claims) > MOST_CLAIMS:
            continue
        added = {above: _as_context(above) for above in passage.context if above not in lines}
        added[passage] = "\n".join([_marked(passage), *(_source(claim, ends) for claim in claims)])
        if (size := size + sum(map(len, added.values()))) > MOST_CHARACTERS:
            break
        lines |= added
        asked.update(claim.id for claim in claims)
    if not asked:
        return None
    excerpts = "\n".join(lines[passage] for passage in passages if passage in lines)
    return Question(f"<report>\n{excerpts}\n</report>\nGive {len(asked)} lines, one for each source.", frozenset(asked))


def verdicts_in(reply: str, question: Question) -> dict[int, Verdict]:
    """By claim id. A claim with no line, an unsure one, or two that disagree gets no verdict."""
    answers: dict[int, dict[str, str]] = {}
    for line in LINE.finditer(reply):
        if (claim_id := int(line["id"])) in question.claim_ids and (words := _one_line(line["words"])):
            answers.setdefault(claim_id, {})[line["verdict"].lower()] = clip(words, LONGEST_WORDS)
    verdicts = {}
    for claim_id, answer in answers.items():
        if answer.keys() == {"same"}:
            verdicts[claim_id] = Verdict("confirmed", "")
        elif answer.keys() == {"differs"}:
            verdicts[claim_id] = Verdict("conflict", answer["differs"])
    return verdicts


def _marked(passage: Passage) -> str:
    pieces = (
        f"⟦{span.claim.id}: {span.text.translate(INERT)}⟧"
        if span.claim and is_open(span.claim)
        else span.text.translate(INERT)
        for span in passage.spans
    )
    return passage.marker + _one_line("".join(pieces))


def _as_context(passage: Passage) -> str:
    """A long paragraph names its subject at its start, and leads on at its end."""
    text, half = _one_line(passage.text).translate(INERT), LONGEST_CONTEXT // 2
    return passage.marker + (text if len(text) <= LONGEST_CONTEXT else f"{text[:half]} … {text[-half:]}")


def _period_ends(dataset: Dataset) -> dict[str, str]:
    """Each past period's end in words, by its label. They let the reader place "the April quarter" and "last year"."""
    rows = (row for row in dataset.rows if row.get("period_end") and not row.get("forecast"))
    ends = {period_label(str(row.get("key"))): str(row["period_end"]) for row in rows}
    # Labels of one kind differ only in their digits, so a year is not outdated by a quarter or by another company.
    kinds = {label: re.sub(r"\d", "", label) for label in ends}
    latest = {kinds[label]: ends[label] for label in sorted(ends, key=ends.__getitem__)}
    return {label: f"ended {end}" + ", not the latest" * (end < latest[kinds[label]]) for label, end in ends.items()}


def _source(claim: Claim, ends: dict[str, dict[str, str]]) -> str:
    description = claim.about or claim.reference
    if ended := max((ends.get(value.evidence_id, {}).get(value.period, "") for value in claim.cited), default=""):
        description += f", {ended}"
    if quoted := next((value.passage for value in claim.cited if value.passage), None):
        description += f", where it says: “{quoted}”"
    if claim.value is not None and claim.value < 0:
        description += "; the value is negative"
    return f"  ⟦source {claim.id}⟧ {clip(_one_line(description).translate(INERT), LONGEST_SOURCE)}"


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))
