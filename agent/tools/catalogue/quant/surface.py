"""A volatility surface from listed options, or from an attached chain."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from pydantic import Field

from agent.analysis.histories import names_a_file
from agent.evidence.result import Calculation, Result, Row, ToolError
from agent.tools.arguments import SymbolOrFile
from agent.tools.catalogue.quant.running import Rate, check_fractions, compute, in_unit, quant_tool
from agent.tools.context import ToolContext
from sandbox.vocabulary.notes import of_kind
from sandbox.vocabulary.periods import ISO_DATE

WANTED_DAYS = (7, 30, 60, 90, 180, 270, 365, 730)
COLUMNS = {
    "kind": ("kind", "type", "option_type", "call_put", "put_call", "right"),
    "expiry": ("expiry", "expiration", "expiration_date", "expiry_date", "exp_date"),
    "strike": ("strike", "strike_price"),
    "bid": ("bid",),
    "ask": ("ask",),
}
KINDS = {"c": "call", "call": "call", "calls": "call", "p": "put", "put": "put", "puts": "put"}
METHOD = (
    "Black–Scholes implied volatility of the mid price of each out-of-the-money option, with T = calendar days / 365 "
    "and forward = spot × exp((rate − dividend_yield) T). Levels between strikes are interpolated linearly."
)
CONVENTION = (
    "atm_volatility is at the forward; volatility_90 and volatility_110 are at 90% and 110% of spot, and skew is their "
    "difference. In-the-money quotes are dropped by design. Early exercise is ignored."
)


@dataclass
class Chain:
    quotes: list[Row]
    spot: float | None
    today: str | None
    unit: str | None
    notes: list[str]


@quant_tool("implied volatility surface smile skew term structure 3D option chain")
def volatility_surface(
    context: ToolContext,
    symbol: SymbolOrFile,
    rate: Rate = 0.04,
    dividend_yield: Rate = 0.0,
    spot: Annotated[float | None, Field(description="Needed for a file")] = None,
    quote_date: Annotated[date | None, Field(description="Needed for a file")] = None,
) -> Result:
    """Implied volatility by strike and expiry, in 3D and as smiles, from a ticker's listed options or a file with the
    columns kind, expiry, strike, bid and ask. Bad quotes are dropped and counted."""
    check_fractions(1, rate=rate, dividend_yield=dividend_yield)
    chain = _attached_chain(context, symbol) if names_a_file(symbol) else _listed_chain(context, symbol)
    assumed = ["rate", "dividend_yield", *["spot"] * (spot is not None)]
    spot, today = chain.spot if spot is None else spot, str(quote_date) if quote_date else chain.today
    if spot is None or today is None:
        raise ToolError(
            "Give spot and quote_date: the underlying's price, and the date on which the quotes were taken."
        )
    terms = {"spot": spot, "rate": rate, "dividend_yield": dividend_yield}
    name = symbol if names_a_file(symbol) else symbol.upper()
    found = compute(context, "surface", name=name, chain=chain.quotes, today=today, **terms)
    found.values |= terms | {"symbol": name, "quote_date": today}
    if len(found.rows) == 1:
        chain.notes.append("Only one expiry has usable quotes, so there is a smile and no surface.")
    counts = [field for field in found.values if field.startswith("dropped_")]
    return found.result(
        f"{name} implied volatility",
        Calculation(method=METHOD, assumed=assumed),
        [*chain.notes, CONVENTION],
        in_unit(chain.unit, "spot forward") | in_unit("count", counts),
        as_of=today,
    )


def _listed_chain(context: ToolContext, symbol: str) -> Chain:
    nearest = context.call("get_option_chain", symbol=symbol).result
    today = date.fromisoformat((nearest.source.as_of or nearest.source.retrieved_at)[:10])
    expiries = [date.fromisoformat(day) for note in of_kind(nearest.notes, "expiries") for day in note.mentions]
    wanted = {min(expiries, key=lambda day: abs((day - today).days - days)) for days in WANTED_DAYS if expiries}
    rows, missing = list(nearest.rows), []
    for expiry in sorted(day for day in wanted if str(day) not in {row["expiry"] for row in nearest.rows}):
        try:
            rows += context.call("get_option_chain", symbol=symbol, expiry=expiry).result.rows
        except ToolError:
            missing.append(str(expiry))
    notes = [f"These expiries could not be fetched: {', '.join(missing)}."] if missing else []
    quotes = [{field: row.get(field) for field in COLUMNS} for row in rows]
    return Chain(quotes, nearest.values.get("spot"), str(today), nearest.units.get("spot"), notes)


def _attached_chain(context: ToolContext, name: str) -> Chain:
    table = context.call("read_file", name=name).result
    held = table.values.get("columns", [])
    columns = {field: next((each for each in names if each in held), "") for field, names in COLUMNS.items()}
    if lacking := [field for field, column in columns.items() if not column]:
        raise ToolError(f"{name} has no column for {', '.join(lacking)}. A chain needs: {', '.join(COLUMNS)}.")
    quotes = [{field: row[column] for field, column in columns.items()} for row in table.rows]
    for quote in quotes:
        kind, expiry = KINDS.get(str(quote["kind"]).lower()), ISO_DATE.match(str(quote["expiry"]))
        if not kind or not expiry or any(isinstance(quote[field], str) for field in ("strike", "bid", "ask")):
            raise ToolError(
                f"{name} has a row that cannot be read: {', '.join(map(str, quote.values()))}. Write call or put, the "
                "expiry as YYYY-MM-DD, and numbers for the strike, bid and ask."
            )
        quote.update(kind=kind, expiry=expiry[0])
    return Chain(quotes, None, None, table.units.get(columns["strike"]), [])
