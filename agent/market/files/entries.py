"""The lines of a table of holdings, sorted into entries, their lots and the file's own totals."""

from __future__ import annotations

import itertools
import math
import re
from dataclasses import dataclass, field, replace
from typing import Any

from agent.market.files import dates, headings, instruments, kinds, numbers
from agent.market.files.grids import Line
from agent.market.files.table import TOTAL, FileTable, text
from agent.market.sec.tables.scales import stated as scale_stated
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note

SUMMARY = re.compile(r"(?:grand |sub-? ?)?totals?\b.*|.* (?:sub-?)?totals?:?|net account value|all \w+", re.IGNORECASE)
NOT_A_HOLDING = re.compile(r"futures positions market value|average:?", re.IGNORECASE)
LOT = re.compile(r"(?:tax )?lot\b ?#?\d*", re.IGNORECASE)
DISPOSAL = re.compile(r"sell|sold|short|sell short", re.IGNORECASE)
PURCHASE = re.compile(r"|buy|bought|long|cover|buy to cover", re.IGNORECASE)
SHORT_TITLE = re.compile(r"shorts?(?: (?:positions|holdings|book|stocks?|equit(?:y|ies)))?:?", re.IGNORECASE)
# What marks a short position, by heading. Under others, such as Term, Short is how long a lot was held.
SHORT_MARKS = {"type": ("short",), **dict.fromkeys(("position", "position type", "direction", "l s"), ("short", "s"))}
WRITTEN_AS_TICKER = re.compile(r"[A-Z0-9]{1,5}(?:[./-]\w{1,4})?")
GROUP_DEPTH = 3
CODE = re.compile("[A-Z]{2}[A-Zp]")
# Five letters ending in X are a mutual fund's ticker. Others in brackets may be a currency or a share class.
TICKER_AFTER_NAME = re.compile(r" \(([A-Z]{4}X)\)$")
BARE_DOLLAR = re.compile(r"(?<![A-Z.])\$")
FIGURES = (*kinds.SIZES, "close", "cost_basis", "multiplier", "fx_rate", "local_value")


@dataclass
class Entry:
    """One line. `currency` is that of its value, and `local_value` is in its price's currency."""

    line: int
    key: str = ""
    name: str = ""
    quantity: float | None = None
    market_value: float | None = None
    weight: float | None = None
    close: float | None = None
    cost_basis: float | None = None
    multiplier: float | None = None
    fx_rate: float | None = None
    local_value: float | None = None
    currency: str | None = None
    price_currency: str | None = None
    instrument: instruments.Instrument = "other"
    has_symbol: bool = True
    marked_as_lot: bool = False
    acquired: bool = False


@dataclass
class Listing:
    """A total is an entry too, of which the line, the value and the currency count."""

    entries: list[Entry] = field(default_factory=list)
    totals: list[Entry] = field(default_factory=list)
    lots: int = 0


def listing(table: FileTable, title: str = "") -> Listing:
    found, shorts = Listing(), _short_lines(table, title)
    table = table.only([line for line in table.lines if _may_be_an_entry(table, line)])
    figures = {
        field: _figures(table, field, column)
        for field in FIGURES
        if (column := _figure_column(table, field)) is not None
    }
    entries = []
    for index, line in enumerate(table.lines):
        entry = _entry(table, line, {field: cells[index] for field, cells in figures.items()})
        if _is_total(table, line, entry):
            found.totals += [entry] if entry.market_value is not None else []
        elif _signed(table, line, entry, is_short=line.number in shorts and entry.instrument != "cash"):
            entries.append(entry)
    since_total = in_all = 0.0
    for entry in _without_groups(table, _without_lots(table, entries, found)):
        amount = entry.market_value or 0
        if entry.key and (entry.has_symbol or entry.quantity is not None or entry.instrument == "cash"):
            found.entries.append(entry)
            since_total, in_all = since_total + amount, in_all + amount
        elif amount and any(math.isclose(amount, above, abs_tol=0.05) for above in (since_total, in_all)):
            found.totals.append(entry)  # It has no label, but is the sum of the lines above it.
            since_total = 0
        elif len(table.notes) < 10:
            table.notes.append(Note(f"Line {entry.line} has no symbol, and is left out.", "suspect"))
    return found


def _figures(table: FileTable, field: str, column: int) -> list[float | None]:
    """In whole units, where the heading gives a scale such as ($000)."""
    figures = table.numbers(column, strict=field in (*kinds.SIZES, "close"))
    if power := scale_stated(table.header[column][:100]).power:
        table.notes.append(f"{table.header[column]} is restated in whole units.")
        return [figure and round(figure * 10**power, 8) for figure in figures]
    return figures


def _short_lines(table: FileTable, title: str) -> set[int]:
    """The lines that a title, a sub-heading or a cell calls short. Their sizes may be written with no sign."""
    marks = [(n, each) for n, heading in enumerate(table.header) if (each := SHORT_MARKS.get(headings.words(heading)))]
    shorts = set()
    for line in table.lines:
        if len(filled := [text(cell) for cell in line.cells if cell != ""]) == 1:
            title = filled[0]
        elif SHORT_TITLE.fullmatch(title) or any(text(line.cells[n]).casefold() in each for n, each in marks):
            shorts.add(line.number)
    return shorts


def _without_groups(table: FileTable, entries: list[Entry]) -> list[Entry]:
    """A sector or an account may have a line of its own, with the sum of the holdings below or above it."""
    for _ in range(GROUP_DEPTH):
        runs = [list(run) for _, run in itertools.groupby(entries, _may_be_a_group)]
        groups = {}
        for above, below in itertools.pairwise(runs):
            group, members = (above[-1], below) if _may_be_a_group(above[-1]) else (below[0], above)
            is_alike = group.instrument != "cash" or all(member.instrument == "cash" for member in members)
            sums = (
                sum(member.market_value or 0 for member in members if member.instrument != apart)
                for apart in (None, "cash")
            )
            if is_alike and any(math.isclose(each, group.market_value or 0, abs_tol=0.51) for each in sums):
                groups[group.line] = group.key
        if groups:
            table.notes.append(f"Subtotals of the lines beside them, so not added: {some_of([*groups.values()], 12)}.")
        entries = [entry for entry in entries if entry.line not in groups]
    return entries


def _may_be_a_group(entry: Entry) -> bool:
    only_valued = entry.market_value and entry.quantity is None and entry.close is None
    return bool(only_valued and entry.key and not WRITTEN_AS_TICKER.fullmatch(entry.key))


def _cell(table: FileTable, line: Line, field: str) -> str:
    cell = text(line.cells[table.fields[field]]) if field in table.fields else ""
    return "" if numbers.is_missing(cell) and not cell.isalpha() else cell


def _may_be_an_entry(table: FileTable, line: Line) -> bool:
    """Not an account's name, a line of units or a footnote."""
    symbol = _cell(table, line, "symbol")
    if NOT_A_HOLDING.fullmatch(symbol):
        return False
    if any(re.search(r"\d", _cell(table, line, size)) for size in kinds.SIZES):
        return bool(symbol) or not any(NOT_A_HOLDING.fullmatch(text(cell)) for cell in line.cells)
    return bool(instruments.TICKER.fullmatch(symbol))


def _figure_column(table: FileTable, field: str) -> int | None:
    """DEGIRO heads the currency of a local value, and leaves the amount beside it with no heading."""
    column = table.fields.get(field)
    if field == "local_value" and column is not None and not table.is_numeric(column):
        return column + 1 if table.header[column + 1 : column + 2] == [f"Column {column + 2}"] else None
    return column


def _entry(table: FileTable, line: Line, figures: dict[str, Any]) -> Entry:
    entry = Entry(line.number, **figures)
    symbol = _cell(table, line, "symbol") or _cell(table, line, "identifier")
    entry.name = _cell(table, line, "name") or _second_name(table, line)
    if not symbol and (bracketed := TICKER_AFTER_NAME.search(entry.name)):
        symbol = bracketed[1]
    cash = next((cell for cell in map(text, line.cells) if len(cell) > 3 and instruments.CASH.fullmatch(cell)), "")
    entry.key, entry.has_symbol = symbol or entry.name or cash, bool(symbol)
    if not symbol and cash and entry.quantity is None:
        entry.key = cash
    entry.instrument = instruments.instrument(
        entry.key, entry.name, _cell(table, line, "asset_class"), entry.close, counted=entry.quantity is not None
    )
    entry.marked_as_lot = bool(LOT.fullmatch(_cell(table, line, "level")))
    entry.acquired = _is_date(_cell(table, line, "acquired"))
    entry.currency, entry.price_currency = _currencies(table, line)
    return entry


def _second_name(table: FileTable, line: Line) -> str:
    """Beside a Code, a column headed Stock holds the name."""
    others = [column for column in table.columns_of("symbol")[1:] if headings.words(table.header[column]) != "code"]
    return text(line.cells[others[0]]) if others else ""


def _currencies(table: FileTable, line: Line) -> tuple[str | None, str | None]:
    """Of the value and of the price. A column of currencies outranks a bare $, which many countries write."""
    stated = next((code for f in ("currency", "local_value") if CODE.fullmatch(code := _cell(table, line, f))), None)
    stated = stated or numbers.currency([_cell(table, line, "local_value")])

    def shown(field: str) -> str | None:
        cells = [_cell(table, line, field), table.header[table.fields[field]]]
        return numbers.currency([BARE_DOLLAR.sub("", cell) for cell in cells] if stated else cells)

    value, price = (shown(field) if field in table.fields else None for field in ("market_value", "close"))
    return value or stated or price, price or stated or value


def _is_total(table: FileTable, line: Line, entry: Entry) -> bool:
    if entry.key == "SUM":
        if entry.close is None:
            table.notes.append(f"Line {line.number}, SUM, is taken as a total. If it is the ticker, give its price.")
        return entry.close is None
    labels = [entry.key] if entry.has_symbol else [text(cell) for cell in line.cells]
    # A fund may be called Total Bond Market, and then it has a quantity and a price.
    priced = entry.quantity is not None and entry.close is not None
    return any(TOTAL.fullmatch(label) or (SUMMARY.fullmatch(label) and not priced) for label in labels)


def _signed(table: FileTable, line: Line, entry: Entry, *, is_short: bool) -> bool:
    """Make a sale or a short position negative. False for a line that is neither one nor a purchase."""
    action = _cell(table, line, "action")
    if is_short or DISPOSAL.fullmatch(action):
        for size in (*kinds.SIZES, "cost_basis"):
            setattr(entry, size, (amount := getattr(entry, size)) and -abs(amount))
    elif not PURCHASE.fullmatch(action):
        table.notes.append(Note(f"Line {line.number} is no purchase or sale, and is left out.", "suspect"))
        return False
    return True


def _without_lots(table: FileTable, entries: list[Entry], found: Listing) -> list[Entry]:
    summarised = {entry.key for entry in entries if not entry.marked_as_lot}
    unmarked = [entry for entry in entries if not (entry.marked_as_lot and entry.key in summarised)]
    found.lots += len(entries) - len(unmarked)
    groups: list[list[Entry]] = []
    for entry in unmarked:
        if groups and _may_be_a_lot(entry, groups[-1][0]):
            groups[-1].append(entry)
        else:
            groups.append([entry])
    kept = []
    for holding, *lots in groups:
        if lots and holding.quantity is None and holding.market_value is None:
            kept += [replace(lot, key=holding.key, name=holding.name, has_symbol=holding.has_symbol) for lot in lots]
        elif lots and (_add_up(lots, holding) or all(_is_lot_label(lot.key) for lot in lots)):
            kept.append(holding)
            found.lots += len(lots)
            if not _add_up(lots, holding):
                table.notes.append(Note(f"The lots of {holding.key} do not add up to line {holding.line}.", "suspect"))
        else:
            kept += [holding, *lots]
    return kept


def _may_be_a_lot(entry: Entry, holding: Entry) -> bool:
    """It names no other security. The same symbol again may be another account's, unless it alone has a date."""
    if entry.quantity is None or not holding.key:
        return False
    if entry.key == holding.key:
        return entry.acquired and not holding.acquired
    return not entry.key or _is_lot_label(entry.key) or (not entry.has_symbol and entry.name == holding.name)


def _is_lot_label(key: str) -> bool:
    return dates.is_written_date(key) or (bool(LOT.fullmatch(key)) and key != "LOT")


def _is_date(cell: str) -> bool:
    return any(dates.parse(cell, order) for order in dates.ORDERS)


def _add_up(lots: list[Entry], holding: Entry) -> bool:
    return math.isclose(sum(lot.quantity or 0 for lot in lots), holding.quantity or 0, rel_tol=1e-4, abs_tol=1e-3)
