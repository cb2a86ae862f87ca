"""Finding the one stored value that a reference such as `E3.revenue[FY2025]` names."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote

from agent.evidence.facts import Fact, fact_of
from agent.evidence.result import Evidence, Row
from sandbox.vocabulary.periods import period_label
from sandbox.vocabulary.units import unit_of

Lookup = Callable[[str], Evidence | None]

REFERENCE = re.compile(r"\b([Ee]\d{1,9})((?:\.\w+|\[[^\[\]]+\])*+)")
_STEP = re.compile(r"\.(\w+)|\[([^\[\]]+)\]")
_NUMERIC_TEXT = re.compile(r"-?(?:0|[1-9]\d{0,20})(?:\.\d+)?")
MAX_INPUT_ROWS = 100_000
_ROWS_ALWAYS_KEPT = 250
_MISSING = object()


class Dangling(LookupError):
    """A reference that leads nowhere. The message says where it stopped."""


class Fields:
    """The evidence as one reading sees it: each piece is fetched once, and each fact found once.

    A portfolio's results can rest on millions of rows that no number cites. Past `MAX_INPUT_ROWS` of those, only the
    first rows of a long input are kept, and its id is in `abridged` until something asks for it by name.
    """

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._evidence: dict[str, Evidence | None] = {}
        self._found: dict[str, Fact] = {}
        self._currencies: dict[str, set[str]] = {}
        self._assumed: dict[str, set[str]] = {}
        self._input_rows = 0
        self.used: dict[str, Evidence] = {}
        self.abridged: set[str] = set()

    def evidence(self, evidence_id: str) -> Evidence:
        evidence_id = evidence_id.upper()
        if evidence_id not in self._evidence or evidence_id in self.abridged:
            self.abridged.discard(evidence_id)
            self._evidence[evidence_id] = self._lookup(evidence_id)
        if (evidence := self._evidence[evidence_id]) is None:
            raise Dangling(f"There is no evidence {evidence_id}.")
        self.used[evidence_id] = evidence
        return evidence

    def lineage(self, *evidence_ids: str) -> list[Evidence]:
        """These pieces and all that they were computed from, in the order of their ids."""
        seen: dict[str, Evidence | None] = {}
        waiting = list(evidence_ids)
        while waiting:
            if (evidence_id := waiting.pop()) not in seen:
                try:
                    evidence = seen[evidence_id] = self._input(evidence_id)
                    waiting += evidence.inputs
                except Dangling:
                    seen[evidence_id] = None
        return sorted(filter(None, seen.values()), key=lambda evidence: (len(evidence.id), evidence.id))

    def _input(self, evidence_id: str) -> Evidence:
        if known := self.used.get(evidence_id.upper()):
            return known
        evidence = self.evidence(evidence_id)
        rows = evidence.result.rows
        self._input_rows += len(rows)
        if self._input_rows > MAX_INPUT_ROWS and len(rows) > _ROWS_ALWAYS_KEPT:
            result = evidence.result.model_copy(update={"rows": rows[:_ROWS_ALWAYS_KEPT]})
            evidence = Evidence(**evidence.model_dump(exclude={"result"}), result=result)
            self._evidence[evidence.id] = self.used[evidence.id] = evidence
            self.abridged.add(evidence.id)
        return evidence

    def currencies(self, evidence: Evidence) -> set[str]:
        """The currencies of the data behind a result, which are all that an amount with no unit can be in."""
        if evidence.id not in self._currencies:
            results = [source.result for source in self.lineage(evidence.id)]
            names = {name for result in results for name in result.units.values()}
            names |= {str(row.get("currency")) for result in results for row in (result.values, *result.rows[:100])}
            self._currencies[evidence.id] = {unit.currency for unit in map(unit_of, names) if unit.currency}
        return self._currencies[evidence.id]

    def find(self, reference: str) -> Fact:
        if reference not in self._found:
            self._found[reference] = self._find(reference)
        return self._found[reference]

    def _find(self, reference: str) -> Fact:
        evidence_id, path = REFERENCE.fullmatch(reference).groups()  # type: ignore[union-attr]
        evidence = self.evidence(evidence_id)
        steps = [name or key.strip("'\" ") for name, key in _STEP.findall(path)]
        if not steps:
            raise Dangling(f"The citation names no field of {evidence.id}.")
        if len(steps) == 2:
            for name, key in (steps, steps[::-1]):
                row = _pick(evidence.rows_by_key, key)
                if row is not _MISSING and name in row:
                    return self.fact(evidence, name, row[name], row)
        value = _walk(evidence.result.values, steps)
        if value is _MISSING and (flattened := "_".join(steps).lower()) in evidence.result.values:
            value, steps = evidence.result.values[flattened], [flattened]
        if value is not _MISSING:
            return self.fact(evidence, ".".join(steps), value)
        rows = evidence.result.rows
        if len(rows) == len(steps) == 1 and steps[0] in rows[0]:
            return self.fact(evidence, steps[0], rows[0][steps[0]], rows[0])
        if rows and steps[0] in rows[0]:
            wanted = (
                f"has no row {period_label(steps[1])}"
                if len(steps) > 1
                else "has many rows, and the citation names none"
            )
            raise Dangling(f"{evidence.id} {wanted}.")
        raise Dangling(f"{evidence.id} has no field {'.'.join(map(period_label, steps))}.")

    def fact(self, evidence: Evidence, name: str, value: Any, row: Row | None = None) -> Fact:
        key = str(row.get("key", "")) if row else ""
        number = as_number(value)
        if number is None and not isinstance(value, str):
            raise Dangling(f"{evidence.id} holds no number for {name}{f' in {period_label(key)}' if key else ''}.")
        assumed = self._is_assumed(evidence, name, key, value)
        return fact_of(evidence, name, value if number is None else number, row, assumed)

    def _is_assumed(self, evidence: Evidence, name: str, key: str, value: Any) -> bool:
        calculation = evidence.result.calculation
        if calculation is None:
            return False
        if evidence.id not in self._assumed:
            self._assumed[evidence.id] = set(calculation.assumed)
        assumed, steps = self._assumed[evidence.id], name.split(".")
        if f"{name}.{key}" in assumed or any(".".join(steps[:n]) in assumed for n in range(1, len(steps) + 1)):
            return True
        if calculation.code is None:
            return False
        counted_back = ".-" in name and any(other.startswith(f"{steps[0]}.") for other in assumed)
        return counted_back or isinstance(value, str) or self._passes_on_an_assumption(evidence, value)

    def _passes_on_an_assumption(self, evidence: Evidence, number: float) -> bool:
        """Reading an earlier assumption back in Python does not make it a finding."""
        return any(
            _walk(earlier.result.values, name.split(".")) == number
            for earlier in self.lineage(*evidence.inputs)
            if earlier.result.calculation
            for name in earlier.result.calculation.assumed
        )


def as_number(value: Any) -> float | None:
    if isinstance(value, str):
        return float(value) if _NUMERIC_TEXT.fullmatch(value) else None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if abs(value) < 1e300 and math.isfinite(value) else None


def _pick(items: Mapping[str, Any], key: str) -> Any:
    if key in items:
        return items[key]
    wanted = unquote(key).casefold()
    matches = [value for name, value in items.items() if name.casefold() == wanted]
    return matches[0] if len(matches) == 1 else _MISSING


def _walk(value: Any, steps: list[str]) -> Any:
    if not steps:
        return value
    if isinstance(value, list) and re.fullmatch(r"-?\d{1,9}", steps[0]) and -len(value) <= int(steps[0]) < len(value):
        return _walk(value[int(steps[0])], steps[1:])
    if isinstance(value, list):
        value = {str(item["key"]): item for item in value if isinstance(item, dict) and "key" in item}
    if isinstance(value, dict):
        for taken in range(1, min(len(steps), 8) + 1):
            if (name := ".".join(steps[:taken])) in value:
                return _walk(value[name], steps[taken:])
    return _MISSING
