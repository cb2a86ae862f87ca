"""Fama and French's factors, in the shape that every provider of them gives."""

from __future__ import annotations

import csv
import re
from calendar import monthrange
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from agent.evidence.result import Result, Row, Source
from agent.market.errors import NotFound
from agent.market.prices import between
from sandbox.vocabulary.notes import Note

Model = Literal["capm", "ff3", "ff5", "ff5_momentum"]
Frequency = Literal["daily", "monthly"]

FACTORS_NAME = "Fama and French's factors"
FACTORS = ("market", "size", "value", "profitability", "investment", "momentum")
MODELS = {"capm": FACTORS[:1], "ff3": FACTORS[:3], "ff5": FACTORS[:5], "ff5_momentum": FACTORS}
MODEL_NAMES = {
    "capm": "the CAPM",
    "ff3": "Fama and French's three factors",
    "ff5": "Fama and French's five factors",
    "ff5_momentum": "Fama and French's five factors and momentum",
}
_FIELDS = dict(zip(("mkt-rf", "smb", "hml", "rmw", "cma", "mom", "rf"), (*FACTORS, "risk_free"), strict=True))
_MISSING = (Decimal("-99.99"), Decimal("-999"))


def read_factors(text: str) -> list[Row]:
    """The first table of a file, as fractions. A month is keyed by its last day. Yearly rows after it are not read."""
    fields: list[str | None] = []
    rows: list[Row] = []
    for cells in csv.reader(text.splitlines()):
        first, *rest = [cell.strip() for cell in cells] or [""]
        if fields and re.fullmatch(r"\d{6}|\d{8}", first):
            numbers = {field: Decimal(cell) for field, cell in zip(fields, rest, strict=False) if field and cell}
            known = {field: float(number / 100) for field, number in numbers.items() if number not in _MISSING}
            rows.append({"key": _day(first), **known})
        elif rows:
            break
        elif rest and rest[0].lower() in _FIELDS:
            fields = [_FIELDS.get(heading.lower()) for heading in rest]
    if not rows:
        raise ValueError("The file holds no factors.")
    return rows


def factors_result(
    held: list[Row],
    model: Model,
    frequency: Frequency,
    start: date | None,
    end: date | None,
    as_of: date | None,
    source: Source,
    notes: list[str],
) -> Result:
    fields = (*MODELS[model], "risk_free")
    known = between(held, None, as_of and _published_by(as_of))
    rows = [{"key": row["key"]} | {f: row.get(f) for f in fields} for row in between(known, start, end)]
    if not rows:
        span = f"They run from {known[0]['key']} to {known[-1]['key']}." if known else ""
        raise NotFound(f"There are no {frequency} factors for those dates. {span}".strip())
    if as_of:
        lag = "A month's factors are taken to be published by the end of the next month, and later ones are withheld."
        notes = [*notes, Note(f"{lag} The rest are as revised since.", "caveat")]
    source.as_of = rows[-1]["key"]
    return Result(
        title=f"{FACTORS_NAME}, {frequency}",
        values={"model": model, "frequency": frequency, "last_published": known[-1]["key"]},
        rows=rows,
        units=dict.fromkeys(fields, "fraction"),
        source=source,
        notes=notes,
    )


def _published_by(day: date) -> date:
    """The end of the month before last."""
    last_month = max(day, date(1900, 1, 1)).replace(day=1) - timedelta(1)
    return last_month.replace(day=1) - timedelta(1)


def _day(digits: str) -> str:
    year, month = int(digits[:4]), int(digits[4:6])
    return str(date(year, month, int(digits[6:] or monthrange(year, month)[1])))
