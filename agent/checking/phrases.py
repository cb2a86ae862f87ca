"""Dividing a sentence's terms among its numbers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from sandbox.vocabulary.terms import Term

NAMING = ("company", "member", "measure", "time")
_PAUSES = {"comma", "and", "pause", "aside", "colon", "dash", "open", "close"}
_LINKS = {"to", "from", "versus", "at"}
_COMPARING = {"above": "up", "more than": "up", "ahead of": "up", "below": "down", "less than": "down"}
_PAST_TENSE = ("ed", "rose", "fell", "grew", "slid", "ank")
_OF_A_TIME = {"time", "span", "yearly", "per_share", "neutral"}


@dataclass
class Phrase:
    """The terms around one number. `before` is its own clause up to it, and `lead` any clauses before that one.

    `tail` is the rest of the sentence, where no other number follows. `shared` holds the names that a list of numbers
    gives this one. A table's labels stand in `before`, in no order that means anything.
    """

    lead: list[Term] = field(default_factory=list)
    before: list[Term] = field(default_factory=list)
    after: list[Term] = field(default_factory=list)
    tail: list[Term] = field(default_factory=list)
    shared: list[Term] = field(default_factory=list)
    is_listed: bool = False  # Only a comma or "and" parts it from the number before.
    restates: bool = False  # It follows "or", and gives the number before in other terms.

    @property
    def own(self) -> list[Term]:
        return self.before + self.after

    @property
    def link(self) -> str:
        """The kind of word that leads to the number: `to` in "rose to $5", `versus` in "against Apple's $5"."""
        for term in reversed(self.before):
            if term.kind in _LINKS or term.kind in ("verb", "move", "by", "of"):
                return term.kind
        return ""

    @property
    def is_base(self) -> bool:
        """Whether the number is what another is set against."""
        terms = [term for term in self.before if term.kind in ("from", "versus", "to", "verb", "move", "member")]
        kinds = [term.kind for term in terms]
        is_an_origin = kinds[-2:] == ["from", "member"]
        return not is_an_origin and [kind for kind in kinds if kind != "member"][-1:] in (["from"], ["versus"])


def phrases_of(gaps: list[list[Term]]) -> list[Phrase]:
    """`gaps` are the terms before the first number of a sentence, between each two, and after the last."""
    phrases = [Phrase() for _ in gaps[1:]]
    for position, gap in enumerate(gaps):
        gap = _without_brackets(gap)
        if position:
            is_last = position == len(phrases)
            if gap and (move := _COMPARING.get(gap[0].text)):
                gap = [Term("move", move, gap[0].text), Term("versus"), *gap[1:]]
            # In "9% of revenue of $5B" the words between belong to both numbers.
            is_shared = len(gap) > 2 and gap[0].kind == gap[-1].kind == "of"
            is_shared = is_shared and not any(term.kind in _PAUSES or term.kind in _LINKS for term in gap)
            cut = 0 if is_shared else _cut(gap, is_last)
            phrases[position - 1].after, gap = gap[:-1] if is_shared else gap[:cut], gap[cut:]
            if is_last:
                phrases[-1].tail = gap
                break
            phrases[position].is_listed = bool(gap) and not cut and all(t.kind in ("comma", "and") for t in gap)
            phrases[position].restates = [term.text for term in gap if term.kind != "comma"] == ["or"] or not gaps[
                position
            ]
        _divide(phrases[position], gap)
        if phrases[position].restates and phrases[position - 1].is_base:
            phrases[position].before = [Term("versus")]
    for run in _runs(phrases):
        _pair(run)
    return phrases


def _divide(phrase: Phrase, gap: list[Term]) -> None:
    """In "FY2025 sales rose from $5B", the names before "from" are the sentence's, and not the number's own."""
    *lead, phrase.before = _clauses(gap)
    if phrase.is_base:
        link = max(n for n, term in enumerate(phrase.before) if term.kind in ("from", "versus"))
        lead.append([term for term in phrase.before[:link] if term.kind != "move"])
        phrase.before = [term for n, term in enumerate(phrase.before) if n >= link or term.kind not in NAMING]
    phrase.lead = [term for clause in lead for term in (*clause, Term("comma"))]


def _without_brackets(gap: list[Term]) -> list[Term]:
    """An aside with no number in it, such as a ticker or a year's last day, is part of its clause."""
    kinds = [term.kind for term in gap]
    if "open" in kinds and "close" in kinds[(start := kinds.index("open")) :]:
        end = kinds.index("close", start)
        inside = [term for term in gap[start + 1 : end] if term.kind not in _PAUSES]
        return gap[:start] + inside + _without_brackets(gap[end + 1 :])
    return gap


def _joins(gap: list[Term], position: int) -> bool:
    """Whether a comma, a dash or "and" stands between two names of a kind, as in "Apple and NVIDIA"."""
    if gap[position].kind not in ("and", "comma", "dash"):
        return False
    left = next((term for term in reversed(gap[:position]) if term.kind != "comma"), None)
    right = next((term for term in gap[position + 1 :] if term.kind not in ("and", "neutral")), None)
    return bool(left and right and left.kind == right.kind and left.kind in NAMING)


def _cut(gap: list[Term], is_last: bool) -> int:
    """Where the words that follow one number end, and those that lead to the next begin."""
    if gap and gap[0].kind == "move" and gap[0].text.endswith(_PAST_TENSE):  # "Sales of $5B rose"
        return 0
    kinds = [term.kind for term in gap]
    opens_a_clause = [term.text == "as" and not {"move", "verb"}.isdisjoint(kinds[n:]) for n, term in enumerate(gap)]
    pauses = [n for n, kind in enumerate(kinds) if kind in _PAUSES or opens_a_clause[n]]
    links = [n for n, term in enumerate(gap) if term.kind in _LINKS]
    cut = next((n for n in pauses if not _joins(gap, n)), None)
    if cut is None and is_last:
        return len(gap)
    if cut is None and (links or pauses):
        cut = links[-1] if links else pauses[-1]
        return cut - 1 if cut and gap[cut - 1].text in ("up", "down") else cut
    if cut is None:
        cut = 0
        for n, term in enumerate(gap):
            is_its_name = term.kind == "measure" and gap[0].kind in ("of", "in") and kinds[n + 1 : n + 2] != ["of"]
            if term.kind not in (*_OF_A_TIME, "in", "of", "on") and not is_its_name:
                break
            cut = n + 1 if term.kind in _OF_A_TIME or is_its_name else cut
    return cut


def _clauses(gap: list[Term]) -> list[list[Term]]:
    clauses: list[list[Term]] = [[]]
    in_aside = False
    for position, term in enumerate(gap):
        if term.kind not in _PAUSES or (position and _joins(gap, position)):
            clauses[-1].append(term)
        elif in_aside and term.kind in ("and", "aside"):
            continue
        elif in_aside:
            clauses, in_aside = [clause for clause in clauses[:-1] if clause] or [[]], False
        elif term.kind not in ("colon", "open") or not position:
            clauses.append([])
            in_aside = term.kind == "aside"
        elif any(later.kind in ("measure", "member") for later in gap[position:]):
            clauses.append([])
    return clauses


def _runs(phrases: list[Phrase]) -> Iterator[list[Phrase]]:
    starts = [n for n, phrase in enumerate(phrases) if not phrase.is_listed]
    for start, end in zip(starts, [*starts[1:], len(phrases)], strict=True):
        if end - start > 1:
            yield phrases[start:end]


def _pair(run: list[Phrase]) -> None:
    """In "A and B had 1 and 2", each number takes its own name. What follows the list holds for all of it."""
    first, last = run[0], run[-1]
    for kind in NAMING:
        for terms in (last.after, first.before, first.lead):
            names = [term for term in terms if term.kind == kind and (kind != "time" or term.value.is_named)]
            if len(names) == len(run):
                for phrase, name in zip(run, names, strict=True):
                    phrase.shared.append(name)
                    phrase.after = last.after
                break
