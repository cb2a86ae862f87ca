"""Monte Carlo prices and GARCH volatility."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from agent.analysis.histories import by_name, one_history, source_notes
from agent.analysis.market_drift import market_rates
from agent.evidence.result import Calculation, Result, ToolError
from agent.tools.arguments import SymbolOrFile
from agent.tools.catalogue.quant.arguments import Start
from agent.tools.catalogue.quant.running import DEFAULT_SEED, Seed, check_fractions, compute, in_unit, quant_tool
from agent.tools.context import ToolContext
from sandbox.vocabulary.notes import Note

Estimated = Annotated[float | None, Field(description="Yearly fraction; default: from the history")]
DriftBasis = Annotated[
    Literal["history", "market"],
    Field(description="With no drift. market: the risk-free rate plus an equity premium. history: the past's own"),
]

GBM = (
    "Geometric Brownian motion: S_t = spot × exp((drift − volatility²/2) t + volatility × W_t), with t = days / "
    "days_per_year and antithetic draws. From history, volatility is the annualised standard deviation of log returns, "
    "and drift is their annualised mean plus half their variance."
)
MARKET_DRIFT = "That is historical_drift. The paths use risk_free_rate + risk_premium in its place."
GARCH = (
    "r_t = mu + e_t and variance_t = omega + alpha × e²_(t−1) + beta × variance_(t−1), fitted to simple returns by "
    "maximum likelihood. Long-run volatility is √(periods_per_year × omega / (1 − alpha − beta))."
)


@quant_tool(
    "Monte Carlo simulation GBM geometric Brownian motion forecast price range probability fan",
    core=True,
    keyed_by="member",
)
def simulate_paths(
    context: ToolContext,
    symbol: SymbolOrFile | None = None,
    days: Annotated[int, Field(ge=1, le=25_200, description="Trading days ahead")] = 252,
    paths: Annotated[int, Field(ge=100, le=20_000_000)] = 10_000,
    seed: Seed = DEFAULT_SEED,
    drift: Estimated = None,
    volatility: Estimated = None,
    spot: float | None = None,
    target: Annotated[float | None, Field(description="Gives the chance of ending above this price")] = None,
    start: Start = None,
    end: date | None = None,
    drift_basis: DriftBasis = "history",
) -> Result:
    """Monte Carlo of a price under geometric Brownian motion: percentiles and chance of loss, with a fan chart and
    a histogram. For a report set drift_basis to market, unless the user asks for history's drift or gives one."""
    check_fractions(5, drift=drift, volatility=volatility)
    given = [
        name for name, value in (("spot", spot), ("drift", drift), ("volatility", volatility)) if value is not None
    ]
    if not symbol and len(given) < 3:
        raise ToolError("Give a symbol, or else all of spot, drift and volatility.")
    histories = [one_history(context, symbol, start, end)] if symbol else []
    name, unit, currency = next(((each.name, each.unit, each.currency) for each in histories), (None, None, None))
    spot = histories[0].last_close if spot is None else spot
    terms = {"spot": spot, "days": days, "paths": paths, "seed": seed, "target": target}
    market = market_rates(context, histories[0]) if drift is None and drift_basis == "market" else None
    rates = {
        "drift": drift,
        "volatility": volatility,
        "market": market and (market.risk_free_rate, market.equity_premium),
    }
    found = compute(context, "simulate", histories=by_name(histories), unit=unit, **rates, **terms)
    echoed = {field: value for field, value in terms.items() if value is not None}
    found.values = {"symbol": name, "spot": spot} | found.values | echoed | {"currency": currency}
    found.values["drift_basis"] = drift_basis if drift is None else "given"
    assumed = [*given, "days", "paths", "seed", "target", "days_per_year", *(market.assumed if market else ())]
    notes = ["Drift and volatility are constant and returns lognormal, which understates extreme moves."]
    if market:
        notes.append(f"{market.explanation} Any dividends count as reinvested.")
    elif drift is None:
        notes.append("The drift is the window's own, and past returns are a weak guide.")
        notes.append(Note("Unless the user asked for history's drift, run again with drift_basis market.", "advice"))
    return found.result(
        f"{name or 'Price'} simulated {days:,} days ahead",
        Calculation(method=f"{GBM} {MARKET_DRIFT}" if market else GBM, seed=seed, assumed=assumed),
        source_notes(histories) + notes,
        in_unit(unit, "spot mean median p05 p25 p75 p95 target") | in_unit("fraction", "historical_drift risk_premium"),
    )


@quant_tool(
    "GARCH ARCH volatility forecast model clustering conditional variance persistence Student t", keyed_by="member"
)
def fit_garch(
    context: ToolContext,
    symbol: SymbolOrFile,
    distribution: Literal["normal", "t"] = "normal",
    horizon: Annotated[int, Field(ge=1, le=756, description="Periods of the data to forecast")] = 21,
    start: Start = None,
    end: date | None = None,
) -> Result:
    """Fit GARCH(1,1) with normal or Student's t shocks, and forecast volatility, with a chart."""
    history = one_history(context, symbol, start, end)
    found = compute(context, "garch", histories=by_name([history]), distribution=distribution, horizon=horizon)
    terms = {"distribution": distribution, "horizon": horizon, "currency": history.currency}
    found.values = {"symbol": history.name} | found.values | {"omega_percent": found.values["omega"] * 1e4} | terms
    convention = (
        "mu, omega, variance and half_life are per period, for returns as fractions; "
        "omega_percent is omega for returns in percent."
    )
    return found.result(
        f"{history.name} GARCH(1,1)",
        Calculation(method=GARCH, assumed=["horizon"]),
        [*source_notes([history]), "Volatilities are annualised.", Note(convention, "advice")],
        in_unit("ratio", "alpha omega_percent"),
    )
