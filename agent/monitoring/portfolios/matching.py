"""Which lines of a file a portfolio has already."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Sequence

from agent import models
from agent.loop.portfolios import TRANSACTION_FIELDS
from agent.market.files.transactions import Transaction


def fingerprint(line: Transaction | models.Transaction) -> str:
    """Price and fee are left out, since two exports of one trade may round them apart, or leave them out."""
    sizes = (f"{line.quantity + 0.0:.6f}", f"{round(line.amount, 2) + 0.0:.2f}", f"{line.ratio or 0:.6f}")
    return "|".join((str(line.date), line.kind, line.symbol, *sizes, line.currency or ""))


def matches(portfolio: models.Portfolio | None, lines: Sequence[Transaction]) -> list[int | None]:
    """For each line, the id of the stored transaction that it repeats. Each is matched once, so that the second of
    two identical trades in a file is new unless the portfolio has both."""
    as_stored, as_imported = defaultdict[str, deque[int]](deque), defaultdict[str, deque[int]](deque)
    stored = portfolio.transactions.values_list("id", "imported_as", *TRANSACTION_FIELDS) if portfolio else []
    for number, original, *fields in stored:
        as_stored[fingerprint(Transaction(*fields))].append(number)
        if original:
            as_imported[original].append(number)
    taken: set[int] = set()

    def take(key: str) -> int | None:
        for waiting in (as_stored[key], as_imported[key]):
            while waiting:
                if (number := waiting.popleft()) not in taken:
                    taken.add(number)
                    return number
        return None

    return [take(fingerprint(line)) for line in lines]
