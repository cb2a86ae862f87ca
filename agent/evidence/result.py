"""What a tool returns, and the record under which it is stored."""

from __future__ import annotations

import operator
import re
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Literal
from urllib.parse import quote as percent_encoded

from pydantic import BaseModel, Field

from sandbox.vocabulary.doubts import doubts_in, joined
from sandbox.vocabulary.notes import of_kind
from sandbox.vocabulary.periods import Period, is_dated
from sandbox.vocabulary.stored_notes import Noted

Row = dict[str, Any]
Trials = dict[str, float | None]  # The Sharpe ratio of each variant of a backtest, by its id.
KeyKind = Literal["period", "date", "symbol", "member", "period_and_member"]
_TICKER = re.compile(r"\^?[A-Z][A-Z0-9.=-]{0,11}|\d{3,6}\.[A-Z]{1,2}")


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


class Place(BaseModel):
    """Where a figure stands in an HTML document. Each count starts at 0 and follows the order of the markup.

    `table` counts every `<table>` of the document, `row` every `<tr>` in that table, and `cell` the `<td>` and `<th>`
    of that row. `element` is the id of its inline XBRL tag. A tagged figure in prose has only that. `file`
    names the attached file, where the document is one.

    A figure that was not read from the document's tables is searched for instead: one from company facts by its
    `concept`, dates and `value`, and one in a passage by its `digits` and the `quote` that they stand in. A `value`
    with no `concept` was worked out, and the place is that of the number that it starts from.
    """

    table: int | None = None
    row: int | None = None
    cell: int | None = None
    element: str | None = None
    file: str | None = None
    concept: str | None = None
    start: str | None = None
    end: str | None = None
    value: float | None = None
    digits: str | None = None
    quote: str | None = None

    @property
    def query(self) -> dict[str, str]:
        return {name: str(value) for name, value in vars(self).items() if value is not None}

    @property
    def is_of_an_input(self) -> bool:
        return self.value is not None and not self.concept

    def address_in(self, url: str | None) -> str | None:
        """The document's address, with the fragment that takes a browser to this place or near it."""
        if not url or "#" in url or self.is_of_an_input:
            return url
        if self.element:
            return f"{url}#{percent_encoded(self.element)}"
        is_prose = self.quote and "|" not in self.quote
        words = " ".join((self.quote or "").split()[:8]) if is_prose else self.digits
        return f"{url}#:~:text={percent_encoded(words, safe='').replace('-', '%2D')}" if words else url


class Origin(BaseModel):
    """The filing in which one figure was printed. With a `place`, `url` is the document that holds it."""

    concept: str | None = None
    form: str | None = None
    accession: str | None = None
    filed: str | None = None
    url: str | None = None
    note: str | None = None
    place: Place | None = None
    printed: str | None = None  # A table's cell in its printed digits, with the scale that the table gives: `$1,234M`.


class Scope(BaseModel):
    """What a column or a cell is, where its field's name and its row do not say."""

    entity: str | None = None
    measure: str | None = None  # A name in the vocabulary.
    label: str | None = None
    period: str | None = None  # A period's key.
    start: str | None = None
    end: str | None = None
    member: str | None = None
    column: str | None = None  # The heading over a printed cell, less its period.
    balance: bool | None = None  # Whether a printed cell may be an amount on its last day, and not one over the period.
    unit: str | None = None
    recalled: str | None = None  # For a number from an earlier report, the day on which it stood so.


_UNSAID = Scope()


class Passage(BaseModel):
    text: str
    title: str = ""
    origin: Origin | None = None
    tables: list[int] = []  # Those that its text holds, in order, as `Place` counts them.


class Artifact(BaseModel):
    """A figure or a file. Its bytes travel beside the result's JSON, never in it.

    An `interactive` figure also has a `chart`: the description that it was drawn from, as JSON.
    """

    name: str
    media_type: str
    caption: str = ""
    data: bytes = Field(default=b"", exclude=True, repr=False)
    interactive: bool = False
    chart: bytes = Field(default=b"", exclude=True, repr=False)


class Calculation(BaseModel):
    """How a computed result came about. `assumed` names the fields that were given, not computed.

    A backtest has the `trials` that it made, and the `earlier_trials` of its session, which a replay counts again.
    """

    method: str = ""
    code: str | None = None
    seed: int | None = None
    assumed: list[str] = []
    trials: Trials = Field(default={}, exclude_if=operator.not_)
    earlier_trials: Trials = Field(default={}, exclude_if=operator.not_)


class Result(Noted):
    """Money is in whole units, rates are fractions, and a missing value is None.

    A unit is a currency code (`USD`, `GBp`), `USD/share`, `fraction`, `multiple`, `shares`, `count`, `points`, `days`
    or `years`. Where rows differ in currency, `{currency}` in a unit stands for the row's `currency` field.

    `keyed_by` says what a row's `key` is. A member is any part or item, such as a segment or a printed line, and is
    named by the row's `member` or `label`. A period and a member are keyed as `FY2025:data_center`. A row may also
    state its `symbol`, `period`, `period_start` and `period_end`. `columns` is by field, and `cells`, like `origins`,
    by key and then field. A row, or the `values`, lists under `doubtful` the fields that failed a check.
    """

    title: str = ""
    values: dict[str, Any] = {}
    rows: list[Row] = []
    keyed_by: KeyKind | None = None
    units: dict[str, str] = {}
    columns: dict[str, Scope] = {}
    cells: dict[str, dict[str, Scope]] = {}
    source: Source
    origins: dict[str, dict[str, Origin]] = {}
    passages: list[Passage] = []
    output: str = ""
    figures: list[Artifact] = []
    files: list[Artifact] = []
    calculation: Calculation | None = None

    def kind_of(self, key: str) -> KeyKind | None:
        """What this row's key is. None for the empty key of the `values`."""
        return (self.keyed_by or _apparent_kind(key)) if key else None

    def scope(self, field: str, key: str) -> Scope:
        """What is declared of a cell, over what is declared of its column."""
        column, cell = self.columns.get(field, _UNSAID), self.cells.get(key, {}).get(field)
        return column.model_copy(update=cell.model_dump(exclude_none=True)) if cell else column

    def doubt(self, field: str, row: Row | None = None) -> str:
        """The check that a figure failed, if any. A calculation on suspect data is doubtful throughout."""
        own, key = doubts_in(row or self.values).get(field, ""), str(row.get("key", "")) if row else ""
        suspicions = of_kind(self.notes, "suspect") if self.calculation and not own else []
        return own or joined(note for note in suspicions if note.covers(field, key))

    @property
    def has_doubts(self) -> bool:
        return bool(of_kind(self.notes, "suspect")) or any(map(doubts_in, (self.values, *self.rows)))

    def public_json(self, indent: int | None = None) -> str:
        """As the command line, MCP and downloads give it."""
        return self.model_dump_json(indent=indent, exclude={"note_details"})

    def unit(self, field: str, row: Row | None = None) -> str | None:
        unit = self.scope(field, str(row.get("key")) if row else "").unit or self.units.get(field)
        if unit and "{currency}" in unit:
            currency = (self.values if row is None else row).get("currency")
            return unit.replace("{currency}", currency) if currency else None
        return unit


def _apparent_kind(key: str) -> KeyKind:
    """For rows that nobody declared: Python's, a user's file's, and those stored before results said."""
    if Period.parse(key):
        return "period"
    if Period.parse(key.partition(":")[0]):
        return "period_and_member"
    return "date" if is_dated(key) else "symbol" if _TICKER.fullmatch(key) else "member"


class Evidence(BaseModel):
    """A stored result. `inputs` are the ids of the evidence that it was computed from.

    `copy_of` is set on values copied from a share, where that tool and these arguments can compute them again.
    """

    id: str
    tool: str
    arguments: dict[str, Any]
    result: Result
    inputs: list[str] = []
    copy_of: str = ""

    @cached_property
    def rows_by_key(self) -> dict[str, Row]:
        return {str(row["key"]): row for row in self.result.rows if "key" in row}
