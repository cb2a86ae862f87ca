"""What a comparison of multiples finds."""

from __future__ import annotations

from dataclasses import dataclass, field

from agent.evidence.result import Row
from sandbox.vocabulary.multiples import (
    Multiple,
)
from sandbox.vocabulary.notes import Note


@dataclass
class PeerMultiples:
    """`rows` are by symbol, and the first is the company to be valued. `multiples` are those that any of them has."""

    rows: dict[str, Row]
    day: str | None = None
    year: int | None = None
    multiples: list[Multiple] = field(default_factory=list)
    values: Row = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    source_notes: dict[str, list[Note]] = field(default_factory=dict)
