"""Numbers written with their citations, tables and figures placed by reference, and outside text kept as text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from agent.evidence.result import Evidence, Row
from sandbox.vocabulary import formatting
from sandbox.vocabulary.currencies import SIGN_CHARACTERS
from sandbox.vocabulary.periods import label_periods

AMOUNT = re.compile(
    rf"[{SIGN_CHARACTERS}] ?\d" r"|\d[.,]\d|\d ?(?:%|×|(?:x|[KMB]|bps?|percent|[a-z]+illion|[A-Z]{3}|shares)\b)|\d{5}"
)
MARKUP = re.compile(r"[\\`*_\[\]<>|~$!#&]")


@dataclass(frozen=True)
class Number:
    """A value with the expression that cites it. Arithmetic builds both at once, so they cannot disagree."""

    value: float
    expression: str
    unit: str | None = None

    def over(self, other: Number, unit: str = "fraction") -> Number:
        return Number(self.value / other.value, f"{self._term}/{other._term}", unit)

    def minus(self, other: Number) -> Number:
        return Number(self.value - other.value, f"{self._term}-{other._term}", self.unit)

    def averaged_with(self, other: Number) -> Number:
        return Number((self.value + other.value) / 2, f"({self._term}+{other._term})/2", self.unit)

    def growth_from(self, base: Number) -> Number:
        return Number(self.value / base.value - 1, f"{self._term}/{base._term}-1", "fraction")

    def yearly_growth_from(self, base: Number, years: float) -> Number:
        years = round(years, 6)
        expression = f"({self._term}/{base._term})^(1/{years:.10g})-1"
        return Number((self.value / base.value) ** (1 / years) - 1, expression, "fraction")

    @property
    def _term(self) -> str:
        bare = re.sub(r"\[[^]]*\]", "", self.expression)
        return f"({self.expression})" if re.search(r"[-+*/^]", bare) else self.expression

    def __str__(self) -> str:
        return self.written()

    def written(self, places: int | None = None) -> str:
        return self._cited(formatting.show(self.value, self.unit, places, in_words=True))

    @property
    def in_millions(self) -> str:
        return self._cited(formatting.in_millions(self.value, self.unit))

    @property
    def up_or_down(self) -> str:
        return f"{'down' if self.value < 0 else 'up'} {replace(self, value=abs(self.value))}"

    @property
    def as_given(self) -> str:
        return self._cited(formatting.as_given(self.value, self.unit))

    def _cited(self, text: str) -> str:
        return f"[{text}](ev:{self.expression})"


def cite(evidence: Evidence | None, field: str, row: Row | None = None) -> Number | None:
    """One of the values, or a field of a row. None where there is no such number."""
    if evidence is None:
        return None
    value = (evidence.result.values if row is None else row).get(field)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    place = "" if row is None else f"[{row['key']}]"
    return Number(value, f"{evidence.id}.{field}{place}", evidence.result.unit(field, row))


def sure(evidence: Evidence, field: str, row: Row | None = None) -> Number:
    """A number that the tool always gives."""
    number = cite(evidence, field, row)
    if number is None:
        raise KeyError(f"{evidence.tool} gave no {field}")
    return number


def assumed(value: float, unit: str) -> str:
    return Number(value, "assumed", unit).as_given


def facts(evidence: Evidence | None, **phrases: str) -> str:
    """The phrases whose numbers are known, each with its number in place of {}, as a list in words."""
    numbers = {field: cite(evidence, field) for field in phrases}
    return listed([phrases[field].format(number) for field, number in numbers.items() if number])


def table(caption: str, evidence: Evidence, fields: Sequence[str] = (), rows: Iterable[Row] = ()) -> str:
    """Fields that are empty in every row are left out."""
    chosen = list(rows)
    holders = chosen or evidence.result.rows or [evidence.result.values]
    filled = [field for field in fields if any(holder.get(field) is not None for holder in holders)]
    if fields and not filled:
        return ""
    parts = {"fields": ",".join(filled), "rows": ",".join(row["key"] for row in chosen)}
    query = "&".join(f"{name}={value}" for name, value in parts.items() if value)
    return f"![{caption}](table:{evidence.id}{'?' * bool(query)}{query})"


def figure(caption: str, evidence: Evidence | None, position: int = 1) -> str:
    if evidence is None or len(evidence.result.figures) < position:
        return ""
    return f"![{caption}](figure:{evidence.id}.{position})"


def plain(text: Any) -> str:
    """Outside text on one line, with nothing in it that Markdown would act on."""
    return MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))


def quoted(text: Any) -> str:
    """The user's or a tool's own words. As code, so that a number in them is not taken for the analyst's claim."""
    return f"`{' '.join(str(text).replace('`', chr(39)).split())[:600]}`"


def remark(text: Any) -> str:
    """A tool's note or error, as prose unless it holds an amount, which would read as an uncited claim."""
    text = label_periods(str(text))
    return quoted(text) if AMOUNT.search(text) else plain(text)


def day(iso: Any) -> str:
    try:
        when = date.fromisoformat(str(iso)[:10])
    except ValueError:
        return "an unknown date"
    return f"{when.day} {when:%B %Y}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def sentences(*parts: object) -> str:
    return " ".join(str(part) for part in parts if part)


def blocks(*parts: object) -> str:
    return "\n\n".join(str(part) for part in parts if part)
