"""The keys of a table's lines and the names of its columns, short enough to cite and never the same twice."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from itertools import takewhile
from typing import NamedTuple, TypeVar

from agent.evidence.printed_tables import ABOUT_THE_LINE, slug
from agent.market.sec.tables.dates import Calendar, When, only_a_time, when_of, without_time
from agent.market.sec.tables.reading import PrintedCell, PrintedLine, PrintedTable
from agent.market.sec.tables.scales import without_scale

T = TypeVar("T", bound=Hashable)
LONGEST_KEY = 70
LONGEST_FIELD = 110
# A row's fields of these names would say whose or when the whole row is.
RESERVED = {*ABOUT_THE_LINE, "symbol", "period", "period_start", "period_end", "member", "currency", "quote"}

# The part of the table, the column, and which of a cell's numbers.
Slot = tuple[int, int, str]


class Column(NamedTuple):
    """`words` are its `heading` less the period."""

    field: str
    heading: str
    words: str


def slot_of(line: PrintedLine, cell: PrintedCell) -> Slot:
    return line.part, cell.column, cell.part


def name_columns(table: PrintedTable, calendar: Calendar) -> dict[Slot, Column]:
    cells: dict[Slot, list[PrintedCell]] = defaultdict(list)
    for line in table.lines:
        for cell in line.cells:
            cells[slot_of(line, cell)].append(cell)
    parts: dict[int, list[Slot]] = defaultdict(list)
    for slot in sorted(cells, key=lambda slot: (slot[:2], slot[2].replace("low", "a"))):
        parts[slot[0]].append(slot)
    named = {}
    for slots in parts.values():
        options = {slot: _column_names(cells[slot], calendar) for slot in slots}
        for slot, field in _distinct({slot: [column.field for column in options[slot]] for slot in slots}).items():
            column = next((column for column in options[slot] if column.field == field), options[slot][0])
            named[slot] = column._replace(field=field)
    return named


def name_lines(table: PrintedTable, calendar: Calendar) -> list[str]:
    """A label alone where that is enough, and otherwise with its sub-headings, its year or the line that it details."""
    options, above = {}, ""
    for index, line in enumerate(table.lines):
        label = _short(line.label) or "unlabelled"
        sections = [
            _time_key(when_of([text]), calendar) if only_a_time(text) else _short(text) for text in line.sections
        ]
        stubs = [_short(cell.text) for cell in takewhile(lambda cell: cell.number is None, line.cells[:2])]
        dated = _time_key(next((cell.when for cell in line.cells if cell.when.year), When()), calendar)
        choices = (
            [label],
            [*sections[-1:], label],
            [*sections[:1], label],
            [*sections, label],
            [label, *stubs[:1]],
            [_short(line.parent), label],
            [dated, *sections, label],
            [above, label],
            [*sections, label, *stubs],
        )
        options[index], above = ["_".join(filter(None, words)) for words in choices], label
    return list(_distinct(options).values())


def _column_names(cells: list[PrintedCell], calendar: Calendar) -> list[Column]:
    """From the shortest name to those that tell more columns apart."""
    headings = Counter(cell.headings for cell in cells).most_common(1)[0][0] or ()
    texts = [text for text in dict.fromkeys(map(without_scale, headings)) if text and slug(text) != "unaudited"]
    whole, part = " ".join(texts), cells[0].part
    times = Counter(cell.when for cell in cells if cell.when.year)
    when = times.most_common(1)[0][0] if times and when_of([whole]).year else When()
    period = calendar.period(when)
    if when.year:
        plain = " ".join(filter(None, map(without_time, texts)))
    else:
        plain = " ".join(text for text in texts if when_of([text]).year or not only_a_time(text)) or whole
    is_percent = {cell.unit for cell in cells if cell.number} == {"fraction"}
    columns = []
    for choice in (plain, plain if when.year else whole, plain + " %" * is_percent):
        words = f"{choice} {part}".strip()
        field = "_".join(filter(None, [_time_key(when, calendar), _short(words, LONGEST_FIELD)])) or "value"
        heading = f"{period.label} {words}" if period else f"{whole} {part}"
        columns.append(Column(field + "_" * (field in RESERVED), heading.strip(), words))
    return columns


def _time_key(when: When, calendar: Calendar) -> str:
    if period := calendar.period(when):
        return period.key
    length = f"{when.months}m" if when.months else ""
    return slug(f"{length} {when.year} {when.month or 0:02} {when.day or 0:02}".replace(" 00", "")) if when.year else ""


def _short(text: str, longest: int = LONGEST_KEY) -> str:
    name = slug(text)
    return name if len(name) <= longest else name[: longest + 1].rpartition("_")[0] or name[:longest]


def _distinct(options: Mapping[T, list[str]]) -> dict[T, str]:
    """Those that share a first choice all take the earliest choice that best tells them apart, and then a number."""
    sharing: dict[str, list[T]] = defaultdict(list)
    for item, names in options.items():
        sharing[names[0]].append(item)
    chosen: dict[T, str] = {}
    for items in sharing.values():
        choices = zip(*(options[item] for item in items), strict=False)
        chosen |= dict(zip(items, max(choices, key=lambda names: len(set(names))), strict=True))
    times: Counter[str] = Counter()
    distinct = {}
    for item in options:
        name = chosen[item]
        while times[name]:
            times[chosen[item]] += 1
            name = f"{chosen[item]}_{times[chosen[item]]}"
        times[name] = 1
        distinct[item] = name
    return distinct
