"""The views of a portfolio's page, and what each of their panels shows."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from agent.analysis.portfolio.income import trailing_income
from agent.evidence.result import Evidence, ToolError
from agent.market.symbols import as_symbol
from agent.models import Portfolio
from agent.tools.catalogue.quant.yardsticks import fetch_benchmark
from agent.tools.context import ToolContext
from agent.web.portfolios.choices import Choices
from agent.web.portfolios.figures import Figures, chart_in
from sandbox.chart import Chart, Points, chart_of

MOST_BARS = 15
OF_A_SPAN = ("span", "start", "end", "benchmark")


@dataclass(frozen=True)
class Panel:
    """`reads` are the choices that it depends on. `only` is the kind of portfolio that has it, if not both do."""

    name: str
    title: str
    build: Callable[[ToolContext, Portfolio, Choices], Figures]
    reads: tuple[str, ...] = ()
    only: str = ""
    template: str = "portfolio"


def summary(context: ToolContext, portfolio: Portfolio, choices: Choices) -> Figures:
    found = context.call("portfolio_performance", portfolio=portfolio.name)
    headline = {"value": "Value", "net_deposits": "Money put in", "gain": "Gain", "twr": "Time-weighted return"}
    headline |= {"realised_gain": "Realised gain", "income": "Income", "fees": "Fees", "taxes": "Taxes"}
    return Figures(found, headline, {}, chart=chart_in(found, 0), remark=_span_of(found))


def holdings(context: ToolContext, portfolio: Portfolio, choices: Choices) -> Figures:
    read = context.call("read_file", name=portfolio.name)
    values = read.result.values
    headline = {"net_asset_value": "Value"} if portfolio.kind == Portfolio.Kind.POSITIONS else {}
    headline |= {"invested_value": "Invested", "cash": "Cash", "total_unrealised_gain": "Unrealised gain"}
    columns = {"quantity": "Quantity", "price": "Price", "market_value": "Value"}
    columns |= {"converted_value": f"In {portfolio.currency}", "nav_weight": "Weight"}
    columns |= {"cost_basis": "Cost", "unrealised_gain": "Unrealised gain"}
    rows = sorted(read.result.rows, key=lambda row: -abs(row["nav_weight"] or 0))
    return Figures(read, headline, columns, rows=rows, chart=_allocation(read), remark=f"As of {values['as_of']}.")


def income(context: ToolContext, portfolio: Portfolio, choices: Choices) -> Figures:
    statement = context.call("read_file", name=portfolio.name).result
    result = trailing_income(context, statement, timezone.localdate())
    result.source.sample = any(source.sample for source in context.inputs.values())
    result.source.stale = any(source.stale for source in context.inputs.values())
    found = Evidence(id=context.store.reserve(), tool="income", arguments={}, result=result, inputs=[*context.inputs])
    headline = {"yearly_income": "Dividends in a year", "income_yield": "Yield"}
    columns = {"dividends_per_share": "For each share", "income": "Dividends", "dividend_yield": "Yield"}
    return Figures(found, headline, columns, remark="What today's quantities were paid in the last twelve months.")


def returns(context: ToolContext, portfolio: Portfolio, choices: Choices) -> Figures:
    found = context.call("portfolio_performance", portfolio=portfolio.name, **_terms(context, portfolio, choices))
    other = found.result.values.get("benchmark")
    headline = {"twr": "Time-weighted return", "benchmark_return": f"{other}", "twr_yearly": "Time-weighted, yearly"}
    headline |= {"irr": "Money-weighted, yearly", "benchmark_irr": f"The same money in {other}, yearly"}
    headline |= {"gain": "Gain", "income": "Income", "volatility": "Volatility", "max_drawdown": "Worst fall"}
    headline |= {"other_contribution": "From cash, fees and currencies"}
    columns = {"contribution": "Contribution", "gain": "Gain", "realised_gain": "Realised", "income": "Income"}
    rows = sorted(found.result.rows, key=lambda row: -(row["contribution"] or 0))
    lacking = "" if other else " The benchmark has no prices for this span."
    return Figures(found, headline, columns, rows=rows, chart=chart_in(found, 1), remark=_span_of(found) + lacking)


def years(context: ToolContext, portfolio: Portfolio, choices: Choices) -> Figures:
    terms = _terms(context, portfolio, choices)
    found = context.call("portfolio_performance", portfolio=portfolio.name, by="year", **terms)
    columns = {"twr": "Time-weighted return", "benchmark_return": f"{found.result.values.get('benchmark')}"}
    columns |= {"gain": "Gain", "net_deposits": "Money put in", "value": "Value at the end"}
    return Figures(found, {}, columns, "Year", remark=_span_of(found))


def volatility(context: ToolContext, portfolio: Portfolio, choices: Choices) -> Figures:
    benchmark = _benchmark(context, portfolio, choices)
    terms: dict[str, Any] = {"symbols": [portfolio.name], "basis": "nav"}
    try:
        found = context.call("risk_metrics", **terms, benchmark=benchmark)
    except ToolError:
        found, benchmark = context.call("risk_metrics", **terms), None
    headline = {"volatility": "Volatility", "max_drawdown": "Worst fall", "sharpe": "Sharpe ratio"}
    headline |= {"beta": f"Beta to {benchmark}"}
    columns = {"weight": "Weight", "volatility": "Volatility", "max_drawdown": "Worst fall", "beta": "Beta"}
    rows = [row for row in found.result.rows if row["key"] != "Portfolio"]
    return Figures(found, headline, columns, rows=rows, chart=chart_in(found, 1), remark=_held_through(found))


def losses(context: ToolContext, portfolio: Portfolio, choices: Choices) -> Figures:
    found = context.call("value_at_risk", symbols=[portfolio.name], basis="nav")
    headline = {"var_amount": "Value at risk", "var": "As a share of value"}
    headline |= {"expected_shortfall_amount": "Expected shortfall", "expected_shortfall": "As a share of value"}
    meaning = "One day in twenty lost at least the value at risk, and those days lost the shortfall on average."
    return Figures(found, headline, {}, remark=f"{meaning} {_held_through(found)}")


def trades(context: ToolContext, portfolio: Portfolio, choices: Choices) -> Figures:
    targets = portfolio.targets | {"cash": max(1 - sum(portfolio.targets.values()), 0)}
    terms = {"cash_added": choices.cash, "whole_shares": not choices.fractions}
    found = context.call("rebalancing_trades", portfolio=portfolio.name, targets=targets, **terms)
    headline = {"value": "Value", "sold": "To sell", "bought": "To buy", "cash_after": "Cash afterwards"}
    columns = {"quantity": "Shares to buy or sell", "amount": "Amount", "price": "Price", "weight": "Weight now"}
    columns |= {"target_weight": "Target", "weight_after": "Afterwards"}
    return Figures(found, headline, columns, remark="A negative number is a sale.")


def _terms(context: ToolContext, portfolio: Portfolio, choices: Choices) -> dict[str, Any]:
    start = choices.first_day(timezone.localdate())
    return {"start": start, "end": choices.end, "benchmark": _benchmark(context, portfolio, choices)}


def _benchmark(context: ToolContext, portfolio: Portfolio, choices: Choices) -> str | None:
    if choices.benchmark and not as_symbol(choices.benchmark):
        raise ToolError(f"“{choices.benchmark}” is not a ticker.")
    if chosen := as_symbol(choices.benchmark) or portfolio.benchmark:
        return chosen
    with suppress(ToolError):
        context.call("read_file", name=portfolio.name)  # Only beside sample prices will a sample do as the market.
    market, _ = fetch_benchmark(context, None, None)
    return market.name if market else None


def _span_of(found: Evidence) -> str:
    return f"From {found.result.values['start']} to {found.result.values['end']}."


def _held_through(found: Evidence) -> str:
    values = found.result.values
    left_out = f" Left out: {values['excluded']}." if values.get("excluded") else ""
    return f"Today's weights, as if held from {values['start']} to {values['end']}.{left_out}"


def _allocation(read: Evidence) -> Chart | None:
    weighed = sorted(((row["nav_weight"], row["key"]) for row in read.result.rows if row["nav_weight"]), reverse=True)
    if not weighed:
        return None
    bars = {symbol: weight for weight, symbol in weighed[:MOST_BARS]}
    bars |= {f"{len(rest)} others": sum(weight for weight, _ in rest)} if (rest := weighed[MOST_BARS:]) else {}
    bars |= {"Cash": cash} if (cash := read.result.values["cash_weight"]) else {}
    return chart_of("Allocation", [Points("Weight", "fraction", bars)], "bar")


VIEWS = {
    "overview": (
        Panel("summary", "Since the start", summary, only="transactions"),
        Panel("holdings", "Holdings", holdings),
        Panel("income", "Income", income, only="positions"),
    ),
    "performance": (
        Panel("returns", "Returns and contributions", returns, OF_A_SPAN, "transactions"),
        Panel("years", "Year by year", years, OF_A_SPAN, "transactions"),
    ),
    "risk": (Panel("losses", "A bad day", losses), Panel("volatility", "Volatility and falls", volatility)),
    "rebalance": (Panel("trades", "Trades", trades, ("cash", "fractions")),),
}
PANELS = {panel.name: panel for panels in VIEWS.values() for panel in panels}
