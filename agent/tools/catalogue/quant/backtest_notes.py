"""What a reader must know about the holdings and the prices behind a backtest."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from agent.analysis.histories import History, between, source_notes
from agent.analysis.holdings import Holdings
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note, as_note, of_kind

SURVIVORSHIP = Note(
    "Survivorship bias: these holdings were chosen today, from what survived. Companies and funds that failed or were "
    "delisted are missing, so the result probably flatters what anyone could have earned.",
    "bias",
)


def biases(histories: Sequence[History], is_a_list: bool) -> list[str]:
    notes: list[str] = [SURVIVORSHIP] * is_a_list
    if lacking := [each.name for each in histories if of_kind(each.notes, "no_dividends")]:
        text = (
            f"Dividends may be missing: there is no dividend-adjusted close for {some_of(lacking, 12)}. Unless the "
            "prices already count them, returns are too low by about the dividend yield each year."
        )
        notes.append(Note(text, "bias"))
    return notes


def on_holdings(holdings: Holdings) -> list[str]:
    """Other tools leave a portfolio's cash idle, and say so."""
    own = "Weights are today's shares of net asset value. Cash, and what could not be priced, earns the cash rate."
    return [own if "cash_rate" in as_note(note).mentions else note for note in holdings.warnings()]


def on_weights(weights: dict[str, float] | None) -> list[str]:
    if not weights:
        return []
    shares, cash = [f"{name} {weight:.1%}" for name, weight in weights.items()], 1 - sum(weights.values())
    return [f"Weights: {some_of(shares, 12)}.{f' The other {cash:.1%} is cash.' * (cash > 0.0005)}"]


def on_sources(histories: Sequence[History], first: date, last: date | None) -> list[str]:
    """Less the flaws outside these dates, and what `biases` has said."""
    notes = source_notes([between(each, str(first), str(last or date.max)) for each in histories])
    return [note for note in notes if not of_kind([note], "no_dividends")]
