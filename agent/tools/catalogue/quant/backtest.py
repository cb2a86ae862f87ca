"""Backtests and sweeps of symbols, files and portfolios."""

from datetime import date, timedelta
from typing import Annotated, Any, Literal

from pydantic import Field

from agent.analysis.histories import by_name
from agent.analysis.holdings import Holdings, load_holdings, to_one_currency
from agent.analysis.known_figures import KnownFigures, figures_named, known_figures
from agent.evidence.result import Calculation, Result, Scope, ToolError
from agent.tools.arguments import SymbolOrFile, check_dates
from agent.tools.catalogue.quant import backtest_notes
from agent.tools.catalogue.quant.arguments import Symbols
from agent.tools.catalogue.quant.risk import OnBasis
from agent.tools.catalogue.quant.running import Rate, check_fractions, compute, in_unit, quant_tool
from agent.tools.catalogue.quant.yardsticks import fetch_benchmark, fetch_bill_rates
from agent.tools.context import ToolContext
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note

Every = Literal["daily", "weekly", "monthly", "quarterly", "yearly"]
Table = Literal["years", "months", "rolling", "drawdowns", "trades", "daily", "grid", "folds"]
Expression = Annotated[str, Field(min_length=1, max_length=500)]

SIGNAL = (
    "An asset is held while this is true, and is cash otherwise: close > sma(200). It has + - * /, comparisons, and, "
    "or, not; sma, ema, rsi, highest, lowest, volatility, zscore, bollinger_upper, bollinger_lower, each of (days); "
    "momentum(days, skip), macd(), macd_signal(), drawdown(), lag(x, days), hold(enter, exit), crosses_above(a, b), "
    "of('SPY', x); and fundamentals as then filed, such as pe_ratio, price_to_book, revenue_growth, eps_growth, "
    "net_margin, return_on_equity"
)
SWEEP = (
    'Values to try for names in the expressions, or for top, band or rebalance: {"fast": [20, 50], "slow": [100, 200]} '
    "with the signal sma(fast) > sma(slow). Gives the grid, a walk-forward result and the deflated Sharpe ratio"
)
METHOD = (
    "A signal read at one close is traded after the delay, at closing prices adjusted for dividends where the "
    "source has them, and every trade pays its cost. Growth and returns are time-weighted and after "
    "costs. The Sharpe ratio is over what cash earned. The benchmark is bought and held, with no costs."
)
_RESULTS = {"multiple": "growth", "fraction": "cagr volatility max_drawdown", "ratio": "sharpe"}
UNITS = {
    f"{whose}{field}": unit
    for whose in ("", "best_", "benchmark_", "walk_forward_", "walk_forward_benchmark_")
    for unit, fields in _RESULTS.items()
    for field in fields.split()
}
UNITS |= in_unit("fraction", [f"{whose}return_{years}y" for whose in ("", "benchmark_") for years in (1, 3, 5)])
UNITS |= in_unit("fraction", "benchmark_return excess_cagr tracking_error time_invested deflated_sharpe depth")
UNITS |= in_unit("fraction", "drawdown benchmark_drawdown cash_rate borrow_rate")
UNITS |= in_unit("ratio", "sharpe_threshold median_sharpe sharpe_before")
UNITS |= in_unit("count", "trade_count trials variants delay") | {"cost_bps": "bps"}
AMOUNTS = (
    "initial_value final_value contribution contributions withdrawals profit costs_paid borrow_fees interest_earned "
    "value cash amount cost price"
)
LABELS = {
    "total_return": "Return",
    "benchmark_return": "Benchmark's return",
    "partial": "Part only",
    "period_start": "From",
    "period_end": "To",
    "sharpe_before": "Sharpe ratio before",
}


@quant_tool(
    "backtest back-test trading strategy rule moving average crossover momentum rotation rebalancing 60/40 dollar cost "
    "averaging contributions withdrawals long short parameter sweep walk-forward deflated Sharpe",
    digest_limit=6_000,
)
def backtest(
    context: ToolContext,
    symbols: Symbols,
    weights: Annotated[
        list[float] | dict[str, float] | None,
        Field(
            description="In the symbols' order. Default: equal, or a portfolio's. Below 0 is short; the rest is cash"
        ),
    ] = None,
    signal: Annotated[Expression | None, Field(description=SIGNAL)] = None,
    rebalance: Annotated[
        Literal["never", Every] | None,
        Field(description="At each period's last close. Default: monthly, but a signal trades whenever it changes"),
    ] = None,
    start: Annotated[date | None, Field(description="Default: once all have prices and the rule has a value")] = None,
    end: date | None = None,
    cost_bps: Annotated[float, Field(description="Basis points of each trade")] = 5.0,
    cash_rate: Annotated[
        float | None, Field(description="Yearly fraction. Default: Treasury bills' past rates")
    ] = None,
    delay: Annotated[int, Field(description="Closes between reading a signal and trading it")] = 1,
    contribution: Annotated[float, Field(description="Paid in each period; negative withdraws")] = 0.0,
    benchmark: Annotated[SymbolOrFile | None, Field(description="Default: a lone asset itself, or else SPY")] = None,
    contribution_every: Every = "monthly",
    initial: float = 10_000.0,
    short: Annotated[Expression | None, Field(description="An asset is sold short while this is true")] = None,
    rank_by: Annotated[Expression | None, Field(description="For rotation, such as momentum(126)")] = None,
    top: Annotated[int | None, Field(description="How many of the highest by rank_by to hold")] = None,
    bottom: Annotated[int | None, Field(description="How many of the lowest to sell short")] = None,
    weighting: Literal["equal", "inverse_volatility"] = "equal",
    band: Annotated[
        float | None, Field(description="Rebalance when a weight has drifted this far, such as 0.05")
    ] = None,
    borrow_rate: Rate = 0.005,
    allow_borrowing: Annotated[bool, Field(description="Lets weights sum to more than 1")] = False,
    sweep: Annotated[dict[str, list[int | float | str]] | None, Field(max_length=8, description=SWEEP)] = None,
    table: Annotated[Table | None, Field(description="Other rows than the years or the grid, with no charts")] = None,
    basis: OnBasis = "invested",
) -> Result:
    """Backtest fixed weights, a signal or a rotation, with dividends, costs and no look-ahead, against a benchmark:
    growth (what 1 became), CAGR, Sharpe, drawdown, turnover, returns by year, charts, and the trades as CSV."""
    check_dates(start, end, context.as_of)
    check_fractions(0.9, cash_rate=cash_rate, borrow_rate=borrow_rate)
    if table in ("grid", "folds") and not sweep:
        raise ToolError(f"Only a sweep has a table of {table}.")
    names = figures_named([signal, short, rank_by])
    holdings = load_holdings(context, symbols, None, end, basis=basis)
    to_one_currency(context, holdings, None, end)
    known = known_figures(context, holdings.names, names, end) if names else KnownFigures({}, [])
    sizes_itself = bool(rank_by) or weighting != "equal" or bool({"rank_by", "weighting"} & set(sweep or ()))
    is_own_portfolio = weights is None and bool(holdings.weights) and not sizes_itself
    shares = holdings.weights if is_own_portfolio else _by_name(weights, symbols, holdings)
    held = [each for each in holdings.histories if not shares or shares.get(each.name)] or holdings.histories
    latest = max(held, key=lambda each: next(iter(each.prices)))

    notes: list[str] = []
    market = next((each for each in holdings.histories if each.name.upper() == (benchmark or "").upper()), None)
    if market is None:
        alone = len(held) == 1 and not benchmark
        market, notes = (held[0], []) if alone else fetch_benchmark(context, benchmark, holdings.currency)
    rates, on_cash = (cash_rate, []) if cash_rate is not None else _cash_rates(context, holdings, start)
    rule = {"signal": signal, "short": short, "rank_by": rank_by, "top": top, "bottom": bottom, "band": band}
    terms = {"cost_bps": cost_bps, "borrow_rate": borrow_rate, "contribution": contribution}
    options: dict[str, Any] = {**rule, **terms, "weights": shares, "weighting": weighting}
    options |= {"rebalance": rebalance, "delay": delay}
    options |= {"cash_rate": rates, "initial": initial, "contribution_every": contribution_every}
    options |= {"start": start and str(start), "end": end and str(end)}
    options["allow_borrowing"] = allow_borrowing or is_own_portfolio
    subject = "Portfolio" if is_own_portfolio else some_of(holdings.names, 3)
    earlier = context.earlier_trials()
    found = compute(
        context,
        "run_backtest",
        histories=by_name(holdings.histories),
        benchmark=by_name([market] if market else []),
        series=known.series,
        options=options,
        grid=sweep and dict(sorted(sweep.items())),
        all_listed=None if start else next(iter(latest.prices))[:10],
        earlier_trials=[{"id": name, "sharpe": sharpe} for name, sharpe in earlier.items()],
        table=table,
        subject=subject,
    )
    if found.extras["waited"]:
        notes.append(f"The test starts on {found.values['start']} because {latest.name} has no earlier prices.")
    market = market if "benchmark_cagr" in found.values else None
    used = list({each.name: each for each in (*holdings.histories, *filter(None, [market]))}.values())
    warnings = backtest_notes.biases(used, is_a_list=len(held) > 1 or is_own_portfolio)
    found.notes = [*warnings, *backtest_notes.on_holdings(holdings), *(Note(*note) for note in found.notes)]
    found.values |= {name: given for name, given in (rule | terms).items() if given is not None}
    found.values |= {"cash_rate": None if isinstance(rates, dict) else rates, "benchmark": market and market.name}
    found.values |= {"holdings": len(held), "currency": holdings.currency}
    if holdings.exposure:
        found.values |= {name: holdings.summary()[name] for name in ("excluded", "unpriced", "unpriced_weight")}
    notes += [*on_cash, *(Note(note, "caveat") for note in known.notes), *backtest_notes.on_weights(shares)]
    notes += backtest_notes.on_sources(used, date.fromisoformat(found.values["start"]) - timedelta(400), end)
    result = found.result(
        f"{'Sweep' if sweep else 'Backtest'} of the strategy: {subject}",
        Calculation(
            method=METHOD,
            assumed=[*terms, "cash_rate", "initial_value", "delay", "top", "bottom", "band"],
            trials={trial["id"]: trial["sharpe"] for trial in found.extras["trials"]},
            earlier_trials=earlier,
        ),
        notes,
        UNITS
        | {"band": "fraction"}
        | in_unit("count", "top bottom")
        | in_unit(holdings.currency, AMOUNTS)
        | _units(sweep),
    )
    result.keyed_by = "date" if table in ("daily", "rolling") else "period" if _is_by_period(result) else "member"
    return _labelled(result)


def _by_name(
    weights: list[float] | dict[str, float] | None, symbols: list[str], holdings: Holdings
) -> dict[str, float] | None:
    """A holding that named weights leave out has none."""
    if isinstance(weights, list):
        if len(weights) != len(holdings.names):
            raise ToolError(f"Give one weight for each of {some_of(holdings.names, 20)}.")
        return dict(zip(holdings.names, weights, strict=True))
    if weights is None:
        return None
    names = {name.upper(): name for name in holdings.names}
    if len(symbols) == len(holdings.names):
        names |= dict(zip(map(str.upper, symbols), holdings.names, strict=True))
    if unknown := [name for name in weights if name.strip().upper() not in names]:
        raise ToolError(f"There is a weight for {unknown[0]}, which is not among {some_of(holdings.names, 20)}.")
    return {names[name.strip().upper()]: weight for name, weight in weights.items()}


def _cash_rates(context: ToolContext, holdings: Holdings, start: date | None) -> tuple[Any, list[str]]:
    if holdings.currency not in (None, "USD"):
        return 0.0, [f"There are no past rates for cash in {holdings.currency}, so it earns nothing unless given one."]
    first = date.fromisoformat(min(next(iter(each.prices)) for each in holdings.histories)[:10])
    last = date.fromisoformat(max(each.last_date for each in holdings.histories)[:10])
    rates, notes = fetch_bill_rates(context, min(max(first, start or first), last), last)
    return rates or 0.0, notes


def _units(sweep: dict[str, Any] | None) -> dict[str, str]:
    """A sweep's parameters are plain numbers, whatever their names."""
    whole = {name: all(isinstance(each, int) for each in values) for name, values in (sweep or {}).items()}
    return {f"{best}{name}": "count" if whole[name] else "ratio" for name in whole for best in ("", "best_")}


def _is_by_period(result: Result) -> bool:
    return bool(result.rows) and "partial" in result.rows[0]


def _labelled(result: Result) -> Result:
    """The whole test's total_return keeps its usual name."""
    for row in result.rows[:1]:
        result.columns = {name: Scope(label=LABELS[name]) for name in row if name in LABELS and name != "total_return"}
    return result
