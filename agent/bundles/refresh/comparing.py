"""One piece of evidence, set against the same piece as it is now."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import Any

from agent.bundles.refresh.changes import Change, Kind, RowKind
from agent.bundles.refresh.share_basis import Basis, UnknownBasis
from agent.evidence.facts import Fact, fact_of
from agent.evidence.fields import as_number
from agent.evidence.result import Evidence, Row
from agent.tools.toolbox import all_tools
from sandbox.vocabulary.doubts import DOUBTFUL
from sandbox.vocabulary.notes import as_note
from sandbox.vocabulary.periods import ISO_DATE, Period

# Providers' prices have single precision, and are scaled again after each dividend.
TOLERANCE = 2e-6
LONGEST_TEXT = 60
Cell = tuple[str, str]  # A row's key, and a field.


class Comparison:
    """`changes` lead from `old` to `new`. `withheld` says why some of the old cells could not be compared.

    `rebased` is the old evidence on today's share basis, and `current` is what its citations stand for now.
    """

    AGED_OUT = "It is older than the rows that are now given."

    def __init__(self, old: Evidence, new: Evidence, basis: Basis, incomplete: bool = False) -> None:
        self.old, self.current, self.basis = old, new, basis
        self.changes: list[Change] = []
        self.withheld: dict[Cell, str] = {}
        self.divisors: dict[Cell, float] = {}
        self._is_data = old.result.calculation is None
        declared = all_tools().get(old.tool)
        self._is_indicator = old.tool == "draw_chart" or bool(declared and declared.category == "technicals")
        self._doubt_on_absence = _doubt_on_absence(old, new, incomplete)
        if self._is_another_filing():
            self.rebased = self.current = old
            self.changes.append(self._filing(new))
            return
        values = self._holder(old.result.values, new.result.values, None, None)
        rows = [self._row(row) for row in old.result.rows]
        for row in self._new_rows():
            self.changes += [self._change("new", name, None, value, None, row) for name, value in _fields(row)]
        result = old.result.model_copy(update={"values": values, "rows": rows})
        self.rebased = Evidence(id=old.id, tool=old.tool, arguments=old.arguments, result=result, inputs=old.inputs)

    def superseding(self, fact: Fact, was: float, later: Fact) -> Change:
        """A figure that still holds for its own period, beside the same figure for the latest one."""
        change = self._change("moved", fact.name, was, later.value, fact.row, later.row)
        return change.model_copy(update={"cited": True, "split": self.divisors.get((fact.key, fact.name), 1)})

    def _is_another_filing(self) -> bool:
        """Asking for the latest filing now gives a later one. What the earlier one printed stays as it was."""
        was, now = (each.result.values.get("accession") for each in (self.old, self.current))
        return bool(self._is_data and was and now and was != now)

    def _filing(self, new: Evidence) -> Change:
        values = new.result.values
        return Change(
            kind="new",
            evidence=new.id,
            key=values["accession"],
            field="form",
            now=str(values.get("form") or "Filing"),
            subject=str(values.get("symbol") or ""),
            label="Form",
            row="filing",
            when_now=str(values.get("filed") or ""),
        )

    def _row(self, row: Row) -> Row:
        if "key" not in row:
            return row
        key = str(row["key"])
        if (now := self.current.rows_by_key.get(key)) is not None:
            return self._holder(row, now, row, now)
        reason = self._doubt_on_absence or (self.AGED_OUT if self._has_aged_out(row) else "")
        for name, value in _fields(row):
            if reason:
                self.withheld[key, name] = reason
            else:
                self.changes.append(self._change("gone", name, value, None, row, None))
        return row

    def _has_aged_out(self, row: Row) -> bool:
        """Whether the row has left a window that moves with time, which is not the same as being withdrawn."""
        rows, moment = self.current.result.rows, _moment(row)
        if moment and (others := [each for each in map(_moment, rows) if each]):
            return (moment <= min(others) and "limit" in self.current.arguments) or moment < min(others)
        return len(rows) >= self.current.arguments.get("limit", math.inf) or "published" in row or "expiry" in row

    def _new_rows(self) -> list[Row]:
        """Rows from before the old ones only show because more were asked for."""
        earliest = min(filter(None, map(_moment, self.old.result.rows)), default="")
        widened = self.current.arguments.get("limit") != self.old.arguments.get("limit")
        known = self.old.rows_by_key
        added = (row for key, row in self.current.rows_by_key.items() if key not in known)
        return [
            row
            for row in added
            if not (moment := _moment(row)) or moment > earliest or (moment == earliest and not widened)
        ]

    def _holder(self, was: Row, now: Row, old_row: Row | None, new_row: Row | None, path: str = "") -> Row:
        """Compares the fields of a row or of the `values`, and returns the old ones on today's basis."""
        if was == now:
            return was
        rebased = dict(was)
        for name in dict.fromkeys([*was, *now]):
            before, after = _indexed(was.get(name)), _indexed(now.get(name))
            if name in ("key", DOUBTFUL) or before == after:
                continue
            if isinstance(before, dict):
                inner = self._holder(
                    before, after if isinstance(after, dict) else {}, old_row, new_row, f"{path}{name}."
                )
                rebased[name] = inner if isinstance(was[name], dict) else list(inner.values())
            elif name == "adj_close" and old_row and self._only_dividends_differ(was, now):
                rebased[name] = after
            else:
                rebased[name] = self._cell(path + name, was.get(name), now.get(name), old_row, new_row)
        return rebased

    def _only_dividends_differ(self, was: Row, now: Row) -> bool:
        """Each dividend lowers all earlier adjusted closes. A real correction shows in the close itself."""
        return self._is_data and "close" in was and None not in (was.get("adj_close"), now.get("adj_close"))

    def _cell(self, name: str, before: Any, after: Any, old_row: Row | None, new_row: Row | None) -> Any:
        cell = (str(old_row["key"]) if old_row else "", name)
        old, now = _number(before), _number(after)
        is_filed = self._is_data and self._row_kind(old_row) == "period"
        if old is None and now is None:
            if self._is_data and _is_wording(before) and _is_wording(after):
                self.changes.append(self._change("moved", name, before, after, old_row, new_row))
        elif old is None:
            self.changes.append(self._change("new", name, None, now, None, new_row).model_copy(update={"row": ""}))
        elif now is None and self._doubt_on_absence:
            self.withheld[cell] = self._doubt_on_absence
        elif now is None:
            self.changes.append(self._change("gone", name, old, None, old_row, new_row))
        else:
            fact = fact_of(self.old, name, old, old_row)
            try:
                divisor = self.basis.divisor(fact, now)
            except UnknownBasis as unknown:
                self.withheld[cell] = str(unknown)
                return before
            if divisor != 1:
                self.divisors[cell], old = divisor, old / divisor
            if self._is_same(fact, old, now, divisor):
                return after
            change = self._change("restated" if is_filed else "moved", name, old, now, old_row, new_row)
            if doubt := self._doubt_on_difference(change, is_filed):
                self.withheld[cell] = doubt
            else:
                self.changes.append(change.model_copy(update={"split": divisor}))
            return old
        return before

    def _is_same(self, fact: Fact, old: float, now: float, divisor: float) -> bool:
        # A forecast's balance check is zero but for floating point, which at its sizes reaches parts of a cent.
        if fact.unit.kind == "money" and fact.period and not fact.unit.per_share and abs(now - old) < 0.005:
            return True
        is_exact = self._is_data and fact.period is not None and divisor == 1
        tolerance = 1e-12 if is_exact else TOLERANCE if divisor == 1 else 1e-4
        if math.isclose(old, now, rel_tol=tolerance, abs_tol=1e-9 if divisor == 1 or fact.name != "volume" else 10):
            return True
        return self.basis.only_rounded(fact, old, now, str(self.current.result.values.get("share_basis_since") or ""))

    def _doubt_on_difference(self, change: Change, is_filed: bool) -> str:
        was, now = self.old.result.source.provider, self.current.result.source.provider
        if was != now and self._is_data and change.key:
            return f"It came from {was} and now comes from {now}, so a difference may be theirs."
        filed = [origin.filed for origin in (change.origin_was, change.origin_now) if origin and origin.filed]
        if is_filed and len(filed) == 2 and filed[1] < filed[0] and self._doubt_on_absence:
            return self._doubt_on_absence
        return ""

    def _title(self, symbol: str) -> str:
        title = self.old.result.title or self.old.tool
        return title if symbol in title else f"{symbol}, {title}"

    def _row_kind(self, row: Row | None) -> RowKind:
        if row is None:
            return ""
        if "form" in row and "filed" in row:
            return "filing"
        kind = self.old.result.kind_of(str(row["key"]))
        if kind in ("period", "period_and_member") and not row.get("forecast"):
            return "period"
        return "day" if kind == "date" else "item"

    def _change(self, kind: Kind, name: str, was: Any, now: Any, old_row: Row | None, new_row: Row | None) -> Change:
        before = None if was is None else fact_of(self.old, name, was, old_row)
        after = None if now is None else fact_of(self.current, name, now, new_row)
        fact = after or before
        assert fact is not None
        calculation, row_kind = fact.evidence.result.calculation, self._row_kind(fact.row)
        member = "" if row_kind == "filing" else fact.member
        symbol = fact.entity or str(self.old.arguments.get("symbol") or "")
        names_itself = (fact.measure or self._is_data) and not self._is_indicator and not (kind == "new" and row_kind)
        return Change(
            kind=kind,
            evidence=self.old.id,
            key=fact.key,
            field=name,
            was=was,
            now=now,
            unit=fact.unit_name,
            subject=symbol if symbol and (names_itself or row_kind in ("period", "filing")) else self._title(symbol),
            indicator=self._is_indicator,
            label=f"{member}: {fact.label}" if member else fact.label,
            row=row_kind,
            when=when_of(before) if before else "",
            when_now=str(new_row["filed"]) if new_row and row_kind == "filing" else when_of(after) if after else "",
            assumed=bool(calculation and {name, f"{name}.{fact.key}"} & set(calculation.assumed)),
            doubt=fact.doubt,
            origin_was=before.origin if before else None,
            origin_now=after.origin if after else None,
        )


def when_of(fact: Fact) -> str:
    return fact.period.label if fact.period else str(fact.end or "")


def _doubt_on_absence(old: Evidence, new: Evidence, incomplete: bool) -> str:
    """Why a missing figure may only have failed to arrive."""
    was, now = old.result.source.provider, new.result.source.provider
    if was != now:
        return f"It came from {was}, and {now} answered this time."
    if incomplete:
        return "Some of the data for it could not be fetched."
    added = [as_note(note) for note in new.result.notes if note not in old.result.notes]
    said = (note for note in added if note.kind in ("stale", "capped") or (note.kind != "advice" and note.is_general))
    note = None if old.result.calculation else next(said, None)
    return f"The answer may be incomplete. {note}" if note else ""


def _moment(row: Row) -> str:
    """Something by which the rows of one result sort in time, or nothing where they have no time."""
    key = str(row.get("key", ""))
    if period := Period.parse(key.partition(":")[0]):
        return f"{period.quarters_elapsed:06}"
    days = (key, *(row.get(name) for name in ("filed", "published", "date", "period_end")))
    return next((day for day in days if isinstance(day, str) and ISO_DATE.match(day[:10])), "")


def _fields(row: Row) -> Iterator[tuple[str, float | str]]:
    for name, value in row.items():
        if name != "key" and (shown := value if isinstance(value, str) else _number(value)) is not None:
            yield name, shown


def _number(value: Any) -> float | None:
    return None if isinstance(value, str) else as_number(value)


def _indexed(value: Any) -> Any:
    return {str(index): item for index, item in enumerate(value)} if isinstance(value, list) else value


def _is_wording(value: Any) -> bool:
    """A short text such as a rating or a name. Dates, periods and addresses change with every fetch."""
    is_text = isinstance(value, str) and 0 < len(value) <= LONGEST_TEXT
    return is_text and not re.search(r"\d{4}-\d\d|^https?:", value) and not Period.parse(value)
