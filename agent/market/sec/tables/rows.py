"""Printed tables as a result's rows: each cell with its value, what it is, and its place in the document."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from agent.evidence.printed_tables import columns_of
from agent.evidence.result import Origin, Result, Row, Scope
from agent.market.sec.tables.dates import Calendar, When, only_a_time
from agent.market.sec.tables.naming import Column, name_columns, name_lines, slot_of
from agent.market.sec.tables.reading import PrintedCell, PrintedLine, PrintedTable
from sandbox.vocabulary.currencies import currency_sign
from sandbox.vocabulary.formatting import signed
from sandbox.vocabulary.measures import MEASURES
from sandbox.vocabulary.notes import Note

MOST_CELLS = 20_000
MOST_PARTS = 30
DOUBTS = {
    "scale": "The document does not make plain the scale of some figures, so they have no value here",
    "column": "Some figures stand between two headings. Their column cannot be told, so they have no value here",
}
_SUFFIXES = {-4: " bps", -2: "%", 0: "", 3: "K", 6: "M", 9: "B", 12: "T"}
_UNIT_SUFFIXES = {"multiple": "x", "years": " years", "days": " days"}


class Found(NamedTuple):
    """A table, with the document that prints it."""

    table: PrintedTable
    origin: Origin
    calendar: Calendar


def add_tables(result: Result, tables: Iterable[Found], *, numbered: bool) -> None:
    """With `numbered`, rows of several tables stand together, and a key begins with its table: `t2:net_sales`."""
    cells, unscaled = 0, []
    for ordinal, found in enumerate(tables, 1):
        columns = name_columns(found.table, found.calendar)
        cells += len(found.table.lines) * len(columns) // len({slot[0] for slot in columns})
        if cells > MOST_CELLS:
            result.notes.append(Note(f"Tables past {MOST_CELLS:,} cells are given as text only. Ask for less at once."))
            break
        fields: dict[int, list[str]] = defaultdict(list)
        for slot, column in columns.items():
            fields[slot[0]].append(column.field)
            result.columns.setdefault(column.field, Scope(label=column.heading or "Value"))
        worded = set(columns) - {
            slot_of(line, c) for line in found.table.lines for c in line.cells if c.number is not None
        }
        parts = _parts_of_other_lines(found.table.lines)
        for key, line in zip(name_lines(found.table, found.calendar), found.table.lines, strict=True):
            row: Row = {"key": f"t{ordinal}:{key}", "table": ordinal} if numbered else {"key": key}
            row |= {"label": line.label, "under": " › ".join(line.sections) or None}
            row |= {"parent": line.parent} if id(line) in parts else {}
            units = {cell.unit for cell in line.cells if cell.number is not None}
            row |= {"unit": units.pop() if len(units) == 1 else None} | dict.fromkeys(fields[line.part])
            for cell in line.cells:
                column = columns[slot_of(line, cell)]
                if slot_of(line, cell) in worded:
                    row[column.field] = cell.text
                _add_cell(result, row, line, cell, column, found)
            result.rows.append(row)
            unscaled += [row["key"]] * found.table.taken_as_printed
    if unscaled:
        which = "Some tables state" if numbered else "The table states"
        result.notes.append(Note(f"{which} no scale, so amounts there are taken as printed.", "caveat", rows=unscaled))
    if result.rows and cells:
        result.keyed_by = "member"
        _add_units_and_doubts(result)


def _parts_of_other_lines(lines: list[PrintedLine]) -> set[int]:
    """The ids of indented lines that add up to the line above them. An indent alone may only mark a total."""
    parts: set[int] = set()
    for index, line in enumerate(lines):
        below = lines[index + 1 : index + 1 + MOST_PARTS]
        details = list(takewhile(lambda other: line.label and other.parent == line.label, below))  # noqa: B023
        whole, *shares = (float(each.cells[0].number or 0) for each in (line, *details))
        if len(shares) > 1 and whole and abs(whole - sum(shares)) <= abs(whole) / 1000:
            parts.update(map(id, details))
    return parts


def _add_cell(result: Result, row: Row, line: PrintedLine, cell: PrintedCell, column: Column, found: Found) -> None:
    origins = result.origins.setdefault(row["key"], {})
    # Two cells of a row in one column mean that the columns were not understood.
    doubt = "column" if cell.headings is None or column.field in origins else "scale" if cell.power is None else None
    printed = cell.text if cell.number is None or doubt else _with_scale(cell)
    place = cell.place.model_copy(update=found.origin.place.model_dump(exclude_none=True) if found.origin.place else {})
    origins[column.field] = found.origin.model_copy(
        update={"place": place, "concept": cell.concept, "printed": printed}
    )
    if cell.number is None:
        return
    row[column.field] = None if doubt else cell.value
    if doubt:
        row.setdefault("doubtful", {})[column.field] = doubt
    start, end = cell.tagged or (None, cell.when.end and cell.when.end.isoformat())
    when = When.between(*cell.tagged) if cell.tagged else cell.when
    period = found.calendar.period(when)
    member = " › ".join(filter(None, [*(text for text in line.sections if not only_a_time(text)), line.label]))
    result.cells.setdefault(row["key"], {})[column.field] = Scope(
        member=member,
        measure=_measure(line.label, cell.unit) if not column.words else None,
        label=", ".join(filter(None, [member, column.words])),
        column=column.words or None,
        period=period and period.key,
        start=start,
        end=end,
        balance=when.months is None and not when.quarter,
        unit=cell.unit,
    )


def _with_scale(cell: PrintedCell) -> str:
    """Its printed digits, with the currency and the scale that the table gives once for all: `−$761M`."""
    assert cell.number is not None and cell.power is not None
    unit = cell.unit or ""
    digits = abs(cell.number if cell.power in _SUFFIXES else cell.number.scaleb(cell.power))
    suffix = _UNIT_SUFFIXES.get(unit) or (_SUFFIXES.get(cell.power, "") if digits or unit == "fraction" else "")
    return signed(float(cell.number), f"{currency_sign(unit[:3]) if unit[:3].isupper() else ''}{digits:,f}{suffix}")


@lru_cache(maxsize=4096)
def _measure(label: str, unit: str | None) -> str | None:
    kind = "per_share" if unit and "/" in unit else "money" if unit and unit.isupper() else unit
    named = (m.name for m in MEASURES.values() if m.names and m.unit == kind and re.fullmatch(m.names, label, re.I))
    return next(named, None)


def _add_units_and_doubts(result: Result) -> None:
    units: dict[str, set[str | None]] = defaultdict(set)
    doubted: dict[str, list[str]] = defaultdict(list)
    for row in result.rows:
        for field in columns_of(row):
            if scope := result.cells.get(row["key"], {}).get(field):
                units[field].add(scope.unit)
        for doubt in dict.fromkeys(row.get("doubtful", {}).values()):
            doubted[doubt].append(row["key"])
    result.units |= {field: unit for field, (unit, *others) in units.items() if unit and not others}
    for doubt, keys in doubted.items():
        named = ", ".join(keys[:4]) + (f" and {len(keys) - 4} more rows" if len(keys) > 4 else "")
        result.notes.append(Note(f"{DOUBTS[doubt]}: {named}.", "missing", rows=keys))
