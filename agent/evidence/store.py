"""Where evidence is kept: the interface, and a store that lives as long as one command."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable
from typing import Protocol

from agent.evidence.result import Calculation, Evidence


class EvidenceStore(Protocol):
    def reserve(self) -> str:
        """The next unused id. Ids are taken when a tool is requested, so a failed tool leaves a gap."""

    def put(self, evidence: Evidence) -> None: ...

    def get(self, evidence_id: str) -> Evidence | None:
        """The evidence, whole, with the bytes of its figures and files."""

    def calculations(self, *tools: str) -> list[Calculation]:
        """How each result of these tools so far came about, oldest first."""


class MemoryStore:
    def __init__(self) -> None:
        self.items: dict[str, Evidence] = {}
        self._numbers = itertools.count(1)

    def reserve(self) -> str:
        while (evidence_id := f"E{next(self._numbers)}") in self.items:
            pass
        return evidence_id

    def put(self, evidence: Evidence) -> None:
        self.items[evidence.id] = evidence

    def get(self, evidence_id: str) -> Evidence | None:
        return self.items.get(evidence_id)

    def calculations(self, *tools: str) -> list[Calculation]:
        return calculations_in(list(self.items.values()), tools)


def calculations_in(evidence: Iterable[Evidence], tools: Collection[str]) -> list[Calculation]:
    return [each.result.calculation for each in evidence if each.tool in tools and each.result.calculation]
