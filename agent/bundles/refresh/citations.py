"""What has become of each number that a report cites."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Protocol

from agent.bundles.refresh.changes import Change, CitedNumber
from agent.bundles.refresh.comparing import Comparison, when_of
from agent.bundles.refresh.wording import name_of
from agent.checking.arithmetic import Outcome, evaluate
from agent.evidence.facts import Fact, fact_of
from agent.evidence.fields import REFERENCE, Dangling, Fields, as_number
from agent.evidence.result import Evidence
from agent.evidence.subjects import describe, subject_of_fact
from sandbox.vocabulary.units import UnitError


class Citing(Protocol):
    """A claim, as a report or a bundle's manifest holds it."""

    text: str
    reference: str


def evidence_cited(claim: Citing) -> set[str]:
    return {match[1].upper() for match in REFERENCE.finditer(claim.reference)}


class Citations:
    """`comparisons` and the reasons in `unchecked` are by evidence id. Evidence in neither cannot change."""

    def __init__(
        self, recorded: Mapping[str, Evidence], comparisons: Mapping[str, Comparison], unchecked: Mapping[str, str]
    ) -> None:
        self._comparisons, self._unchecked = comparisons, unchecked
        self.superseded: dict[str, Change] = {}
        self._written = Fields(recorded.get)
        self._then = Fields(lambda name: comparisons[name].rebased if name in comparisons else recorded.get(name))
        self._now = Fields(lambda name: comparisons[name].current if name in comparisons else recorded.get(name))
        self._changes = {
            (change.evidence, change.key, change.field): change
            for comparison in comparisons.values()
            for change in comparison.changes
            if change.kind != "new"
        }

    def follow(self, claims: Iterable[tuple[int, Citing, str]]) -> list[CitedNumber]:
        """Takes each claim with its id and what it is about. The changes that claims rest on are marked as cited."""
        numbers = []
        for number, claim, about in claims:
            ids = evidence_cited(claim)
            if ids & {*self._comparisons, *self._unchecked}:
                cited = CitedNumber(
                    claim=number, text=claim.text, reference=claim.reference, about=about, status="same"
                )
                self._fill(cited, ids)
                numbers.append(cited)
        return numbers

    def _fill(self, cited: CitedNumber, ids: set[str]) -> None:
        cited.reason = next((self._unchecked[name] for name in sorted(ids) if name in self._unchecked), "")
        try:
            written = evaluate(cited.reference, self._written)
        except (Dangling, UnitError):
            if cited.reason or not all(self._has_same_text(name, cited.reference) for name in ids):
                cited.status, cited.reason = "unchecked", cited.reason or "It was read from text that has changed."
            return
        facts = written.fields
        cited.about = cited.about or describe(subject_of_fact(facts[0]), {})
        cited.unit = _unit(written, cited.text) if written.computed else facts[0].unit_name
        cited.was = _value(written)
        cited.reason = cited.reason or next(filter(None, map(self._why_withheld, facts)), "")
        if cited.reason:
            cited.status = "unchecked"
            return
        changes = [change for fact in facts if (change := self._changes.get((fact.evidence.id, fact.key, fact.name)))]
        for change in changes:
            change.cited = True
        try:
            then, now = (evaluate(cited.reference, fields) for fields in (self._then, self._now))
        except (Dangling, UnitError) as error:
            cited.status = "gone" if any(change.kind == "gone" for change in changes) else "unchecked"
            cited.reason = str(error)
            return
        self._compare(cited, written, then, now, changes)

    def _compare(
        self, cited: CitedNumber, written: Outcome, then: Outcome, now: Outcome, changes: list[Change]
    ) -> None:
        cited.was, cited.now = _value(then), _value(now)
        cited.sample = any(fact.evidence.result.source.sample for fact in now.fields)
        cited.doubt = next((fact.doubt for fact in now.fields if fact.doubt), "")
        first = written.fields[0]
        if not written.computed and (comparison := self._comparisons.get(first.evidence.id)):
            cited.split = comparison.divisors.get((first.key, first.name), 1)
            if later := _successor(first, comparison):
                cited.successor, cited.successor_when, cited.successor_doubt = later.number, when_of(later), later.doubt
                self.superseded[first.reference] = comparison.superseding(first, cited.was, later)
        if changes and not math.isclose(cited.was, cited.now, rel_tol=1e-9):
            cited.status = "restated" if any(change.kind == "restated" for change in changes) else "moved"
            cited.materiality = max(change.materiality for change in changes)
            cited.about = cited.about if written.computed else name_of(changes[0])
            cited.when_now = next((change.when_now for change in changes if change.when_now != change.when), "")

    def _why_withheld(self, fact: Fact) -> str:
        comparison = self._comparisons.get(fact.evidence.id)
        return comparison.withheld.get((fact.key, fact.name), "") if comparison else ""

    def _has_same_text(self, evidence_id: str, reference: str) -> bool:
        if (comparison := self._comparisons.get(evidence_id)) is None:
            return True
        if REFERENCE.fullmatch(reference) and reference.upper() != evidence_id:
            try:
                return self._written.find(reference).value == self._now.find(reference).value
            except Dangling:
                return False
        old, new = ({passage.text for passage in each.result.passages} for each in (comparison.old, comparison.current))
        return old <= new


def _value(outcome: Outcome) -> float:
    return outcome.value if outcome.computed else outcome.literal


def _unit(outcome: Outcome, text: str) -> str | None:
    if outcome.unit.name in ("percent", "bps"):
        return "fraction"
    return outcome.unit.name or ("fraction" if "%" in text else None)


def _successor(fact: Fact, comparison: Comparison) -> Fact | None:
    """Where a report cites the last row of a series, the same field of the row that is last now."""
    if not fact.end or fact.evidence.result.kind_of(fact.key) not in ("period", "date"):
        return None

    def last(evidence: Evidence) -> dict[str, object]:
        rows = (row for row in evidence.result.rows if not row.get("forecast"))
        return max(rows, key=lambda row: str(row.get("period_end") or row.get("key")), default={})

    row = last(comparison.current)
    if last(comparison.old).get("key") != fact.key or row.get("key") in comparison.old.rows_by_key:
        return None
    number = as_number(row.get(fact.name))
    return None if number is None else fact_of(comparison.current, fact.name, number, row)
