"""What a reader must know about how a backtest treated its data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import pandas as pd

from sandbox.quant.backtesting.outcome import Outcome
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note

MOST_NAMED = 12
_collected: ContextVar[list[list[Note]] | None] = ContextVar("notes", default=None)


@contextmanager
def collecting_notes() -> Iterator[list[list[Note]]]:
    """Yields a list that gains the notes of each backtest and sweep that finishes within it."""
    token = _collected.set(collected := list[list[Note]]())
    try:
        yield collected
    finally:
        _collected.reset(token)


def collect(notes: list[Note]) -> None:
    if (collected := _collected.get()) is not None:
        collected.append(list(notes))


def merged(collected: list[list[Note]]) -> list[str]:
    """Each note once, with those that hold for every test first."""
    counts, total = Counter(note for notes in collected for note in dict.fromkeys(notes)), len(collected)
    return [note if n == total else f"In {n:,} of {total:,} tests: {note}" for note, n in counts.most_common()]


def notes_on(outcome: Outcome) -> list[Note]:
    return [Note(text, "caveat") for text in (*_on_gaps(outcome), *_on_money(outcome))]


def _on_gaps(outcome: Outcome) -> Iterator[str]:
    panel, first = outcome.account.panel, outcome.first
    late, ended, halted, closed, absent = [], [], [], [], []
    for column in panel.gapped:
        name, quoted, live = panel.names[column], panel.quoted[outcome.rows, column], panel.live[outcome.rows, column]
        priced = np.flatnonzero(quoted)
        if not len(priced):
            absent.append(name)
            continue
        if not live[0]:
            late.append(f"{name} on {panel.date(first + priced[0])}")
        if not live[-1]:
            ended.append(f"{name} on {panel.date(first + priced[-1])}")
        between = slice(priced[0], priced[-1])
        if not live[between].all():
            stop = priced[0] + int((~live[between]).argmax())
            halted.append(f"{name} after {panel.date(first + priced[priced < stop][-1])}")
        if missing := int((live & ~quoted)[: None if live[-1] else priced[-1]].sum()):
            closed.append(f"{name} on {missing:,} {'day' if missing == 1 else 'days'}")
    if absent:
        yield f"There are no prices within the test for {_listed(absent)}."
    if late:
        yield f"Prices start after the test does: {_listed(late)}. An asset is not held before its first price."
    if ended:
        yield (
            f"Prices end before the test does: {_listed(ended)}. A holding is sold at its last price once it has had "
            f"none for over {panel.longest_closure} days, which flatters the result if the company failed."
        )
    if halted:
        yield (
            f"Prices stop for over {panel.longest_closure} days and then resume: {_listed(halted)}. "
            "A holding is sold at its last price, so the move across the gap is not counted."
        )
    if closed:
        yield (
            f"The calendars differ, and there is no price for {_listed(closed)}. On such a day an asset keeps its last "
            "price, and its trades wait for its next one."
        )


def _on_money(outcome: Outcome) -> Iterator[str]:
    account, book = outcome.account, outcome.book
    panel, terms = account.panel, account.terms
    cash = outcome.cash[:-1] / outcome.value[:-1]
    if not book.traded.any():
        yield "Nothing was ever bought: the rule kept the whole account in cash."
    if outcome.is_ruined:
        yield f"Everything was lost on {panel.date(book.last)}, so the test ends there. Any debt left is not shown."
    elif outcome.value[-1] == 0:
        yield (
            f"Withdrawals used up the account on {panel.date(book.last)}, so the test ends there. Returns are "
            "time-weighted, and money taken out is not a loss."
        )
    if cash.min() < -0.01:
        yield (
            f"The account borrows up to {-cash.min():.0%} of its value, at {terms.borrow_rate:.2%} a year above the "
            "cash rate. Margin calls are not modelled."
        )
    if book.units.min() < 0:
        yield (
            f"Short positions pay an assumed {terms.borrow_rate:.2%} a year to borrow. Shares that are hard to borrow "
            "cost far more, and can be recalled."
        )
    if isinstance(terms.cash_rate, pd.Series):
        if np.isnan(account.rates[outcome.first]):
            since = terms.cash_rate.dropna().index.min()
            yield f"There is no cash rate before {since!s:.10}, so cash earns nothing until then."
    elif not terms.cash_rate and cash.mean() > 0.01:
        yield f"Cash, on average {cash.mean():.0%} of the account, earns nothing, since the cash rate is zero."


def _listed(items: list[str]) -> str:
    return some_of(items, MOST_NAMED)
