"""A broker's statement, or a typed list of holdings, as a portfolio."""

from __future__ import annotations

import re
from collections import defaultdict

from agent.evidence.result import Result, Row, Source, ToolError
from agent.market.files import numbers
from agent.market.files.grids import Line
from agent.market.files.table import TOTAL, FileTable, text
from sandbox.vocabulary.formatting import some_of

SIZES = ("quantity", "market_value", "weight")
CASH = re.compile(r"(?:\w+ )?cash\b.*|money market.*|pending activity|\w+\*\*|USD|EUR|GBP", re.IGNORECASE)
SUMMARY = re.compile(rf"{TOTAL.pattern}|total .*|.* total|futures positions market value", re.IGNORECASE)
TICKER = re.compile(r"\^?[A-Z0-9][A-Z0-9&=.-]{0,13}")
CUSIP_OR_ISIN = re.compile(r"\d{3}[A-Z0-9]{5}\d|[A-Z]{2}[A-Z0-9]{9}\d")


def holds_positions(table: FileTable) -> bool:
    fields = table.fields
    if "symbol" not in fields or "action" in fields or not fields.keys() & set(SIZES):
        return False
    return "date" not in fields or len(set(table.cells(fields["date"])) - {""}) <= 1


def portfolio(table: FileTable) -> Result:
    table = _holding_lines(table)
    entries = _entries(table)
    cash = [entry for entry in entries if _is_cash(entry)]
    by_symbol = defaultdict(list)
    for entry in entries:
        if not _is_cash(entry):
            by_symbol[_symbol(entry["key"])].append(entry)
    merged = [_merged(symbol, lots) for symbol, lots in by_symbol.items()]
    rows = [row for row in merged if any(row[size] for size in SIZES)]
    if not rows:
        raise ToolError(f"{table.name} lists no holding with a quantity, a value or a weight.")
    if repeated := [symbol for symbol, lots in by_symbol.items() if len(lots) > 1]:
        table.notes.append(f"Added up across accounts or lots: {some_of(repeated, 12)}.")
    if closed := [row["key"] for row in merged if not any(row[size] for size in SIZES)]:
        table.notes.append(f"Left out, as nothing is held: {some_of(closed, 12)}.")
    unlisted = [row["key"] for row in rows if not TICKER.fullmatch(row["key"]) or CUSIP_OR_ISIN.fullmatch(row["key"])]
    if unlisted:
        table.notes.append(f"Not tickers, so they have no price history: {some_of(unlisted, 12)}.")

    currencies = {entry["currency"] for entry in entries} - {None}
    currency = next(iter(currencies)) if len(currencies) == 1 else None
    invested = _sum(rows, "market_value") if len(currencies) <= 1 else None
    cash_value = _sum(cash, "market_value") if len(currencies) <= 1 else None
    table.notes.append(_weigh(rows, invested, several_currencies=len(currencies) > 1))
    money = ("market_value", "cost_basis", "invested_value", "cash", "total_value")
    unit = "{currency}" if len(currencies) > 1 else currency
    return Result(
        title=f"Positions in {table.name}",
        values={
            "kind": "positions",
            "positions": len(rows),
            "invested_value": invested,
            "cash": cash_value,
            "total_value": None if invested is None else round(invested + (cash_value or 0), 8),
            "currency": currency,
            "unlisted": unlisted,
        },
        rows=rows if len(currencies) > 1 else [{k: v for k, v in row.items() if k != "currency"} for row in rows],
        units={"positions": "count", "quantity": "shares", "weight": "fraction"}
        | (dict.fromkeys(money, unit) | {"price": f"{unit}/share"} if unit else {}),
        source=Source(provider="file"),
        notes=table.notes,
    )


def _holding_lines(table: FileTable) -> FileTable:
    """Without accounts' names, totals, units and footnotes."""
    sizes = [table.fields[size] for size in SIZES if size in table.fields]
    lines = []
    for line in table.lines:
        symbol = text(line.cells[table.fields["symbol"]])
        if numbers.is_missing(symbol) and not symbol.isalpha():
            words = [cell for cell in map(text, line.cells) if CASH.fullmatch(cell) and len(cell) > 3]
            symbol = line.cells[table.fields["symbol"]] = words[0] if words else ""
        sized = any(re.search(r"\d", text(line.cells[size])) for size in sizes)
        if not symbol and sized and not any(SUMMARY.fullmatch(text(cell)) for cell in line.cells):
            table.notes.append(f"Line {line.number} has no symbol, and is left out.")
        elif symbol == "SUM" and not _has_a_price(table, line):
            table.notes.append(f"Line {line.number}, SUM, is taken as a total. If it is the ticker, give its price.")
        elif symbol == "SUM" or (symbol and not SUMMARY.fullmatch(symbol) and (sized or TICKER.fullmatch(symbol))):
            lines.append(line)
    del table.notes[10:]
    return table.only(lines)


def _has_a_price(table: FileTable, line: Line) -> bool:
    return "close" in table.fields and numbers.is_number(line.cells[table.fields["close"]])


def _entries(table: FileTable) -> list[Row]:
    fields = table.fields
    read = {
        field: table.numbers(fields[field], strict=field != "cost_basis")
        for field in (*SIZES, "close", "cost_basis")
        if field in fields
    }
    money = [fields[field] for field in ("market_value", "close") if field in fields]
    entries = []
    for index, line in enumerate(table.lines):
        entry: Row = dict.fromkeys((*SIZES, "close", "cost_basis")) | {f: cells[index] for f, cells in read.items()}
        if entry["market_value"] is None and None not in (entry["quantity"], entry["close"]):
            entry["market_value"] = round(entry["quantity"] * entry["close"], 8)
        stated = text(line.cells[fields["currency"]]) if "currency" in fields else ""
        shown = [line.cells[column] for column in money[:1]] + [table.header[column] for column in money[:1]]
        entry["currency"] = stated if re.fullmatch("[A-Z]{2}[A-Zp]", stated) else numbers.currency(shown)
        entry["key"] = text(line.cells[fields["symbol"]])
        entry["name"] = text(line.cells[fields["name"]]) or None if "name" in fields else None
        entries.append(entry)
    return entries


def _is_cash(entry: Row) -> bool:
    """CASH and USD are also tickers, which have a price."""
    return bool(CASH.fullmatch(entry["key"])) and entry["close"] in (None, 1)


def _symbol(written: str) -> str:
    return re.sub(r"^([A-Z]+)[/. ]([AB])$", r"\1-\2", written.upper().removeprefix("$"))


def _merged(symbol: str, lots: list[Row]) -> Row:
    return {
        "key": symbol,
        "name": lots[0]["name"],
        "quantity": _sum(lots, "quantity"),
        "price": lots[0]["close"],
        "market_value": _sum(lots, "market_value"),
        "weight": _sum(lots, "weight"),
        "cost_basis": _sum(lots, "cost_basis"),
        "currency": lots[0]["currency"],
    }


def _sum(rows: list[Row], field: str) -> float | None:
    """Unknown if any part is."""
    parts = [row[field] for row in rows]
    return round(sum(parts), 8) if parts and None not in parts else None


def _weigh(rows: list[Row], invested: float | None, *, several_currencies: bool) -> str:
    """Set each row's weight, and say how."""
    field, whole = ("weight", _sum(rows, "weight")) if invested is None else ("market_value", invested)
    for row in rows:
        row["weight"] = row[field] / whole if whole and whole > 0 else None
    if whole and whole > 0:
        basis = "the file's weights" if invested is None else "market values"
        return f"Weights come from {basis}, leave out cash, and are scaled to sum to one."
    if several_currencies:
        return "The values are in several currencies, so there are no totals or weights. Add a column of weights."
    if whole is not None:
        return "Short positions outweigh long ones, so there are no weights."
    unvalued = [row["key"] for row in rows if row["market_value"] is None]
    return f"There are no weights, as the file gives no value for {some_of(unvalued, 12)}."
