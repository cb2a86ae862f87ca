"""Several companies' key metrics side by side."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from statistics import median

from agent.analysis.data import DataSource
from agent.analysis.peer_multiples import peer_multiples
from agent.analysis.peer_table import PeerMultiples
from agent.analysis.valuation import PRICE_RATIOS
from agent.evidence.result import Result, Row, Scope, ToolError
from sandbox.vocabulary.doubts import doubts_in, joined, with_doubts
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note, as_note, subjects_by_note

MOST_PEERS = 6
AMOUNTS = ("market_cap", "revenue")
RATIOS = (
    "revenue_growth",
    "gross_margin",
    "operating_margin",
    "net_margin",
    "pe_ratio",
    "ev_to_ebitda",
    "price_to_sales",
)


@dataclass
class Comparison:
    """A row for each company. `excluded` gives the reason for each that has none."""

    rows: list[Row]
    cells: dict[str, dict[str, Scope]]
    medians: dict[str, float | None]
    doubts_on_medians: dict[str, str]
    excluded: dict[str, str]
    notes: list[str]
    as_of: str | None
    against_peers: PeerMultiples


def compare(context: DataSource, symbols: list[str]) -> Comparison:
    """One symbol is compared with its peers."""
    symbols = list(dict.fromkeys(symbols))
    if len(symbols) == 1:
        symbols += _peers(context, symbols[0])
    found, excluded = context.for_each(symbols, _key_metrics)
    if len(found) < 2:
        raise ToolError(f"A comparison needs two companies with statements. {' '.join(list(excluded.values())[:3])}")
    fields = ("period_end", "currency", *AMOUNTS, *RATIOS)
    rows: list[Row] = [_row(symbol, result.values, fields) for symbol, result in found.items()]
    known = {field: [row[field] for row in rows if row[field] is not None] for field in RATIOS}
    medians = {field: median(values) if values else None for field, values in known.items()}
    doubts = {field: joined(doubts_in(row).get(field, "") for row in rows) for field in RATIOS}
    notes = [f"Left out: {symbol}. {reason}" for symbol, reason in excluded.items()]
    if len({row["currency"] for row in rows}) > 1:
        notes.append("Market cap and revenue are in each row's own currency, so compare only the ratios.")
    ends = sorted((date.fromisoformat(row["period_end"]), row["key"]) for row in rows)
    if (ends[-1][0] - ends[0][0]).days > 190:
        (oldest, behind), (newest, ahead) = ends[0], ends[-1]
        apart = f"The periods are far apart: {behind}'s ends on {oldest}, and {ahead}'s on {newest}."
        notes.append(Note(apart, "periods_apart"))
    against_peers = peer_multiples(context, found)
    own_notes = {
        symbol: [note for note in map(as_note, result.notes) if note.is_about(*AMOUNTS, *RATIOS)]
        + against_peers.source_notes.get(symbol, [])
        for symbol, result in found.items()
    }
    for note, names in subjects_by_note(own_notes).items():
        about = [*note.fields, *(f"median_{field}" for field in note.fields)]
        notes.append(note.but(f"{some_of(names)}: {note}", fields=about, rows=[*names, ""]))
    as_of = max(filter(None, (result.source.as_of for result in found.values())), default=None)
    cells = {symbol: _times(result.values) for symbol, result in found.items()}
    return Comparison(rows, cells, medians, doubts, excluded, notes, as_of, against_peers)


def _row(symbol: str, metrics: Row, fields: tuple[str, ...]) -> Row:
    doubts = {field: f"{symbol}: {reason}" for field, reason in doubts_in(metrics).items()}
    return with_doubts({"key": symbol, **{field: metrics.get(field) for field in fields}}, doubts)


def _times(metrics: Row) -> dict[str, Scope]:
    """Each company has its own twelve months, and what rests on its price is of that price's day."""
    reported, priced = Scope(period=metrics["period"], end=metrics["period_end"]), Scope(end=metrics["price_date"])
    return {field: priced if field in ("market_cap", *PRICE_RATIOS) else reported for field in (*AMOUNTS, *RATIOS)}


def _key_metrics(context: DataSource, symbol: str) -> Result:
    return context.call("get_key_metrics", symbol=symbol).result


def _peers(context: DataSource, symbol: str) -> list[str]:
    try:
        rows = context.call("get_peers", symbol=symbol).result.rows
    except ToolError as error:
        raise ToolError(f"{error} Name the companies to compare {symbol} with.") from None
    return [row["key"] for row in rows if row["key"] != symbol][:MOST_PEERS]
