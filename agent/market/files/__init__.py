"""The user's own files: price histories, positions, other tables and documents. See docs/files.md."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from agent.evidence.result import Result, ToolError
from agent.market.files import (
    activity,
    documents,
    filings,
    generic,
    grids,
    kinds,
    positions,
    prices,
    saved,
    sections,
    transaction_results,
)
from agent.market.files.dates import ORDERS, DateOrder
from agent.market.files.errors import NeedsNaming
from agent.market.files.limits import MAX_BYTES, MAX_FILES, MAX_PADDED_CELLS, MAX_ROWS, SUFFIXES, checked_suffix
from agent.market.files.reconciling import FindRate, Rate
from agent.market.files.sections import Sheet
from agent.market.files.table import FileTable
from agent.market.files.transactions import Activity
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note, as_note, of_kind

__all__ = [
    "MAX_BYTES",
    "MAX_FILES",
    "MAX_ROWS",
    "SUFFIXES",
    "DateOrder",
    "Rate",
    "describe",
    "find_attachment",
    "price_history",
    "read",
    "read_portfolio",
    "read_transactions",
]


class Extent(NamedTuple):
    """How much of a file is held in memory: the bytes that show its encoding, and the cells of its table."""

    judged_bytes: int
    kept_cells: int


WHOLE = Extent(MAX_BYTES, MAX_PADDED_CELLS)
START = Extent(2**20, 100_000)
PAGES_TO_DESCRIBE = 5


def find_attachment(symbol: str, names: Iterable[str]) -> tuple[str, str | None] | None:
    """The attached file that a symbol names, and the column in `prices.csv#AAPL`."""
    for name in sorted(names, key=lambda name: (not symbol.startswith(name), -len(name))):
        if symbol[: len(name)].casefold() == name.casefold() and symbol[len(name) : len(name) + 1] in ("", "#"):
            return name, symbol[len(name) + 1 :] or None
    return None


def price_history(
    name: str,
    data: bytes,
    start: date | None = None,
    end: date | None = None,
    column: str | None = None,
    date_order: DateOrder | None = None,
    sheet: str | None = None,
) -> Result:
    found = _sheet(name, data, sheet)
    if found is None:
        raise ToolError(f"{name} is a document, not a price history. Read it with read_file.")
    if found.of_kind("holdings"):
        raise ToolError(f"{name} lists positions, not a price history. Use it as a portfolio.")
    return _history(found.table(), *_choices(column, date_order), start, end)


def read(
    name: str,
    data: bytes,
    column: str | None = None,
    date_order: DateOrder | None = None,
    sheet: str | None = None,
    query: str | None = None,
    end: date | None = None,
    section: str | None = None,
    find_rate: FindRate | None = None,
) -> Result:
    """The file as what it holds, which `values["kind"]` names. Prices after `end` are withheld."""
    if found := _sheet(name, data, sheet):
        column, date_order = _choices(column, date_order)
        if section is None and found.of_kind("holdings"):
            return positions.portfolio(found, date_order, end, find_rate)
        if section is None and column is None and any(map(activity.lists_transactions, found.sections.values())):
            result = _table_of_transactions(found, date_order, end)
        else:
            result = _read_table(found.table(section), column, date_order, end)
        if len(found.sections) > 1:
            result.values["sections"] = list(found.sections)
            result.notes.append(Note("This is one of the file's tables. Name another as `section`.", "advice"))
        return result
    if checked_suffix(name, data) in filings.SUFFIXES:
        return filings.passages(name, data, query)
    if checked_suffix(name, data) == ".pdf":
        return documents.document(name, documents.pdf_pages(name, data)[0], query, paged=True)
    return documents.document(name, ["".join(grids.text_lines(name, data, MAX_BYTES))], query, paged=False)


def read_transactions(
    name: str, data: bytes, date_order: DateOrder | None = None, sheet: str | None = None, named: str | None = None
) -> Activity:
    """Raises ToolError for a file of anything else, and NeedsNaming where its dates could be read two ways."""
    found = _sheet(name, data, sheet)
    if found is None:
        raise ToolError(f"{name} is a document, not a file of transactions. Export them as CSV or XLSX.")
    return activity.from_sheet(found, _choices(named, date_order)[1])


def read_portfolio(
    name: str, data: bytes, today: date, date_order: DateOrder | None = None
) -> Activity | tuple[list[saved.Position], list[str]]:
    """A file's positions with the notes on them, or else its transactions. One with no date is of `today`."""
    found = _sheet(name, data, None)
    if found is None:
        raise ToolError(f"{name} is a document. Export the positions or the transactions as CSV or XLSX.")
    has_transactions = [each for each in found.sections.values() if activity.lists_transactions(each)]
    if any(each not in has_transactions for each in found.of_kind("holdings")):
        held = positions.portfolio(found, date_order, None, None)
        return saved.positions_in(found, held, today), held.notes
    if not has_transactions:
        raise ToolError(
            f"{name} lists neither positions nor transactions. Positions have the columns Symbol and Quantity, and "
            "transactions have Date, Type, Symbol, Quantity, Price and Amount."
        )
    return activity.from_sheet(found, date_order)


def describe(name: str, data: bytes) -> str:
    """One line on what was read. A file that only needs a column or the date order named is described, not refused.

    A large table is only counted, since typing all its cells takes many times its size in memory.
    """
    if checked_suffix(name, data) == ".pdf":
        return f"PDF, {_count(documents.pdf_pages(name, data, PAGES_TO_DESCRIBE)[1], 'page')}"
    if checked_suffix(name, data) in filings.SUFFIXES:
        return filings.describe(name, data)
    sheet = _sheet(name, data, None, START)
    if sheet is None:
        words = sum(1 for line in grids.text_lines(name, data, START.judged_bytes) for _ in re.finditer(r"\S+", line))
        return f"Text, {_count(words, 'word')}"
    table = sheet.table()
    columns = f"columns: {some_of([name[:30] for name in table.header], 8)}"
    if table.unkept or (table.separator and len(data) > START.judged_bytes):
        return f"{_count(len(table.lines) + table.unkept, 'row')}; {columns}"
    try:
        held = sheet.of_kind("holdings")
        if not held and (line := _transactions_described(sheet)):
            return f"{line}; {columns}"
        result = positions.portfolio(sheet, None, None, None) if held else _read_table(table, None, None, None)
    except NeedsNaming:
        return f"{_count(len(table.lines), 'row')}; {columns}. Say whether its dates are day first or month first."
    values = result.values
    if values["kind"] == "positions":
        cash = ", and cash" if values["cash"] else ""
        line = f"{_count(len(result.rows), 'position')}: {some_of([row['key'][:30] for row in result.rows], 8)}{cash}"
        return ". ".join([line, *of_kind(result.notes, "suspect")[:1]])
    span = f", {values['first_date']} to {values['last_date']}" if "first_date" in values else ""
    line = f"{_count(len(result.rows), 'row')}{' of prices' * (values['kind'] == 'prices')}{span}; {columns}"
    if "series" in values:
        return f"{line}. Name a column to use it as prices."
    return ". ".join([line, *of_kind(result.notes, "suspect")[:1]])


def _transactions_described(sheet: Sheet) -> str:
    """Empty for any other table."""
    try:
        found = activity.from_sheet(sheet, None)
    except ToolError:
        return ""
    first, last = found.transactions[0].date, found.transactions[-1].date
    unread = f", and {_count(len(found.unread), 'line')} not understood" * bool(found.unread)
    return f"{_count(len(found.transactions), 'transaction')}, {first} to {last}{unread}"


def _choices(column: str | None, order: DateOrder | None) -> tuple[str | None, DateOrder | None]:
    """A tool with only a symbol argument gives the date order there: `prices.csv#dmy`, `prices.csv#AAPL#dmy`."""
    rest, _, last = (column or "").rpartition("#")
    named = next((each for each in ORDERS if each == last.lower()), None)
    return (rest or None, order or named) if named else (column, order)


def _sheet(name: str, data: bytes, title: str | None, extent: Extent = WHOLE) -> Sheet | None:
    """None for a document. Of a workbook, the first sheet of prices or positions, or else the first with a table."""
    suffix = checked_suffix(name, data)
    if suffix in (".csv", ".tsv"):
        return _delimited_sheet(name, data, extent)
    if suffix == ".txt":
        with suppress(ToolError):
            sheet = _delimited_sheet(name, data, extent)
            if sheet.of_kind("holdings") or (len(sheet.table().header) > 1 and _mostly_dated(sheet.table())):
                return sheet
    if suffix != ".xlsx":
        return None
    from agent.market.files import workbooks  # It brings openpyxl, which is slow to import.

    fallback = None
    for grid in workbooks.grids(name, data, title, extent.kept_cells):
        if len(grid.lines) > 1:
            sheet = sections.split(name, grid)
            if sheet.of_kind("holdings") or (not sheet.of_kind("trades") and _mostly_dated(sheet.table())):
                return sheet
            if fallback is None or len(fallback.table().header) == 1:
                fallback = sheet
    if fallback is None:
        raise ToolError(f"{name} has no rows of values. If it holds formulas, open it in Excel and save it again.")
    return fallback


def _delimited_sheet(name: str, data: bytes, extent: Extent) -> Sheet:
    lines = grids.text_lines(name, data, extent.judged_bytes)
    return sections.split(name, grids.delimited(name, lines, extent.kept_cells))


def _mostly_dated(table: FileTable) -> bool:
    dated = prices.date_column(table)
    return dated is not None and bool(prices.series(table, dated))


def _read_table(table: FileTable, column: str | None, order: DateOrder | None, end: date | None) -> Result:
    dated = prices.date_column(table)
    if column or (dated is not None and not kinds.lists_trades(table) and prices.is_one_history(table, dated)):
        return _history(table, column, order, None, end)
    return generic.typed(table, dated, order, end)


def _table_of_transactions(sheet: Sheet, order: DateOrder | None, end: date | None) -> Result:
    """In the file's own columns, unless only the reader of transactions knows how this broker writes its dates."""
    try:
        result = generic.typed(sheet.table(), prices.date_column(sheet.table()), order, end)
        # They concern these columns, and not a calculation, which reads the transactions for itself.
        result.notes = [as_note(note).but(fields=result.values["columns"]) for note in result.notes]
    except ToolError:
        result = transaction_results.as_result(sheet.name, activity.from_sheet(sheet, order), end)
    result.values |= {"kind": "table", "lists_transactions": True}
    result.values.pop("series", None)
    advice = "portfolio_performance gives its holdings and returns, and any tool that takes positions takes this file."
    result.notes.append(Note(f"These are transactions: {advice}", "advice"))
    return result


def _history(
    table: FileTable, column: str | None, order: DateOrder | None, start: date | None, end: date | None
) -> Result:
    if kinds.lists_trades(table):
        raise ToolError(f"{table.name} lists trades, not a price history. Read it as a table with read_file.")
    return prices.history(table, column, order, start, end)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
