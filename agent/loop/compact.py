"""Results for a small local model. It cannot write citations, so it copies figures and they are linked for it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from agent.evidence.digest import cell, heading
from agent.evidence.facts import Fact, fact_of
from agent.evidence.result import Evidence, Row
from sandbox.vocabulary.currencies import SIGN_CHARACTERS
from sandbox.vocabulary.formatting import show
from sandbox.vocabulary.measures import MEASURES, find_measures
from sandbox.vocabulary.periods import period_label

MOST_ROWS = 6
MOST_NOTES = 2
NUMBER = re.compile(
    r"\[[^][]*\]\([^)]*\)|`[^`]*`"
    rf"|(?<![\w.])(?P<number>[-−]?[{SIGN_CHARACTERS}]?\d+(?:,\d{{3}})*(?:\.\d+)?"
    r"(?:[%xKMBT]| (?:trillion|billion|million))?)(?!\w|\.\d)"
)
SENTENCE_END = re.compile(r"((?<=[.!?])\s+|\n)")


def short_digest(evidence: Evidence) -> str:
    """Each figure beside its name, rounded as it should be written."""
    result = evidence.result
    lines = [heading(evidence), *(f"Note: {cell(note)}" for note in result.notes[:MOST_NOTES])]
    lines += [f"{fact.label}: {_shown(fact)}" for fact in _facts(evidence, None)]
    rows = _rows(evidence)
    for row in rows:
        ended = f" (ended {row['period_end']})" if row.get("period_end") else ""
        facts = "; ".join(f"{fact.label} {_shown(fact)}" for fact in _facts(evidence, row))
        lines.append(f"{period_label(str(row['key']))}{ended}: {facts}")
    if len(rows) < len(result.rows):
        lines.append(f"{len(result.rows) - len(rows):,} rows in between are left out.")
    return "\n".join(lines)


def cited(text: str, held: Sequence[Evidence]) -> str:
    """Links each number that the model was shown, where its sentence names that figure and its year."""
    facts = [fact for evidence in held for row in (None, *_rows(evidence)) for fact in _facts(evidence, row)]
    return "".join(_cite_sentence(sentence, facts) for sentence in SENTENCE_END.split(text))


def _cite_sentence(sentence: str, facts: list[Fact]) -> str:
    named = {measure.name for measure, _ in find_measures(sentence, MEASURES.values())}
    listed = {name for name, measure in MEASURES.items() if measure.words}
    named |= {f.name for f in facts if f.name not in listed and f.label.lower() in sentence.lower()}
    meant = [f for f in facts if f.name in named and all(year in sentence for year in re.findall(r"\d{4}", f.key))]

    def link(match: re.Match[str]) -> str:
        written = match["number"] or ""
        fits = [fact for fact in meant if _digits(_shown(fact)) == _digits(written)]
        if not fits or len({fact.key for fact in fits} - {""}) > 1:
            return match[0]
        return f"[{written}](ev:{fits[-1].reference})"

    return NUMBER.sub(link, sentence)


def _digits(written: str) -> str:
    """The checker judges the sign and the currency."""
    return re.sub(r"[^\d.%KMBT]", "", re.sub(r" ([tbm])r?illion", lambda scale: scale[1].upper(), written))


def _rows(evidence: Evidence) -> list[Row]:
    rows = evidence.result.rows
    return rows if len(rows) <= MOST_ROWS else [*rows[: MOST_ROWS // 2], *rows[-MOST_ROWS // 2 :]]


def _facts(evidence: Evidence, row: Row | None) -> Iterator[Fact]:
    for name, value in (row or evidence.result.values).items():
        if isinstance(value, int | float) and not isinstance(value, bool):
            yield fact_of(evidence, name, value, row)


def _shown(fact: Fact) -> str:
    return show(float(fact.value), fact.unit_name)
