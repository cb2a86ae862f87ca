"""Mean–variance optimisation."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from agent.analysis.histories import by_name, default_years, in_window, source_notes
from agent.analysis.holdings import AMOUNTS, load_holdings, to_one_currency
from agent.evidence.result import Calculation, Result, ToolError
from agent.tools.catalogue.quant.arguments import Start, Symbols
from agent.tools.catalogue.quant.running import Rate, check_fractions, compute, in_unit, quant_tool
from agent.tools.context import ToolContext

METHOD = (
    "Markowitz mean–variance with weights that sum to 1. Expected returns are the mean simple return, and the "
    "covariance the sample one (or Ledoit–Wolf, with shrinkage), each times periods_per_year. "
    "Sharpe = (expected_return − risk_free_rate) / volatility."
)
CAVEAT = (
    "Expected returns are the window's averages, so the figures are in-sample and flatter the result; the weights are "
    "sensitive to the window. Costs and taxes are left out."
)


@quant_tool(
    "optimise optimize portfolio mean-variance Markowitz efficient frontier maximum Sharpe minimum variance asset "
    "allocation weights rebalance",
    keyed_by="symbol",
)
def optimize_portfolio(
    context: ToolContext,
    symbols: Symbols,
    objective: Literal["max_sharpe", "min_variance", "target_return"] = "max_sharpe",
    risk_free_rate: Rate = 0.0,
    target_return: Rate | None = None,
    min_weight: Annotated[float, Field(ge=-10, description="For each asset; below 0 allows short sales")] = 0.0,
    max_weight: float = 1.0,
    shrinkage: Annotated[bool, Field(description="Ledoit–Wolf covariance")] = False,
    start: Start = None,
    end: date | None = None,
) -> Result:
    """Mean–variance weights for maximum Sharpe, minimum variance or a target return, with the efficient frontier.
    For a positions file, also the change from the current weights."""
    check_fractions(1, risk_free_rate=risk_free_rate)
    check_fractions(5, target_return=target_return, max_weight=max_weight)
    if (objective == "target_return") != (target_return is not None):
        raise ToolError('Give target_return together with the objective "target_return".')
    holdings = load_holdings(context, symbols, start, end, recent=True)
    if len(holdings.histories) < 2:
        raise ToolError(" ".join(["Optimising needs at least two assets with prices.", *holdings.warnings()]))
    to_one_currency(context, holdings, start, end)
    histories = in_window(holdings.histories, start, end, default_years(holdings.histories))
    terms = {"objective": objective, "risk_free_rate": risk_free_rate, "target_return": target_return}
    bounds = {"min_weight": min_weight, "max_weight": max_weight}
    prices = by_name(histories)
    found = compute(
        context, "optimize", histories=prices, current=holdings.weights, shrinkage=shrinkage, bounds=bounds, **terms
    )
    for row in found.rows if holdings.value else ():
        row["trade_value"] = row["change"] * holdings.value
    found.values |= {name: term for name, term in terms.items() if term is not None} | bounds
    found.values |= {"shrinkage": shrinkage} | holdings.summary()
    found.notes[:0] = holdings.warnings()
    return found.result(
        f"Optimised portfolio: {objective.replace('_', ' ').replace('sharpe', 'Sharpe')}",
        Calculation(method=METHOD, assumed=["risk_free_rate", "target_return", *bounds]),
        [*source_notes(histories), CAVEAT],
        in_unit(holdings.currency, f"{AMOUNTS} trade_value"),
    )
