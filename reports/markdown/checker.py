"""What the reader asks of whoever holds the evidence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from reports.blocks import Spans
from reports.document import Claim, Figure


class Citation(NamedTuple):
    start: int
    end: int
    reference: str


class Mark(NamedTuple):
    start: int
    end: int
    claim: Claim


class Cell(NamedTuple):
    """Where a table cell stands. `lead_in` is the paragraph or heading above its table, `previous` the cell before."""

    column: str
    row: str
    corner: str
    lead_in: str
    previous: str = ""


class Block(NamedTuple):
    """The plain text of one paragraph, heading, list item or cell."""

    text: str
    citations: list[Citation]
    cell: Cell | None = None


@dataclass
class Table:
    caption: str
    header: list[str]
    rows: Sequence[Sequence[str | Claim | Spans]]
    numeric: list[bool]
    note: str = ""


class Checker(Protocol):
    def check(self, block: Block) -> list[Mark]:
        """The claims in a block, in order and not overlapping. The reader numbers them."""

    def write(self, reference: str, before: str, after: str, cell: Cell | None) -> str | Claim:
        """The number for a citation with no text, to suit its words, or else a claim that says why there is none."""

    def place(self, target: str, caption: str) -> Table | Figure | None:
        """What `table:…` or `figure:…` stands for."""
