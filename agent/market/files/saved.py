"""A saved portfolio as tools get it, and its positions as they are read from a file and written to one."""

from __future__ import annotations

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from agent.evidence.result import Result
from agent.market.files import positions
from agent.market.files.entries import Entry
from agent.market.files.reconciling import Exchange
from agent.market.files.sections import Sheet
from agent.market.files.table import text
from agent.market.files.transactions import Transaction
from sandbox.vocabulary.csv_cells import as_digits, as_text, from_text

CASH = "Cash"
HEADER = ["Symbol", "Name", "Quantity", "Market value", "Weight", "Cost basis", "Currency", "As of"]


class Position(NamedTuple):
    """`quantity` and `value` are as they stood on `day`. Only a `listed` one has prices in the market."""

    symbol: str
    day: date
    quantity: float | None = None
    value: float | None = None
    weight: float | None = None
    cost: float | None = None
    currency: str = ""
    listed: bool = True


@dataclass(frozen=True)
class SavedPortfolio:
    """It has positions or transactions, never both. `warnings` say what its files may have left wrong."""

    name: str
    currency: str
    positions: Sequence[Position] = ()
    transactions: Sequence[Transaction] = ()
    warnings: Sequence[str] = ()
    targets: dict[str, float] = field(default_factory=dict)


def positions_in(sheet: Sheet, read: Result, today: date) -> list[Position]:
    """`read` is the sheet as a tool reads it. Weights are kept only where a holding has no other size."""
    values, days = read.values, _days_by_symbol(sheet)
    day = date.fromisoformat(values["as_of"]) if values["as_of"] else today
    weighed = any(row["quantity"] is None and row["market_value"] is None for row in read.rows)
    held = [
        Position(
            from_text(row["key"]),
            days.get(row["key"], day),
            row["quantity"],
            row["market_value"],
            row["nav_weight"] if weighed else None,
            row["cost_basis"],
            row.get("currency") or values["currency"] or "",
            row["key"] not in values["unlisted"] and row.get("multiplier", 1) == 1,
        )
        for row in read.rows
    ]
    day = days.get(CASH, day)
    if weighed and values["cash_weight"]:
        return [*held, Position(CASH, day, None, values["cash"], values["cash_weight"], listed=False)]
    balances: dict[str, float] = defaultdict(float)
    for entry in positions.cash_lines(sheet):
        balances[entry.currency or values["currency"] or ""] += entry.market_value or 0
    return held + [
        Position(CASH, day, None, round(cash, 8), None, None, code, False) for code, cash in balances.items()
    ]


def _days_by_symbol(sheet: Sheet) -> dict[str, date]:
    """A download dates each line, since an edit makes one newer than the rest."""
    table = sheet.table()
    if table.header != HEADER:
        return {}
    days = table.dates(len(HEADER) - 1, None)
    return {text(line.cells[0] or line.cells[1]): day.date() for line, day in zip(table.lines, days, strict=True)}


def positions_csv(held: Sequence[Position]) -> bytes:
    """It reads back as the same positions. What has no prices is under Name, so that it is not taken for a ticker."""
    written = io.StringIO()
    writer = csv.writer(written, lineterminator="\n")
    writer.writerow(HEADER)
    for each in held:
        name = as_text(each.symbol)
        weight = "" if each.weight is None else f"{as_digits(round(100 * each.weight, 12))}%"
        sizes = [as_digits(each.quantity), as_digits(each.value), weight, as_digits(each.cost)]
        names = (name, "") if each.listed or name == CASH else ("", name)
        writer.writerow([*names, *sizes, each.currency, each.day])
    return written.getvalue().encode()


def as_result(name: str, held: Sequence[Position], prices: dict[str, tuple[float, str]], money: Exchange) -> Result:
    """The positions as a file of them is read. `prices` are by symbol, each with its currency."""
    entries = []
    for line, each in enumerate(held, 1):
        close, quoted_in = prices.get(each.symbol, (None, each.currency))
        entry = Entry(line, each.symbol, "", each.quantity, each.value, each.weight, close, each.cost)
        entry.currency, entry.price_currency, entry.has_symbol = each.currency, quoted_in, each.listed
        entry.instrument = "cash" if each.symbol == CASH else "other"
        entries.append(entry)
    return positions.of_entries(name, entries, money)
