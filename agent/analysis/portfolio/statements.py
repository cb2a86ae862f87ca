"""From a file to its portfolio, and from a portfolio to the statement of positions that other tools read."""

from __future__ import annotations

from datetime import date
from typing import Any

from agent.analysis.data import DataSource
from agent.analysis.portfolio.performance import measure
from agent.analysis.portfolio.results import Performance
from agent.evidence.result import Result, ToolError
from agent.market.files import positions
from agent.market.files.entries import Entry
from agent.market.files.reconciling import Exchange
from agent.market.files.transaction_results import transactions_in
from sandbox.vocabulary.notes import Note, of_kind


def measure_file(source: DataSource, name: str, currency: str | None = None, **terms: Any) -> Performance:
    """`terms` are those of `measure`. What the reader could not understand is among the notes."""
    read = source.call("read_transactions", name=name).result
    found = measure(source, transactions_in(read), currency=currency or read.values.get("currency"), **terms)
    found.notes[:0] = of_kind(read.notes, "suspect", "caveat")
    return found


def statement_of(source: DataSource, name: str, end: date | None) -> Result:
    """What a file's transactions leave held, as a file of positions is read."""
    found = measure_file(source, name, end=end)
    held = [each for each in found.holdings if each.quantity]
    if not held:
        raise ToolError(f"The transactions in {name} leave nothing held on {found.end}.")
    if found.cash is None:
        raise ToolError(f"The cash in {name} cannot be valued. {' '.join(found.notes[:2])}")
    money = {"currency": found.currency, "price_currency": found.currency}
    entries = [Entry(0, each.symbol, "", each.quantity, each.value, None, each.price, each.cost_basis) for each in held]
    entries.append(Entry(0, "Cash", market_value=found.cash, instrument="cash"))
    for entry in entries:
        vars(entry).update(money)
    statement = positions.of_entries(name, entries, Exchange(found.currency, {}))
    statement.values["as_of"] = str(found.end)
    statement.notes += of_kind(found.notes, "suspect", "bias")
    statement.notes += [note for note in of_kind(found.notes, "missing") if not note.fields]
    statement.notes.append(Note(f"These are the holdings that the transactions leave on {found.end}.", "caveat"))
    return statement
