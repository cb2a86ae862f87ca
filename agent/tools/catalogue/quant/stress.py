"""Today's portfolio through past episodes and typed shocks."""

from datetime import date, timedelta
from itertools import accumulate
from typing import Annotated, Any

from pydantic import Field

from agent.analysis.episodes import EPISODES, Episode, EpisodeName
from agent.analysis.histories import History, by_name, fetch_history, source_notes
from agent.analysis.holdings import AMOUNTS, Holdings, load_holdings, to_one_currency
from agent.evidence.result import Calculation, Result, Scope, ToolError
from agent.market.factors import FACTORS
from agent.tools.arguments import SymbolOrFile, check_dates
from agent.tools.catalogue.quant.arguments import Symbols, Weights, chosen
from agent.tools.catalogue.quant.risk import OnBasis
from agent.tools.catalogue.quant.running import compute, in_unit, quant_tool
from agent.tools.catalogue.quant.yardsticks import fetch_benchmark
from agent.tools.context import ToolContext
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note

METHOD = (
    "Today's weights are held unchanged through each episode, and each holding earns its own total return. One with "
    "no prices then earns its beta times each of the benchmark's returns, compounded. Under a shock, a holding that is "
    "not named moves by its slopes on all the shocked series together. Slopes are from the last three years of returns."
)
ESTIMATES = (
    "An estimate has only the part of a holding's move that follows the benchmark or the shock, at recent "
    "sensitivities. Real losses can be much larger."
)
LARGEST_RATE_SHOCK = 0.1
Shocks = Annotated[
    dict[str, float] | None,
    Field(
        max_length=8,
        description='Moves that happen together, as fractions: {"market": -0.2, "rates": 0.01}. A name is market, '
        "rates (the 10-year yield), a factor such as value, a holding or any ticker",
    ),
]


@quant_tool(
    "stress test scenario crash crisis 2008 covid dot-com bear market shock what if falls rates rise portfolio loss",
    keyed_by="member",
    digest_limit=5_000,
)
def stress_test(
    context: ToolContext,
    symbol: SymbolOrFile | None = None,
    symbols: Symbols | None = None,
    weights: Weights = None,
    episodes: Annotated[list[EpisodeName] | None, Field(description="Default: all, if nothing else is asked")] = None,
    shocks: Shocks = None,
    start: Annotated[date | None, Field(description="With end, an episode of your own")] = None,
    end: date | None = None,
    knock_on: Annotated[bool, Field(description="Whether holdings that are not shocked follow those that are")] = True,
    benchmark: Annotated[SymbolOrFile | None, Field(description="The market. Default: SPY")] = None,
    portfolio_value: Annotated[float | None, Field(gt=0)] = None,
    basis: OnBasis = "invested",
) -> Result:
    """Today's holdings through past crashes and through typed shocks. A row for each scenario, which names the holdings
    that had to be estimated, then one for each holding in it, keyed as covid:AAPL. Losses are negative."""
    past = _episodes(context, episodes, start, end, usual=not shocks)
    holdings = load_holdings(context, chosen(symbol, symbols), None, None, several=bool(symbols), basis=basis)
    holdings.weigh(weights)
    to_one_currency(context, holdings, None, None)
    market, notes = fetch_benchmark(context, benchmark, holdings.currency)
    shock = _shock(context, holdings, market, shocks, knock_on) if shocks else None
    found = compute(
        context,
        "stress",
        histories=by_name(holdings.histories),
        weights=holdings.weights or {holdings.names[0]: 1.0},
        benchmark=by_name([market] if market else []),
        episodes={key: episode._asdict() for key, episode in past.items()},
        shock=shock,
    )
    value = holdings.value = portfolio_value or holdings.value
    totals = [row for row in found.rows if "scenario" not in row and row["scenario_return"] is not None]
    for row in found.rows if value else ():
        share = row.get("contribution", row["scenario_return"])
        row["gain_or_loss"] = None if share is None else share * value
    worst = min(totals, key=lambda row: row["scenario_return"])
    found.values = {"worst_scenario": worst["label"], "stressed_return": worst["scenario_return"]}
    found.values["stressed_return_amount"] = worst.get("gain_or_loss")
    found.values |= {"benchmark": market and market.name} | holdings.summary() | {"portfolio_value": value}
    for row in (row for row in totals if row["estimated"]):
        names = row["estimated"].split(", ")
        keys = [row["key"], *(f"{row['key']}:{name}" for name in names)]
        scenario = "The shock" if row["key"] == "shock" else row["label"]
        notes.append(Note(f"{scenario}: estimated for {some_of(names, 12)}.", "caveat", rows=keys))
    notes += [ESTIMATES] * any(row["estimated"] for row in totals)
    for key, reason in found.extras["gaps"].items():
        notes.append(Note(f"{past[key].label}: {reason}", "missing", ["scenario_return"], [key]))
    found.notes[:0] = holdings.warnings()
    result = found.result(
        f"{'Portfolio' if holdings.weights else holdings.names[0]} stress test",
        Calculation(method=METHOD, assumed=["portfolio_value"] * bool(portfolio_value)),
        [*notes, *source_notes([*holdings.histories, *filter(None, [market])])],
        in_unit("fraction", "scenario_return stressed_return benchmark_return estimated_weight contribution")
        | {"r_squared": "fraction"}
        | in_unit(holdings.currency, f"gain_or_loss stressed_return_amount {AMOUNTS}"),
        as_of=min(each.last_date for each in holdings.histories),
    )
    result.columns = {"label": Scope(label="Scenario or holding"), "scenario_return": Scope(label="Return")}
    return result


def _episodes(
    context: ToolContext, names: list[EpisodeName] | None, start: date | None, end: date | None, usual: bool
) -> dict[str, Episode]:
    if bool(start) != bool(end):
        raise ToolError("An episode of your own needs both a start and an end.")
    check_dates(start, end, context.as_of)
    known = str(context.as_of or date.max)
    past: dict[str, Episode] = {name: EPISODES[name] for name in names or ()}
    if start:
        past["custom"] = Episode(f"{start} to {end}", str(start), str(end))
    if late := [episode.label for episode in past.values() if episode.end > known]:
        raise ToolError(f"{late[0]} ended after {known}, the date to which this run is pinned, so it is withheld.")
    if not past and usual:
        past = {name: episode for name, episode in EPISODES.items() if episode.end <= known}
    if not past and usual:
        raise ToolError(f"No named episode had ended by {known}. Give a start and an end, or shocks.")
    return past


def _shock(
    context: ToolContext, holdings: Holdings, market: History | None, shocks: dict[str, float], knock_on: bool
) -> dict[str, Any]:
    held = {each.name.upper(): each for each in holdings.histories}
    since = date.fromisoformat(min(each.last_date for each in holdings.histories)[:10]) - timedelta(3 * 366)
    moves, drivers, words = {}, {}, []
    for typed, move in shocks.items():
        name = typed.strip().lower()
        if name == "rates" and abs(move) > LARGEST_RATE_SHOCK:
            raise ToolError(f"A change in rates of {move:g} means {move:,.0%}. Give a fraction: 0.01 for one point.")
        if not -1 <= move <= 5:
            raise ToolError(f"A shock of {move:g} to {typed} means {move:,.0%}. Give a fraction: -0.2 for a 20% fall.")
        words.append(f"Rates {move * 10_000:+g} bp" if name == "rates" else f"{typed.strip()} {move * 100:+g}%")
        if own := held.get(typed.strip().upper()):
            name, prices = own.name, own.prices
        elif not knock_on:
            raise ToolError(f"{typed} is not held, so with knock_on off its shock would move nothing.")
        elif name == "market":
            if market is None:
                raise ToolError("A shock to the market needs a benchmark with prices. Name one, or attach its file.")
            name, prices = market.name, market.prices
        else:
            prices = _levels(context, name, typed, since)
        if name in moves:
            raise ToolError(f"{name} is shocked twice. Give it one move.")
        moves[name], drivers[name] = move, prices
    label = ", ".join(words)
    return {"label": label[0].upper() + label[1:], "moves": moves, "drivers": drivers if knock_on else {}}


def _levels(context: ToolContext, name: str, typed: str, since: date) -> dict[str, float]:
    """The history of what is shocked, as a yield or a price."""
    if name == "rates":
        yields = context.call("get_yield_history", start=since, end=since + timedelta(3 * 366)).result.rows
        return {row["key"]: row["year_10"] for row in yields if row.get("year_10") is not None}
    if name not in FACTORS:
        return fetch_history(context, typed, None, None).prices
    factors = context.call("get_factor_returns", model="ff5_momentum" if name == "momentum" else "ff5", start=since)
    if factors.result.values["frequency"] != "daily":
        raise ToolError(f"A shock to {name} needs daily factors, and only monthly samples are at hand.")
    rows = [row for row in factors.result.rows if row[name] is not None]
    levels = accumulate((1 + row[name] for row in rows), lambda level, growth: level * growth)
    return {row["key"]: level for row, level in zip(rows, levels, strict=True)}
