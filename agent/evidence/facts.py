"""What a stored value is: whose it is, of what, for when, in which unit and from where."""

from __future__ import annotations

import re
from datetime import date
from typing import Any, NamedTuple

from agent.evidence.result import Evidence, KeyKind, Origin, Place, Result, Row
from reports.document import CitedValue
from sandbox.vocabulary.formatting import exact
from sandbox.vocabulary.formulas import groups_behind
from sandbox.vocabulary.measures import MEASURES, STATEMENTS, Measure, label
from sandbox.vocabulary.periods import Period, period_label
from sandbox.vocabulary.providers import MEMORY
from sandbox.vocabulary.units import Unit, exchange_unit, unit_of

_STATISTIC = re.compile(r"(?P<before>median)_(?P<of_all>.+)|(?P<of_one>.+)_(?P<after>growth|cagr_\d+y)")
_NO_ORIGIN = Origin()


class Fact(NamedTuple):
    """One citable value. What is not known of it is None, or empty."""

    evidence: Evidence
    name: str  # Its field.
    key: str  # Its row's key, or empty for one of the `values`.
    row: Row | None
    value: float | str
    assumed: bool  # Given to a calculation, not found by it.

    entity: str  # The symbol of the company or the asset.
    measure: Measure | None
    statistic: str  # What it is of that measure, if not its level: `growth`, `cagr_3y` or `median`.
    label: str
    period: Period | None
    start: date | None
    end: date | None  # The period's last day, or the day of a price.
    member: str  # The segment, region or printed line that it is for, where it is not the whole.
    unit: Unit
    unit_name: str | None
    origin: Origin | None
    doubt: str = ""  # The check that it failed, or that a figure behind it did.

    @property
    def number(self) -> float | None:
        return None if isinstance(self.value, str) else self.value

    @property
    def is_printed(self) -> bool:
        """Whether it is a cell of a printed table, whose field names a column and not what is measured."""
        return bool(self.origin and self.origin.printed)

    @property
    def subject(self) -> str:
        """What is measured, the same in every period."""
        return self.label if self.is_printed else self.name

    @property
    def when(self) -> str:
        """The key of its fiscal period, or its place in a series by date."""
        if self.period:
            return self.period.key
        return self.key if self.evidence.result.kind_of(self.key) in ("date", "period") else ""

    @property
    def recalled(self) -> str:
        """The day of the earlier report that it is from, if it is from one."""
        result = self.evidence.result
        if result.source.provider != MEMORY:
            return ""
        return result.scope(self.name, self.key).recalled or result.source.as_of or ""

    @property
    def reference(self) -> str:
        return f"{self.evidence.id}.{self.name}" + (f"[{self.key}]" if self.key else "")

    @property
    def place(self) -> Place | None:
        if not self.origin or self.origin.place or not self.origin.concept:
            return self.origin.place if self.origin else None
        # A member's figure has the same concept as the company's whole.
        if self.member:
            return None
        start, end = (day and day.isoformat() for day in (self.start, self.end))
        return Place(concept=self.origin.concept.rpartition(":")[2], start=start, end=end, value=self.number)

    @property
    def cited(self) -> CitedValue:
        """As a report keeps it."""
        origin, place = self.origin or _NO_ORIGIN, self.place
        key_is_opaque = self.is_printed or bool(self.member and self.period and ":" in self.key)
        return CitedValue(
            evidence_id=self.evidence.id,
            field=self.name,
            period=(self.period.label if self.period else str(self.end or ""))
            if key_is_opaque
            else period_label(self.key),
            key=self.key if key_is_opaque else "",
            value=self.value[:300] if isinstance(self.value, str) else self.value,
            unit=self.unit_name,
            label=f"{self.member}: {self.label}" if key_is_opaque and not self.is_printed else self.label,
            exact=self.value[:300] if isinstance(self.value, str) else exact(self.value, self.unit_name),
            assumed=self.assumed,
            doubt=self.doubt,
            recalled=self.recalled,
            form=origin.form,
            filed=origin.filed,
            url=place.address_in(origin.url) if place else origin.url,
            place=place and place.query,
            note=" ".join(filter(None, [origin.concept and f"XBRL: {origin.concept}.", origin.note])) or None,
        )


class _Implied(NamedTuple):
    """What a row, or the `values`, says of all its fields."""

    entity: str | None
    period: str | None
    start: str | None
    end: str | None
    member: str | None = None


def fact_of(evidence: Evidence, name: str, value: float | str, row: Row | None = None, assumed: bool = False) -> Fact:
    """What the result says of this cell overrides what it says of the column, and that what the row implies."""
    result, key = evidence.result, str(row.get("key", "")) if row else ""
    declared, kind = result.scope(name, key), result.kind_of(key)
    measure, statistic = _measure(declared.measure or name)
    implied = _of_row(result, row, kind) if row else _of_values(result)
    period = Period.parse(declared.period or implied.period or "")
    start, end = (declared.start, declared.end) if declared.period or declared.end else (implied.start, implied.end)
    if not declared.period and kind in (None, "symbol"):
        period, end = _beside_other_times(measure, period, end, row or result.values)
    unit_name = result.unit(name, row) or result.unit(name.partition(".")[0], row)
    origins = result.origins.get(key) or result.origins.get(implied.period or "", {})
    return Fact(
        evidence=evidence,
        name=name,
        key=key,
        row=row,
        value=value,
        assumed=assumed,
        entity=declared.entity or implied.entity or "",
        measure=measure,
        statistic=statistic,
        label=declared.label or label(name),
        period=None if declared.end and not declared.period else period,
        start=_day(start),
        end=_day(end),
        member=declared.member or implied.member or "",
        unit=_unit(result, name, unit_name),
        unit_name=unit_name,
        origin=origins.get(name),
        doubt=result.doubt(name, row),
    )


def _measure(field: str) -> tuple[Measure | None, str]:
    if field in MEASURES or not (match := _STATISTIC.fullmatch(field)):
        return MEASURES.get(field), ""
    measure, inner = _measure(match["of_all"] or match["of_one"])
    return measure, f"{match['before'] or match['after']} {inner}".strip() if measure else ""


def _of_row(result: Result, row: Row, kind: KeyKind | None) -> _Implied:
    key = str(row.get("key", ""))
    period, _, member = key.partition(":") if kind == "period_and_member" else (key, "", key)
    has_member = kind in ("member", "period_and_member")
    return _Implied(
        entity=key if kind == "symbol" else _text(row, "symbol") or _text(result.values, "symbol"),
        period=period if kind in ("period", "period_and_member") else _text(row, "period"),
        start=_text(row, "period_start"),
        end=key if kind == "date" else _text(row, "period_end"),
        member=_text(row, "member", "label") or member if has_member else None,
    )


def _of_values(result: Result) -> _Implied:
    values = result.values
    is_quote = "price" in values and not result.calculation
    return _Implied(
        entity=_text(values, "symbol"),
        period=_text(values, "period"),
        start=_text(values, "period_start", "start"),
        end=_text(values, "period_end", "end") or (result.source.as_of if is_quote else None),
    )


def _beside_other_times(
    measure: Measure | None, period: Period | None, end: str | None, holder: Row
) -> tuple[Period | None, str | None]:
    """Key metrics set a period's flows beside its closing balances and a later price."""
    if period is None:
        return None, end
    if measure is None:
        return None, None
    groups = groups_behind(measure.name)
    if not groups.issubset(STATEMENTS):
        return None, _text(holder, "price_date")
    return period.closing if groups == {"balance_sheet"} else period, end


def _unit(result: Result, name: str, unit_name: str | None) -> Unit:
    if name == "rate" and (base := _text(result.values, "base")) and unit_name == result.values.get("quote"):
        return exchange_unit(base, str(unit_name))
    return unit_of(unit_name, name)


def _text(holder: dict[str, Any], *names: str) -> str | None:
    for name in names:
        if isinstance(text := holder.get(name), str):
            return text
    return None


def _day(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text[:10]) if text else None
    except ValueError:
        return None
