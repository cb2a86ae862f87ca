"""A table of comparable companies."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from statistics import median
from typing import Annotated

from pydantic import BeforeValidator, Field

from agent.analysis.histories import listed
from agent.analysis.holdings import FETCHES_AT_ONCE, as_list
from agent.evidence.result import Calculation, Result, Row, ToolError
from agent.tools.arguments import Symbol
from agent.tools.catalogue.quant.running import Computed, compute, in_unit, quant_tool
from agent.tools.context import ToolContext
from agent.tools.registry import served

MOST_PEERS = 6
AMOUNTS = ("market_cap", "revenue")
SHARES = ("revenue_growth", "gross_margin", "operating_margin", "net_margin")
MULTIPLES = ("pe_ratio", "ev_to_ebitda", "price_to_sales")
CHARTED = {
    "pe_ratio": "P/E",
    "ev_to_ebitda": "EV to EBITDA",
    "revenue_growth": "Revenue growth",
    "operating_margin": "Operating margin",
    "net_margin": "Net margin",
    "gross_margin": "Gross margin",
}
METHOD = (
    "Each row is that company's key metrics for its latest twelve months. A median is over the companies that have the "
    "figure; a multiple of a loss is null."
)


@quant_tool(
    "comps comparable companies peer comparison relative valuation multiples competitors margins side by side",
    available=served("income_statement"),
)
def compare_companies(
    context: ToolContext, symbols: Annotated[list[Symbol], BeforeValidator(as_list), Field(min_length=1, max_length=20)]
) -> Result:
    """Size, growth, margins and multiples of several companies, with medians and a chart. One symbol is compared
    with its peers."""
    symbols = list(dict.fromkeys(symbols))
    if len(symbols) == 1:
        symbols += _peers(context, symbols[0])
    found, excluded = _key_metrics(context, symbols)
    if len(found) < 2:
        raise ToolError(f"A comparison needs two companies with statements. {' '.join(list(excluded.values())[:3])}")
    fields = ("period_end", "currency", *AMOUNTS, *SHARES, *MULTIPLES)
    rows: list[Row] = [{"key": symbol, **{f: result.values.get(f) for f in fields}} for symbol, result in found.items()]
    known = {field: [row[field] for row in rows if row[field] is not None] for field in (*SHARES, *MULTIPLES)}
    medians = {field: median(values) if values else None for field, values in known.items()}
    units = in_unit("fraction", SHARES) | in_unit("multiple", MULTIPLES)
    panels = [
        {"field": field, "title": title, "unit": units[field], "median": medians[field]}
        for field, title in CHARTED.items()
        if known[field]
    ]
    figures = compute(context, "comparables", rows=rows, panels=panels[:4]).figures if panels else []
    values = {f"median_{field}": value for field, value in medians.items()}
    values |= {"companies": len(rows), "excluded": ", ".join(excluded) or None}
    notes = [f"Left out: {symbol}. {reason}" for symbol, reason in excluded.items()]
    if len({row["currency"] for row in rows}) > 1:
        notes.append("Market cap and revenue are in each row's own currency, so compare only the ratios.")
    ends = sorted((date.fromisoformat(row["period_end"]), row["key"]) for row in rows)
    if (ends[-1][0] - ends[0][0]).days > 190:
        (oldest, behind), (newest, ahead) = ends[0], ends[-1]
        notes.append(f"The periods are far apart: {behind}'s ends on {oldest}, and {ahead}'s on {newest}.")
    subjects: dict[str, list[str]] = {}
    for symbol, result in found.items():
        for note in (note for note in result.notes if not note.startswith("eps_")):
            subjects.setdefault(note, []).append(symbol)
    notes += [f"{listed(names)}: {note}" for note, names in subjects.items()]
    units |= {f"median_{field}": unit for field, unit in units.items()} | in_unit("{currency}", AMOUNTS)
    as_of = max(filter(None, (result.source.as_of for result in found.values())), default=None)
    comparison = Computed(values, rows, notes, figures, {})
    return comparison.result(f"{listed(list(found))} compared", Calculation(method=METHOD), units=units, as_of=as_of)


def _peers(context: ToolContext, symbol: str) -> list[str]:
    try:
        rows = context.call("get_peers", symbol=symbol).result.rows
    except ToolError as error:
        raise ToolError(f"{error} Name the companies to compare {symbol} with.") from None
    return [row["key"] for row in rows if row["key"] != symbol][:MOST_PEERS]


def _key_metrics(context: ToolContext, symbols: list[str]) -> tuple[dict[str, Result], dict[str, str]]:
    found, excluded = {}, {}
    with ThreadPoolExecutor(FETCHES_AT_ONCE) as pool:
        calls = {
            each: pool.submit(replace(context, inputs={}).call, "get_key_metrics", symbol=each) for each in symbols
        }
    for symbol, call in calls.items():
        try:
            found[symbol] = context.evidence(call.result().id).result
        except ToolError as error:
            excluded[symbol] = str(error)
    return found, excluded
