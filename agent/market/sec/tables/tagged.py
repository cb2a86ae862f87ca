"""What inline XBRL adds to printed tables. A tag gives scale, unit and dates. The sign is always the printed one."""

from __future__ import annotations

import math
import re
from collections import Counter
from dataclasses import replace

from agent.market.sec.documents import ParsedDocument
from agent.market.sec.inline import TaggedNumber, Tags, read_tags
from agent.market.sec.tables.dates import Calendar, When
from agent.market.sec.tables.reading import PrintedCell, PrintedLine, PrintedTable, read_tables


def tags_of(document: ParsedDocument) -> Tags:
    return read_tags({"": document.root})


def tables_of(document: ParsedDocument) -> dict[int, PrintedTable]:
    tags = {number.element_id: number for number in document.read(tags_of).numbers if number.element_id}
    return {
        number: replace(
            table,
            lines=[
                line._replace(cells=[_with_tag(cell, tags.get(cell.place.element or "")) for cell in line.cells])
                for line in table.lines
            ],
        )
        for number, table in read_tables(document).items()
    }


def cells_by_place(document: ParsedDocument) -> dict[object, tuple[PrintedTable, PrintedLine, PrintedCell]]:
    """By position, and by the id of a cell's tag."""
    return {
        key: (table, line, cell)
        for table in document.read(tables_of).values()
        for line in table.lines
        for cell in line.cells
        for key in ((cell.place.table, cell.place.row, cell.place.cell), cell.place.element)
        if key
    }


def own_calendar(document: ParsedDocument) -> Calendar | None:
    """The fiscal calendar that a document's cover tags give."""
    tags = document.read(tags_of)
    year, part = (tags.cover.get(f"dei:DocumentFiscal{name}Focus", "") for name in ("Year", "Period"))
    if not tags.own_context or not year.isdecimal() or not re.fullmatch("FY|Q[1-4]", part):
        return None
    return Calendar.around(When.between(None, tags.own_context.end), int(year), 4 if part == "FY" else int(part[1]))


def apparent_calendar(document: ParsedDocument) -> Calendar:
    """From the years that its tables say have ended. One that ends before July may be named for either year."""
    times = (cell.when for table in document.read(tables_of).values() for line in table.lines for cell in line.cells)
    ends = Counter(when.end for when in times if when.months == 12 and when.end)
    last = max(ends, key=lambda end: (ends[end], end), default=None)
    return Calendar((last.month, last.day)) if last and last.month > 6 else Calendar()


def _with_tag(cell: PrintedCell, tag: TaggedNumber | None) -> PrintedCell:
    if tag is None or tag.value is None or cell.number is None or cell.part == "high":
        return cell
    tagged = When.between(tag.start, tag.end)
    # A payment due in a later year is tagged with the day of the balance sheet.
    is_due_later = (
        tag.start is None and not cell.when.month and (cell.when.year or 0) >= (tagged.year or 0) and cell.dated_by_row
    )
    cell = cell._replace(concept=tag.concept, tagged=None if is_due_later else (tag.start, tag.end))
    currency, _, per = tag.unit.partition("/")
    is_money = bool(re.fullmatch("[A-Z]{3}", currency))
    # Percentages are often tagged a hundred times too large, and a printed % leaves no doubt.
    if "%" in cell.text or (cell.unit == "fraction" and tag.unit != "shares" and not is_money):
        return cell
    unit = "shares" if tag.unit == "shares" else f"{currency}{'/share' * (per == 'shares')}" if is_money else None
    if not unit and cell.unit in ("multiple", "years", "days", "count"):
        unit = cell.unit
    if not cell.number or not tag.value:
        return cell._replace(unit=unit)
    power = math.log10(abs(tag.value) / abs(float(cell.number)))
    if not math.isclose(power, round(power), abs_tol=1e-9):
        return cell
    return cell._replace(power=round(power), unit=unit or ("fraction" if power < -1 else None))
