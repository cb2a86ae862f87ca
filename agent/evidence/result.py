"""What a tool returns, and the record under which it is stored."""

from __future__ import annotations

from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from pydantic import BaseModel, Field

Row = dict[str, Any]


class ToolError(Exception):
    """A failure whose message is written for the user and the model: the cause, and a way forward."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Source(BaseModel):
    provider: str
    url: str | None = None
    as_of: str | None = None
    retrieved_at: str = Field(default_factory=now)
    sample: bool = False
    stale: bool = False


class Origin(BaseModel):
    """The filing in which one figure was printed."""

    concept: str | None = None
    form: str | None = None
    accession: str | None = None
    filed: str | None = None
    url: str | None = None
    note: str | None = None


class Passage(BaseModel):
    text: str
    title: str = ""
    origin: Origin | None = None


class Artifact(BaseModel):
    """A figure or a file. Its bytes travel beside the result's JSON, never in it."""

    name: str
    media_type: str
    caption: str = ""
    data: bytes = Field(default=b"", exclude=True, repr=False)


class Calculation(BaseModel):
    """How a computed result came about. `assumed` names the fields that were given, not computed."""

    method: str = ""
    code: str | None = None
    seed: int | None = None
    assumed: list[str] = []


class Result(BaseModel):
    """Money is in whole units, rates are fractions, and a missing value is None.

    A unit is a currency code (`USD`, `GBp`), `USD/share`, `fraction`, `multiple`, `shares`, `count`, `points`, `days`
    or `years`. Where rows differ in currency, `{currency}` in a unit stands for the row's `currency` field.
    """

    title: str = ""
    values: dict[str, Any] = {}
    rows: list[Row] = []
    units: dict[str, str] = {}
    source: Source
    notes: list[str] = []
    origins: dict[str, dict[str, Origin]] = {}
    passages: list[Passage] = []
    output: str = ""
    figures: list[Artifact] = []
    files: list[Artifact] = []
    calculation: Calculation | None = None

    def unit(self, field: str, row: Row | None = None) -> str | None:
        unit = self.units.get(field)
        if unit and "{currency}" in unit:
            currency = (self.values if row is None else row).get("currency")
            return unit.replace("{currency}", currency) if currency else None
        return unit


class Evidence(BaseModel):
    """A stored result. `inputs` are the ids of the evidence that it was computed from."""

    id: str
    tool: str
    arguments: dict[str, Any]
    result: Result
    inputs: list[str] = []

    @cached_property
    def rows_by_key(self) -> dict[str, Row]:
        return {str(row["key"]): row for row in self.result.rows if "key" in row}
