"""Any other table, with its columns typed."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import Any

from agent.evidence.result import Result, Source, ToolError
from agent.market.files import dates, headings, kinds, numbers, prices
from agent.market.files.dates import DateOrder
from agent.market.files.grids import Line
from agent.market.files.table import FileTable, is_total, text
from sandbox.vocabulary.notes import Note
from sandbox.vocabulary.periods import ISO_DATE


def typed(table: FileTable, dated: int | None, order: DateOrder | None, end: date | None) -> Result:
    """A row's key is its date or its first cell where those are unique, and otherwise its position."""
    values: dict[str, Any] = {"kind": "table"}
    trades = kinds.lists_trades(table)
    if trades:
        table = table.only([line for line in table.lines if not is_total(line) and _filled(line) > 1])
        table.notes.append(Note("This is a list of trades, not a price history or a list of holdings.", "advice"))
    elif dated is not None and (choices := prices.series(table, dated)):
        values["series"] = choices
        table.notes.append(
            Note(f"To use one series as a price history, name it as column, or as {table.name}#{choices[0]}.", "advice")
        )
    if dated == 0:
        table = prices.dated_lines(table, dated)
    names = _field_names(table)
    columns = [
        _column(table, index, index == dated or (trades and _holds_dates(table, index)), order)
        for index in range(len(names))
    ]
    keys = columns[dated or 0]
    if None in keys or len(set(keys)) < len(keys):
        keys = list(range(1, len(keys) + 1))
    rows = [
        {"key": text(key if isinstance(key, str) else float(key)), **dict(zip(names, cells, strict=True))}
        for key, *cells in zip(keys, *columns, strict=True)
    ]
    if end and dated is not None and (trades or "series" in values):
        days = [str(row[names[dated]]) for row in rows]
        rows = [row for row, day in zip(rows, days, strict=True) if not ISO_DATE.match(day) or day[:10] <= str(end)]
    values |= {"columns": names, "row_count": len(rows)}
    if dated is not None and keys is columns[dated] and rows and all(ISO_DATE.match(key) for key in keys):
        rows.sort(key=lambda row: row["key"])
        values |= {"first_date": rows[0]["key"], "last_date": rows[-1]["key"]}
    units = {name: unit for index, name in enumerate(names) if (unit := _unit(table, index))}
    return Result(
        title=f"Table in {table.name}",
        values=values,
        rows=rows,
        units=units | {"row_count": "count"},
        source=Source(provider="file", as_of=values.get("last_date")),
        notes=table.notes,
    )


def _filled(line: Line) -> int:
    return sum(cell != "" for cell in line.cells)


def _holds_dates(table: FileTable, index: int) -> bool:
    return bool(table.lines) and all(map(dates.is_written_date, table.cells(index)))


def _field_names(table: FileTable) -> list[str]:
    """Names that a citation can hold: ASCII, unique, and starting with a letter."""
    names: dict[str, None] = {"key": None}
    for index, heading in enumerate(table.header):
        grouped = f"{heading} {table.groups[index]}" if table.groups else heading
        name = headings.words(grouped).replace(" ", "_")
        if not name.isascii() or not name:
            name = f"column_{index + 1}"
            table.notes.append(f"{name} is {heading}.")
        name = name if name[0].isalpha() else f"column_{name}"
        while name in names:
            name += f"_{index + 1}"
        names[name] = None
    return list(names)[1:]


def _column(table: FileTable, index: int, dated: bool, order: DateOrder | None) -> Sequence[Any]:
    if dated:
        try:
            return [day.isoformat().removesuffix("T00:00:00") for day in table.dates(index, order)]
        except ToolError as error:
            table.notes.append(f"The dates are left as written. {error}")
    elif table.is_numeric(index):
        return table.numbers(index, strict=False)
    return [text(cell) or None for cell in table.cells(index)]


def _unit(table: FileTable, index: int) -> str | None:
    cells = [text(cell) for cell in table.cells(index)[:200] if numbers.is_number(cell)]
    if cells and all("%" in cell for cell in cells):
        return "fraction"
    return numbers.currency(cells) if all(numbers.CURRENCY.search(cell) for cell in cells) else None
