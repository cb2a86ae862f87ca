"""A portfolio's returns from its transactions, and the trades that reach target weights."""

from __future__ import annotations

from dataclasses import asdict
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, StringConstraints

from agent.evidence.result import Artifact, Calculation, Result, ToolError
from agent.market import files
from agent.market.files.transaction_results import as_result
from agent.market.files.transactions import Activity
from agent.tools.arguments import SymbolOrFile, check_dates
from agent.tools.catalogue.files import readable_names
from agent.tools.catalogue.quant.running import Computed, compute, in_unit, quant_tool
from agent.tools.context import ToolContext
from agent.tools.registry import tool
from sandbox.vocabulary.notes import Note

if TYPE_CHECKING:
    from agent.analysis.portfolio.results import Performance

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]
Portfolio = Annotated[Name, Field(description="A saved portfolio's name, or an attached file's")]
LeaveOut = Annotated[
    list[Name] | None, Field(max_length=1_000, description="Symbols with no prices, to measure the rest without them")
]
Tickers = Annotated[
    dict[Name, Name] | None, Field(max_length=1_000, description="For a symbol or ISIN, the ticker or file to price it")
]

AMOUNTS = "value cash opening_value net_deposits gain realised_gain unrealised_gain income fees taxes"
RATES = "twr twr_yearly irr volatility max_drawdown other_contribution"
PERFORMANCE_METHOD = (
    "Holdings are valued at each close, without dividends, which the transactions give. Deposits, withdrawals and "
    "shares transferred count at the day's close. twr compounds each day's gain over the value at the close before. "
    "irr is the yearly rate, on actual days over 365, at which the opening value and the net deposits grow to the "
    "final value. Cost is first in, first out, with fees."
)
REBALANCING_METHOD = (
    "Each trade is its target weight times the portfolio's value, less what is held, over the price. Whole shares are "
    "rounded so that no more is spent than there is."
)


@tool("files", timeout=120, keywords="broker transactions trades activity history buys sells deposits ledger")
def read_transactions(
    context: ToolContext, name: Portfolio, date_order: files.DateOrder | None = None, sheet: str | None = None
) -> Result:
    """A file of transactions, from any broker, as rows of date, type, symbol, quantity, price and amount (the change
    in cash). Lines that were not understood are named."""
    found = files.find_attachment(name, context.attachments)
    if found is None and (saved := context.saved_portfolio(name)):
        if not saved.transactions:
            raise ToolError(f"{saved.name} has only positions, and no transactions. risk_metrics takes it as it is.")
        warnings: list[str] = [Note(warning, "suspect") for warning in saved.warnings]
        kept = Activity(sorted(saved.transactions, key=lambda each: each.date), notes=warnings)
        result = as_result(saved.name, kept, context.as_of, saved.currency)
        result.values["saved_portfolio"] = saved.name
        return result
    if found is None:
        raise ToolError(f"There is no attached file or saved portfolio named {name}. {readable_names(context)}")
    name, named = found
    read = files.read_transactions(name, context.attachments[name], date_order, sheet, named)
    return as_result(name, read, context.as_of)


@quant_tool(
    "my portfolio account performance how has it done time-weighted money-weighted return TWR IRR XIRR realised "
    "unrealised gains profit income fees contribution transactions"
)
def portfolio_performance(
    context: ToolContext,
    portfolio: Portfolio,
    start: Annotated[date | None, Field(description="From this day's close; by default the first transaction")] = None,
    end: date | None = None,
    benchmark: SymbolOrFile | None = None,
    currency: Annotated[str | None, Field(pattern="^[A-Z]{3}$", description="To report in")] = None,
    by: Annotated[Literal["holding", "year", "month", "day"], Field(description="What the rows are")] = "holding",
    leave_out: LeaveOut = None,
    tickers: Tickers = None,
) -> Result:
    """How a portfolio has done, from its transactions: value, gains, income, fees, the time-weighted return (twr, over
    the whole span), the money-weighted return (irr, yearly), a benchmark, each holding's contribution, and charts."""
    from agent.analysis.portfolio.periods import by_period  # These bring NumPy.
    from agent.analysis.portfolio.statements import measure_file

    check_dates(start, end, context.as_of)
    terms = {"start": start, "end": end, "benchmark": benchmark, "leave_out": leave_out or (), "tickers": tickers}
    found = measure_file(context, portfolio, currency, **terms)
    values: dict[str, Any] = {"start": str(found.start), "end": str(found.end), "currency": found.currency}
    values |= {field: getattr(found, field) for field in f"{AMOUNTS} {RATES}".split()}
    values["holdings"] = sum(bool(each.quantity) for each in found.holdings)
    values["missing_prices"] = ", ".join(found.unpriced) or None
    if other := found.benchmark:
        values |= {"benchmark": other.symbol, "benchmark_return": other.total_return}
        values["excess_return"] = None if found.twr is None else found.twr - other.total_return
        values |= {"benchmark_value": other.value, "benchmark_irr": other.irr}
    rows = [_row(each) for each in found.holdings] if by == "holding" else by_period(found, by)
    units = in_unit("fraction", f"{RATES} contribution benchmark_return excess_return benchmark_irr")
    units |= in_unit(found.currency, f"{AMOUNTS} cost_basis benchmark_value")
    units |= in_unit(found.currency and f"{found.currency}/share", "price")
    computed = Computed(values, rows, found.notes, _charts(context, found), extras={})
    result = computed.result(f"Performance of {portfolio}", Calculation(method=PERFORMANCE_METHOD), units=units)
    result.keyed_by = "symbol" if by == "holding" else "date"
    return result


@quant_tool("rebalance my portfolio trades orders to buy sell reach target weights allocation drift", keyed_by="symbol")
def rebalancing_trades(
    context: ToolContext,
    portfolio: Portfolio,
    targets: Annotated[
        dict[Name, float],
        Field(min_length=1, max_length=1_000, description="Weights by symbol, and for cash; sum to 1"),
    ],
    cash_added: Annotated[float, Field(gt=-1e15, lt=1e15, description="To invest as well; negative to take out")] = 0,
    whole_shares: bool = True,
    leave_out: LeaveOut = None,
    tickers: Tickers = None,
) -> Result:
    """The shares to buy (positive) and sell (negative) to bring a portfolio, of positions or of transactions, to
    target weights. A holding with no target is sold."""
    from agent.analysis.portfolio.rebalancing import snapshot_of, trades_to
    from agent.analysis.portfolio.statements import measure_file

    read = context.call("read_file", name=portfolio).result
    if read.values.get("kind") == "positions":
        held = snapshot_of(context, read, leave_out or (), tickers or {})
        found = trades_to(context, held, targets, cash_added, whole_shares)
    else:
        measured = measure_file(context, portfolio, leave_out=leave_out or (), tickers=tickers)
        found = trades_to(context, measured, targets, cash_added, whole_shares)
    bought, sold = (sum(max(sign * trade.amount, 0) for trade in found.trades) for sign in (1, -1))
    values = {"currency": found.currency, "value": found.value, "bought": bought, "sold": sold}
    values |= {"cash_added": cash_added, "cash_after": found.cash_after}
    units = in_unit("fraction", "target_weight weight_after") | {"held": "shares"}
    units |= in_unit(found.currency, "value bought sold cash_added cash_after amount")
    units |= in_unit(found.currency and f"{found.currency}/share", "price")
    calculation = Calculation(method=REBALANCING_METHOD, assumed=["target_weight", "cash_added"])
    computed = Computed(values, [_row(trade) for trade in found.trades], found.notes, [], extras={})
    return computed.result(f"Trades to rebalance {portfolio}", calculation, units=units)


def _row(holding: Any) -> dict[str, Any]:
    fields = asdict(holding)
    return {"key": fields.pop("symbol")} | fields


def _charts(context: ToolContext, found: Performance) -> list[Artifact]:
    """None where a price is missing, since a line with gaps would mislead."""
    if found.twr is None or len(found.days) < 2:
        return []
    days = list(map(str, found.days))

    def chart(title: str, unit: str | None, lines: dict[str, Any], *, less: float = 0) -> list[Artifact]:
        series = [
            {"name": name, "label": title, "unit": unit, "points": {d: y - less for d, y in zip(days, ys, strict=True)}}
            for name, ys in lines.items()
        ]
        return compute(context, "series_chart", kind="line", title=title, series=series, rebase=False).figures

    growth = {"Portfolio": found.growth} | ({found.benchmark.symbol: found.benchmark.growth} if found.benchmark else {})
    return [
        *chart("Value", found.currency, {"Value": found.values, "Money put in": found.invested}),
        *chart("Time-weighted return", "fraction", growth, less=1),
    ]
