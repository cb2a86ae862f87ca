"""A portfolio's transactions, and the plain CSV that holds them. `files.read_transactions` gets them from a file."""

from __future__ import annotations

import csv
import datetime
import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from sandbox.vocabulary.csv_cells import as_digits, as_text

Kind = Literal[
    "buy",
    "sell",
    "short",  # a sale of borrowed shares, which a purchase covers
    "dividend",
    "interest",
    "fee",
    "tax",
    "deposit",
    "withdrawal",
    "transfer_in",  # shares that join at their market value, as an opening position does
    "transfer_out",
    "split",
    "corporate_action",  # shares or cash from a merger, a spin-off or an expiry, which is no money put in
    "exchange",  # one side of a change of currency
]
KINDS: tuple[Kind, ...] = get_args(Kind)
TRADES: tuple[Kind, ...] = ("buy", "sell", "short")
TRANSFERS: tuple[Kind, ...] = ("transfer_in", "transfer_out")
PLAIN_HEADER = ("Date", "Type", "Symbol", "Quantity", "Price", "Amount", "Fee", "Currency")
MAX_TRANSACTIONS = 100_000


@dataclass(frozen=True, slots=True)
class Transaction:
    """`amount` is the change in cash, after the `fee` that it includes. Money is in whole units of `currency`.

    `quantity` is in shares as they stood that day, and is positive. Only a split and a corporate action give it a
    sign: the shares gained or lost. A split may instead give its `ratio`, in new shares for each old one.
    The `price` of a transfer in is what each share once cost, where that is known.
    Two transactions that say the same are equal, whichever `line` of a file each came from.
    """

    date: datetime.date
    kind: Kind
    symbol: str = ""
    quantity: float = 0.0
    price: float | None = None
    amount: float = 0.0
    fee: float = 0.0
    currency: str | None = None
    ratio: float | None = None
    line: int = field(default=0, compare=False)

    @property
    def shares_gained(self) -> float:
        return -self.quantity if self.kind in ("sell", "short", "transfer_out") else self.quantity


class Unread(NamedTuple):
    """A line that was not understood, as it was written, and why."""

    line: int
    text: str
    reason: str


@dataclass
class Activity:
    """What a file holds, oldest first."""

    transactions: list[Transaction] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def label(kind: Kind) -> str:
    return kind.replace("_", " ").capitalize()


def plain_csv(transactions: Iterable[Transaction]) -> bytes:
    """The plain format, which reads back as the same transactions."""
    written = io.StringIO()
    writer = csv.writer(written, lineterminator="\n")
    writer.writerow(PLAIN_HEADER)
    for each in transactions:
        quantity = f"{as_digits(each.ratio)}-for-1" if each.ratio else as_digits(each.quantity or None)
        figures = map(as_digits, (each.price, each.amount, each.fee or None))
        kind = label(each.kind) + " refund" * (each.kind in ("fee", "tax") and each.amount > 0)
        writer.writerow([each.date, kind, as_text(each.symbol), quantity, *figures, each.currency or ""])
    return written.getvalue().encode()
