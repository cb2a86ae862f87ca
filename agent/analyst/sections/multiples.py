"""Comparable companies' multiples on one day, and the price that they imply for the first."""

from __future__ import annotations

from agent.analysis.peer_notes import FEW_PEERS
from agent.analyst.citing import blocks, cite, day, plain, remark, sentences, table
from agent.evidence.result import Evidence
from sandbox.vocabulary.doubts import doubts_in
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
        sentences(f"All multiples are on the prices of {day(values['price_date'])}.", _range_implied(compared)),
        _implied_prices(compared),
        *map(remark, for_readers(doubted)),
        table("Market value and enterprise value", compared, (PRICE, MARKET_VALUE, DEBT, ENTERPRISE_VALUE)),
        *quotients,
        not any(row.get("ntm_eps_diluted") for row in rows) and "There are no estimates for forward multiples.",
        table("Each company against its own five years", compared, past)
        or "There is too little history to set each company against its own five years.",
    )


def _range_implied(compared: Evidence) -> str:
    values = compared.result.values
    fields = [f"implied_price_{each.field}" for each in on_basis("ltm")]
    sound = (cite(compared, field) for field in fields if field not in doubts_in(values))
    prices = sorted(filter(None, sound), key=lambda price: price.value)
    if not prices:
        return f"The peers' trailing medians give no sound price for {plain(values['subject'])}."
    implied = f"between {prices[0]} and {prices[-1]}" if len(prices) > 1 else prices[0]
    return sentences(
        f"At its peers' trailing medians, {plain(values['subject'])} would be worth {implied} a share.",
        f"Its price was {cite(compared, PRICE, compared.result.rows[0])}.",
        max(values[f"peers_{each.field}"] for each in on_basis("ltm")) < FEW_PEERS
        and "With so few peers, that is a weak guide.",
    )


def _implied_prices(compared: Evidence) -> str:
    values, subject = compared.result.values, compared.result.rows[0]
    lines = []
    for each in MULTIPLES:
        if level := cite(compared, f"peer_median_{each.field}"):
            own, peers = cite(compared, each.field, subject), cite(compared, f"peers_{each.field}")
            cells = (
                each.label(values["calendar_year"]),
                own,
                level,
                peers,
                cite(compared, f"implied_price_{each.field}"),
            )
            lines.append(f"| {' | '.join(str(cell or '–') for cell in cells)} |")
    header = f"| Multiple | {plain(subject['key'])} | Peers' median | Peers | Implied price |\n|---|--:|--:|--:|--:|"
    return "\n".join([header, *lines]) if lines else ""
