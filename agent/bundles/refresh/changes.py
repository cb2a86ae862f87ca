"""What a refresh finds. This is also its stored format, and what `vquant refresh --json` prints."""

from __future__ import annotations

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from agent.evidence.result import Origin, now

Kind = Literal["new", "moved", "restated", "gone"]
# What a row stands for: a fiscal period, a filing, one day of a series, or any other item of a list.
RowKind = Literal["period", "filing", "day", "item", ""]

# A rate near zero can double and mean nothing, so its change is measured against at least this.
SMALL_RATE = 0.05


def _size(was: float | str | None, now: float | str | None, unit: str | None) -> float:
    """From 0 to 2. A changed text or a lost figure counts as a move of a tenth."""
    if not isinstance(was, float) or not isinstance(now, float):
        return 0.1
    return abs(now - was) / max(abs(was), abs(now), SMALL_RATE if unit == "fraction" else 1e-12)


class Change(BaseModel):
    """One stored value that differs. `key` is its row's, and is empty for one of a result's `values`.

    After a split, `was` is on today's share basis, and `split` is the number that it was divided by. `when` and
    `when_now` differ where the value is a latest figure, and so is now for a later period.
    """

    kind: Kind
    evidence: str
    key: str
    field: str
    was: float | str | None = None
    now: float | str | None = None
    unit: str | None = None
    subject: str = ""
    label: str = ""
    row: RowKind = ""
    when: str = ""
    when_now: str = ""
    split: float = 1
    cited: bool = False
    assumed: bool = False
    indicator: bool = False  # Of a chart or a technical indicator, which swings widely as a matter of course.
    doubt: str = ""
    origin_was: Origin | None = None
    origin_now: Origin | None = None

    @property
    def materiality(self) -> float:
        """A new period or filing counts 1, as does a cited number that moved by a tenth."""
        if self.kind == "new":
            return {"period": 1, "filing": 0.9, "day": 0.001}.get(self.row, 0.01)
        size = _size(self.was, self.now, self.unit) * (0.1 if self.indicator else 1)
        return size * (10 if self.cited else 0.4) * (5 if self.kind == "restated" else 1)


class CitedNumber(BaseModel):
    """One claim of the report, then and now. `was` and `now` are on the same share basis, in `unit`.

    `unchecked` means that nothing is known of it now, for the `reason` given. A number that is still right for its own
    period may have a `successor`: the same figure for the latest period, `successor_when`.
    """

    claim: int
    text: str
    reference: str
    about: str = ""
    status: Literal["same", "moved", "restated", "gone", "unchecked"]
    was: float | None = None
    now: float | None = None
    unit: str | None = None
    when_now: str = ""
    split: float = 1
    sample: bool = False
    doubt: str = ""
    reason: str = ""
    materiality: float = 0  # That of the most material change behind it.
    successor: float | None = None
    successor_when: str = ""
    successor_doubt: str = ""


class Unchecked(BaseModel):
    """Evidence that could not be compared. It gives no changes."""

    evidence: str
    title: str
    reason: str


class Refresh(BaseModel):
    """`changes` are most material first. They lead from the day `since` to the day `as_of`."""

    version: Literal[1] = 1
    since: date
    as_of: date
    pinned: bool = False  # Whether `as_of` was chosen, and is not simply the day of the refresh.
    checked_at: str = Field(default_factory=now)
    changes: list[Change] = []
    cited: list[CitedNumber] = []
    superseded: list[Change] = []  # Each cited number that has a successor, set against it.
    unchecked: list[Unchecked] = []
    notices: list[str] = []
    sample: bool = False
    compared: int = 0  # How many pieces of evidence were compared.
