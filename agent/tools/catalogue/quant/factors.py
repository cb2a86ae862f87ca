"""The exposure of a symbol or a portfolio to Fama and French's factors."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
from statistics import median
from typing import Annotated

from pydantic import Field

from agent.analysis.histories import History, by_name, default_years, in_window, source_notes
from agent.analysis.holdings import AMOUNTS, load_holdings, to_one_currency
from agent.evidence.result import Calculation, Result, ToolError
from agent.market.factors import MODEL_NAMES, MODELS, Frequency, Model
from agent.tools.arguments import SymbolOrFile, check_dates
from agent.tools.catalogue.quant.arguments import Start, Symbols, Weights, chosen
from agent.tools.catalogue.quant.risk import REBALANCED, OnBasis
from agent.tools.catalogue.quant.running import compute, in_unit, quant_tool
from agent.tools.context import ToolContext
from agent.tools.registry import served
from sandbox.vocabulary.currencies import whole_currency
from sandbox.vocabulary.notes import Note

METHOD = (
    "Least squares of simple returns over the one-month bill on the factors, with Newey–West standard errors. Alpha "
    "and each contribution (loading × the factor's mean return) are yearly, and add up to the mean excess return. "
    "The shares of variance add up to R²."
)
ABROAD = (
    "The factors are of US shares, in dollars, so prices were converted to dollars. A market that closes at another "
    "hour gives daily loadings that are too small: monthly returns are safer."
)
UNITS = (
    in_unit("ratio", "loading standard_error t_statistic alpha_t_statistic latest_loading lowest_loading")
    | in_unit("ratio", "highest_loading")
    | in_unit("fraction", "r_squared excess_return residual_volatility factor_return contribution")
    | in_unit("fraction", "share_of_variance share_of_return alpha_share_of_return")
    | in_unit("count", "lags window")
)


@quant_tool(
    "Fama French factor model regression loadings exposure alpha CAPM three five size value momentum tilt style "
    "attribution rolling",
    keyed_by="member",
    available=served("factor_returns"),
)
def factor_exposure(
    context: ToolContext,
    symbol: SymbolOrFile | None = None,
    symbols: Symbols | None = None,
    weights: Weights = None,
    model: Annotated[Model | None, Field(description="Default: ff5")] = None,
    start: Start = None,
    end: date | None = None,
    frequency: Frequency = "daily",
    window: Annotated[int | None, Field(ge=24, le=5_000, description="Returns in each rolling regression")] = None,
    basis: OnBasis = "invested",
) -> Result:
    """Regress a symbol, a weighted list or a portfolio on Fama and French's factors: loadings with robust
    t-statistics, alpha, R², the share of return that each explains, and rolling loadings, with charts."""
    check_dates(start, end, context.as_of)
    holdings = load_holdings(context, chosen(symbol, symbols), start, end, several=bool(symbols), basis=basis)
    holdings.weigh(weights)
    abroad = any(whole_currency(each.currency or "USD")[0] != "USD" for each in holdings.histories)
    in_dollars = replace(holdings, histories=list(holdings.histories), currency="USD")
    to_one_currency(context, in_dollars, start, end)
    histories = in_window(in_dollars.histories, start, end, None)
    factors = _factors(context, histories, model, "monthly" if _is_monthly(histories[0]) else frequency)
    monthly, used = factors.values["frequency"] == "monthly", factors.values["model"]
    last = min(end or date.max, date.fromisoformat(factors.rows[-1]["key"]))
    notes = [*factors.notes, *[Note(ABROAD, "caveat")] * abroad, *[REBALANCED] * bool(holdings.weights)]
    if (published := factors.values["last_published"]) < min(each.last_date for each in histories):
        notes.append(f"The factors end on {published}, so later prices are not used.")
    histories = in_window(histories, start, last, default_years(histories))
    first = min(next(iter(each.prices), "") for each in histories)[:7]
    rows = [row for row in factors.rows if row["key"] >= first]
    series = {name: {row["key"]: row[name] for row in rows} for name in (*MODELS[used], "risk_free")}
    terms = {"weights": holdings.weights, "factors": series, "monthly": monthly, "window": window}
    found = compute(context, "exposure", histories=by_name(histories), **terms)
    found.values |= {"model": used} | holdings.summary()
    found.notes[:0] = holdings.warnings()
    return found.result(
        f"{'Portfolio' if holdings.weights else holdings.names[0]} exposure to {MODEL_NAMES[used]}",
        Calculation(method=METHOD, assumed=["window"]),
        [*source_notes(histories), *notes],
        UNITS | in_unit(holdings.currency, AMOUNTS),
    )


def _factors(context: ToolContext, histories: list[History], model: Model | None, frequency: Frequency) -> Result:
    """Sample data has three factors only, which will do unless more were asked for."""
    if not all(each.prices for each in histories):
        raise ToolError("There are no prices within those dates. Widen them.")
    first = max(next(iter(each.prices)) for each in histories)[:10]
    # A month's factors are dated by its last day, and its price may be dated by its first.
    span = {"start": first, "end": date.fromisoformat(histories[0].last_date[:10]) + timedelta(31)}
    factors = context.call("get_factor_returns", model=model or "ff5", frequency=frequency, **span).result
    if model and factors.values["model"] != model:
        raise ToolError(
            f"Only sample factors are at hand, and they lack some of {MODEL_NAMES[model]}. Use ff3 or capm."
        )
    return factors


def _is_monthly(history: History) -> bool:
    days = [date.fromisoformat(day[:10]) for day in list(history.prices)[-25:]]
    return len(days) > 1 and median((later - earlier).days for earlier, later in pairwise(days)) > 25
