"""Comparable companies' multiples on one day, and the price that they imply for the first."""

from __future__ import annotations

from agent.analysis.multiple_history import counts
from agent.analysis.peer_notes import FEW_PEERS
from agent.analyst.citing import blocks, day, listed, plain, remark, sentences, table
from agent.evidence.result import Evidence
from sandbox.vocabulary.multiples import (
    BASES,
    DEBT,
    ENTERPRISE_VALUE,
    MARKET_VALUE,
    MULTIPLES,
    PRICE,
    basis_label,
    on_basis,
)
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.notes import of_kind


def against_peers(compared: Evidence) -> str:
    values, rows = compared.result.values, compared.result.rows
    if "price_date" not in values:
        return ""
    year = values["calendar_year"]
    quotients = [
        table(
            f"{basis_label(basis, year).capitalize()} multiples, and the figures behind them",
            compared,
            [field for each in on_basis(basis) for field in (each.line_field, each.field)],
        )
        for basis in BASES
    ]
    past = [f"{each.field}_{ending}" for each in on_basis("ltm") for ending in ("5y_median", "vs_5y")]
    doubted = [note for note in of_kind(compared.result.notes, "doubtful") if note.mentions]
    return blocks(
        "## Valuation against peers",
        sentences(f"All multiples are on the prices of {day(values['price_date'])}.", _standing(compared)),
        _for_each_multiple(f"The price of {plain(values['subject'])} at its peers' medians", compared, "implied_price"),
        *map(remark, for_readers(doubted)),
        table("Market value and enterprise value", compared, (PRICE, MARKET_VALUE, DEBT, ENTERPRISE_VALUE)),
        *quotients,
        _for_each_multiple("The peers' medians", compared, "peer_median"),
        not any(row.get("ntm_eps_diluted") for row in rows) and "There are no estimates for forward multiples.",
        table("Each company against its own five years", compared, past)
        or "There is too little history to set each company against its own five years.",
    )


def _standing(compared: Evidence) -> str:
    """Where the price lies among those that the trailing medians imply."""
    values, subject = compared.result.values, compared.result.rows[0]
    name, trailing = plain(subject["key"]), on_basis("ltm")
    implied = {each.name: values[field] for each in trailing if counts(values, field := f"implied_price_{each.field}")}
    if not implied:
        return f"The peers' trailing medians give no sound price for {name}."
    below = [multiple for multiple, price in implied.items() if subject[PRICE] < price]
    above = [multiple for multiple, price in implied.items() if subject[PRICE] > price]
    sides = [f"{side} on {listed(names)}" for side, names in (("cheaper", below), ("dearer", above)) if names]
    return sentences(
        f"Against its peers' trailing medians, {name} is {', but '.join(sides) or 'in line'}.",
        max(values[f"peers_{each.field}"] for each in trailing) < FEW_PEERS
        and "With so few peers, that is a weak guide.",
    )


def _for_each_multiple(caption: str, compared: Evidence, prefix: str) -> str:
    fields = (f"{prefix}_{each.field}" for each in MULTIPLES)
    known = ",".join(field for field in fields if compared.result.values.get(field) is not None)
    return known and f"![{caption}](table:{compared.id}?fields={known})"
