"""Value at risk, performance and correlation, of symbols and of portfolios."""

import re
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from agent.analysis.histories import History, by_name, default_years, fetch_history, in_window, source_notes
from agent.analysis.holdings import AMOUNTS, Basis, load_holdings, to_one_currency
from agent.evidence.result import Calculation, Result, ToolError
from agent.tools.arguments import SymbolOrFile
from agent.tools.catalogue.quant.arguments import Start, Symbols, Weights, chosen
from agent.tools.catalogue.quant.running import DEFAULT_SEED, Rate, Seed, check_fractions, compute, in_unit, quant_tool
from agent.tools.context import ToolContext
from sandbox.names import distinct
from sandbox.vocabulary.currencies import whole_currency
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note

OnBasis = Annotated[
    Basis, Field(description="For a positions file, prefer nav: weights and risk on net asset value, cash included")
]

REBALANCED = "The portfolio is rebalanced to its weights every period, so this is not an account's own record."
VAR_METHODS = {
    "historical": "VaR is the loss at that percentile of past simple returns, interpolated linearly, and expected "
    "shortfall is the mean loss at or beyond it. Longer horizons use overlapping compounded returns.",
    "parametric": "A distribution is fitted to simple returns. VaR = scale × √horizon × quantile − mean × horizon, and "
    "expected shortfall is its mean loss beyond that.",
    "simulated": "Log returns are drawn from a fitted distribution and compounded over the horizon. VaR is the loss at "
    "that percentile of the outcomes, and expected shortfall is the mean loss at or beyond it.",
}
METRICS_METHOD = (
    "From simple returns r, with N periods a year and excess x = r − risk_free_rate / N: volatility = sd(r) × √N; "
    "Sharpe = mean(x) × N / volatility; Sortino = mean(x) × √N / √mean(min(x, 0)²); CAGR = (last / first)^(1 / "
    "calendar years) − 1; Calmar = CAGR / |maximum drawdown|. Beta and alpha (× N) regress x on the benchmark's."
)


@quant_tool(
    "VaR CVaR expected shortfall tail risk potential loss downside portfolio positions risk report", keyed_by="member"
)
def value_at_risk(
    context: ToolContext,
    symbol: SymbolOrFile | None = None,
    symbols: Symbols | None = None,
    weights: Weights = None,
    confidence: float = 0.95,
    method: Literal["historical", "parametric", "simulated"] = "historical",
    horizon: Annotated[int, Field(ge=1, le=365, description="Periods of the data, usually trading days")] = 1,
    distribution: Literal["normal", "t"] = "normal",
    portfolio_value: Annotated[float | None, Field(gt=0)] = None,
    risk_free_rate: Rate = 0.0,
    paths: Annotated[int, Field(ge=1_000, le=1_000_000)] = 200_000,
    seed: Seed = DEFAULT_SEED,
    start: Start = None,
    end: date | None = None,
    basis: OnBasis = "invested",
) -> Result:
    """Value at risk and expected shortfall of a symbol, a weighted list or a positions file, by all three methods,
    with Sharpe, Sortino, the worst drawdown and a chart. Losses are positive."""
    check_fractions(1, risk_free_rate=risk_free_rate)
    holdings = load_holdings(
        context, chosen(symbol, symbols), start, end, several=bool(symbols), basis=basis, recent=True
    )
    holdings.weigh(weights)
    to_one_currency(context, holdings, start, end)
    histories = in_window(holdings.histories, start, end, default_years(holdings.histories))
    terms = {"confidence": confidence, "horizon": horizon, "method": method, "distribution": distribution}
    terms |= {"risk_free_rate": risk_free_rate, "paths": paths, "seed": seed}
    found = compute(context, "tail_risk", histories=by_name(histories), weights=holdings.weights, **terms)
    if holdings.exposure and (exposed := holdings.exposure.weights):
        scale = 1 if holdings.basis == "nav" else sum(exposed.values())
        for name in ("var", "expected_shortfall"):
            found.values[f"{name}_of_nav"] = found.values[name] and found.values[name] * scale
    value = holdings.value = portfolio_value or holdings.value
    for part in (found.values, *(found.rows if value else ())):
        for name in ("var", "expected_shortfall"):
            part[f"{name}_amount"] = part[name] * value if value and part[name] is not None else None
    found.values |= terms | holdings.summary() | {"portfolio_value": value}
    found.notes[:0] = holdings.warnings()
    if holdings.weights:
        shares = [f"{name} {weight:.1%}" for name, weight in holdings.weights.items()]
        found.notes.append(f"Weights: {some_of(shares, 12)}.")
    assumed = ["confidence", "horizon", "risk_free_rate", "paths", "seed", *["portfolio_value"] * bool(portfolio_value)]
    convention = "var and expected_shortfall are losses over the horizon, as shares of value; max_drawdown is negative."
    return found.result(
        f"{'Portfolio' if holdings.weights else holdings.names[0]} value at risk",
        Calculation(method=VAR_METHODS[method], seed=seed, assumed=assumed),
        [*source_notes(histories), convention, *[REBALANCED] * bool(holdings.weights)],
        in_unit(holdings.currency, f"var_amount expected_shortfall_amount {AMOUNTS}"),
    )


@quant_tool(
    "Sharpe Sortino Calmar ratio CAGR annualized total return volatility maximum drawdown beta alpha compare "
    "performance benchmark portfolio risk-adjusted",
    keyed_by="symbol",
)
def risk_metrics(
    context: ToolContext,
    symbol: SymbolOrFile | None = None,
    symbols: Symbols | None = None,
    weights: Weights = None,
    benchmark: SymbolOrFile | None = None,
    risk_free_rate: Rate = 0.0,
    start: Start = None,
    end: date | None = None,
    basis: OnBasis = "invested",
) -> Result:
    """Total return, CAGR, volatility, Sharpe, Sortino, Calmar and drawdown, and beta, alpha and correlation against
    a benchmark: for a symbol, several side by side, or a portfolio. With growth and drawdown charts."""
    check_fractions(1, risk_free_rate=risk_free_rate)
    names = chosen(symbol, symbols)
    holdings = load_holdings(
        context, names, start, end, several=bool(symbols), skip_missing=weights is None, basis=basis, recent=True
    )
    if weights is not None:
        holdings.weigh(weights)
        to_one_currency(context, holdings, start, end)
    markets = [each for each in holdings.histories if benchmark and each.name.upper() == benchmark.upper()]
    others = [fetch_history(context, benchmark, start, end)] if benchmark and not markets else []
    histories = in_window([*holdings.histories, *others], start, end, default_years(holdings.histories))
    prices, market = by_name(histories), next((each.name for each in markets + others), None)
    found = compute(
        context,
        "metrics",
        histories={name: prices[name] for name in holdings.names},
        weights=holdings.weights,
        benchmark={market: prices[market]} if market else {},
        risk_free_rate=risk_free_rate,
    )
    found.values |= holdings.summary() | {"risk_free_rate": risk_free_rate} | ({"benchmark": market} if market else {})
    found.notes[:0] = holdings.warnings() + _currency_notes(histories)
    convention = Note(f"The risk-free rate is taken as {risk_free_rate * 100:g}%. max_drawdown is negative.", "advice")
    return found.result(
        f"{'Portfolio' if holdings.weights else some_of(holdings.names)} risk and return",
        Calculation(method=METRICS_METHOD, assumed=["risk_free_rate", *["weight"] * (weights is not None)]),
        [*source_notes(histories), convention, *[REBALANCED] * bool(holdings.weights)],
        in_unit(holdings.currency, AMOUNTS),
    )


@quant_tool(
    "correlation matrix heat map correlated diversification co-movement between stocks assets", keyed_by="symbol"
)
def correlation(context: ToolContext, symbols: Symbols, start: Start = None, end: date | None = None) -> Result:
    """Correlations of several assets' returns on their shared dates, with a heat map."""
    holdings = load_holdings(context, symbols, start, end, skip_missing=True, recent=True)
    if len(holdings.histories) < 2:
        raise ToolError(" ".join(["A correlation needs at least two assets with prices.", *holdings.warnings()]))
    histories = in_window(holdings.histories, start, end, default_years(holdings.histories))
    found = compute(context, "correlations", histories=by_name(histories))
    _, *fields = distinct(["key", *map(_field_name, holdings.names)])
    found.rows = [{"key": row["key"], **dict(zip(fields, row["correlations"], strict=True))} for row in found.rows]
    found.values |= holdings.summary()
    found.notes[:0] = holdings.warnings() + _currency_notes(histories)
    return found.result(
        f"Correlation of {some_of(holdings.names)}",
        Calculation(method="Pearson correlation of simple returns between the dates that all the assets share."),
        source_notes(histories),
        in_unit("ratio", fields) | in_unit(holdings.currency, AMOUNTS),
    )


def _field_name(symbol: str) -> str:
    name = re.sub(r"[^a-z0-9]+", "_", symbol.lower()).strip("_")
    return name if name[:1].isalpha() else f"asset_{name}"


def _currency_notes(histories: list[History]) -> list[str]:
    currencies = {each.name: whole_currency(each.currency)[0] for each in histories if each.currency}
    if len(set(currencies.values())) < 2:
        return []
    each = some_of([f"{name} in {currency}" for name, currency in currencies.items()], 12)
    return [f"Returns are in each asset's own currency, with no exchange-rate moves: {each}."]
