"""Transactions as evidence, from which a calculation on them can be replayed."""

from __future__ import annotations

from datetime import date

from agent.evidence.result import Result, Source
from agent.market.files.transactions import Activity, Transaction
from sandbox.vocabulary.notes import Note

FIELDS = ("date", "type", "symbol", "quantity", "price", "amount", "fee", "currency", "ratio", "line")
MOST_NAMED = 10


def as_result(name: str, found: Activity, until: date | None = None, currency: str | None = None) -> Result:
    """Transactions after `until` are withheld. `currency` is the one that the portfolio is reported in, if chosen."""
    kept = [each for each in found.transactions if each.date <= (until or date.max)]
    rows = [
        {"key": str(number), "date": str(each.date), "type": each.kind}
        | {field: getattr(each, field) for field in FIELDS[2:]}
        for number, each in enumerate(kept, 1)
    ]
    notes = [*unread_notes(found), *found.notes]
    if later := len(found.transactions) - len(kept):
        notes.append(f"Transactions after {until} are withheld: {later:,}.")
    values = {"kind": "transactions", "row_count": len(rows), "unread": len(found.unread), "columns": list(FIELDS)}
    dates = {"first_date": rows[0]["date"], "last_date": rows[-1]["date"]} if rows else {}
    money = {"price": "{currency}/share", "amount": "{currency}", "fee": "{currency}"}
    return Result(
        title=f"Transactions in {name}",
        values=values | dates | {"currency": currency},
        rows=rows,
        keyed_by="member",
        units=money | {"row_count": "count", "unread": "count", "line": "count", "quantity": "shares"},
        source=Source(provider="file", as_of=dates.get("last_date")),
        notes=notes,
    )


def transactions_in(read: Result) -> list[Transaction]:
    return [
        Transaction(date.fromisoformat(row["date"]), row["type"], *(row[field] for field in FIELDS[2:]))
        for row in read.rows
    ]


def unread_notes(found: Activity) -> list[Note]:
    """Every line is named by its number, and the first few with their reasons."""
    notes = [f"Line {each.line} is left out: {each.reason}." for each in found.unread[:MOST_NAMED]]
    if rest := found.unread[MOST_NAMED:]:
        numbers = ", ".join(str(each.line) for each in rest[:200]) + " and others" * (len(rest) > 200)
        notes.append(f"{len(rest):,} more lines were not understood and are left out: {numbers}.")
    return [Note(" ".join(notes), "suspect")] if notes else []
