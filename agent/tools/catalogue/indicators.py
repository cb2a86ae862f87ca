"""Technical indicators. Each is computed over all the prices held, so a reading never depends on the rows shown."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from agent.evidence.result import Calculation, Result, ToolError
from agent.market import indicators
from agent.market.prices import between
from agent.tools.arguments import SymbolOrFile, check_dates
from agent.tools.context import ToolContext
from agent.tools.registry import tool

ROWS_SHOWN = 250
Days = Annotated[int, Field(ge=2, le=2000)]
Start = Annotated[date | None, Field(description=f"First row shown; by default the last {ROWS_SHOWN} days")]
End = date | None


def _read(
    context: ToolContext,
    symbol: str,
    dates: tuple[date | None, date | None],
    name: str,
    outputs: Sequence[str],
    unit: Literal["price", "points", "count", "fraction"] | None,
    parameters: Mapping[str, float],
) -> Result:
    start, end = dates
    check_dates(start, end, context.as_of)
    prices = context.call("get_price_history", symbol=symbol, end=end).result
    series = indicators.compute(name, prices.rows, parameters, outputs)
    shown = between(prices.rows, start, None) if start else prices.rows[-ROWS_SHOWN:]
    rows = [
        {"key": bar["key"], "close": bar["close"]} | {label: column[i] for label, column in series.columns.items()}
        for i, bar in enumerate(shown, -len(shown))
    ]
    if not rows:
        raise ToolError(f"The prices of {symbol} end on {prices.rows[-1]['key']}, before {start}.")
    price_unit = prices.units.get("close")
    shown_in = price_unit if unit == "price" or (unit is None and series.in_price_units) else unit
    units = {"close": price_unit} | dict.fromkeys(series.columns, shown_in)
    latest = {field: value for field, value in rows[-1].items() if field != "key"}
    symbol = prices.values.get("symbol") or symbol
    return Result(
        title=f"{symbol} {name.strip().upper()}",
        values={"symbol": symbol, "date": rows[-1]["key"], **latest},
        rows=rows,
        keyed_by="date",
        units={field: known for field, known in units.items() if known},
        source=prices.source.model_copy(),
        notes=list(prices.notes),
        calculation=Calculation(method=f"{series.method} over {len(prices.rows):,} days"),
    )


@tool("technicals", kind="calculation", keywords="relative strength index overbought oversold momentum")
def get_rsi(
    context: ToolContext, symbol: SymbolOrFile, period: Days = 14, start: Start = None, end: End = None
) -> Result:
    """Wilder's relative strength index of daily closes, from 0 to 100."""
    return _read(context, symbol, (start, end), "RSI", ["rsi"], "points", {"timeperiod": period})


@tool("technicals", kind="calculation", keywords="moving average convergence divergence crossover trend")
def get_macd(
    context: ToolContext,
    symbol: SymbolOrFile,
    fast: Days = 12,
    slow: Days = 26,
    signal: Days = 9,
    start: Start = None,
    end: End = None,
) -> Result:
    """MACD of daily closes: the macd line, its signal line and the histogram between them."""
    if fast >= slow:
        raise ToolError(f"The fast period, {fast}, must be shorter than the slow one, {slow}.")
    periods = {"fastperiod": fast, "slowperiod": slow, "signalperiod": signal}
    return _read(context, symbol, (start, end), "MACD", ["macd", "signal", "histogram"], "price", periods)


@tool("technicals", kind="calculation", keywords="SMA 50-day 200-day moving average golden death cross trend")
def get_sma(
    context: ToolContext, symbol: SymbolOrFile, period: Days = 50, start: Start = None, end: End = None
) -> Result:
    """Simple moving average of daily closes."""
    return _read(context, symbol, (start, end), "SMA", ["sma"], "price", {"timeperiod": period})


@tool("technicals", kind="calculation", keywords="EMA exponentially weighted moving average trend")
def get_ema(
    context: ToolContext, symbol: SymbolOrFile, period: Days = 20, start: Start = None, end: End = None
) -> Result:
    """Exponential moving average of daily closes."""
    return _read(context, symbol, (start, end), "EMA", ["ema"], "price", {"timeperiod": period})


@tool("technicals", kind="calculation", keywords="bollinger bands squeeze envelope")
def get_bollinger_bands(
    context: ToolContext,
    symbol: SymbolOrFile,
    period: Days = 20,
    deviations: Annotated[float, Field(gt=0, le=10)] = 2,
    start: Start = None,
    end: End = None,
) -> Result:
    """Bollinger bands: a moving average of closes, with bands some standard deviations above and below."""
    settings = {"timeperiod": period, "nbdevup": deviations, "nbdevdn": deviations}
    return _read(context, symbol, (start, end), "BBANDS", ["upper", "middle", "lower"], "price", settings)


@tool("technicals", kind="calculation", keywords="ATR daily range stop loss")
def get_atr(
    context: ToolContext, symbol: SymbolOrFile, period: Days = 14, start: Start = None, end: End = None
) -> Result:
    """Average true range: the typical size of a day's move, in money."""
    return _read(context, symbol, (start, end), "ATR", ["atr"], "price", {"timeperiod": period})


@tool("technicals", kind="calculation", keywords="ADX directional movement trend strength")
def get_adx(
    context: ToolContext, symbol: SymbolOrFile, period: Days = 14, start: Start = None, end: End = None
) -> Result:
    """Average directional index: the strength of a trend, whichever its direction, from 0 to 100."""
    return _read(context, symbol, (start, end), "ADX", ["adx"], "points", {"timeperiod": period})


@tool("technicals", kind="calculation", keywords="stochastics %K %D overbought oversold")
def get_stochastic(
    context: ToolContext,
    symbol: SymbolOrFile,
    period: Days = 14,
    smoothing: Annotated[int, Field(ge=1, le=100)] = 3,
    start: Start = None,
    end: End = None,
) -> Result:
    """Slow stochastic oscillator: where the close stands in its recent range (k), and the average of that (d)."""
    periods = {"fastk_period": period, "slowk_period": smoothing, "slowd_period": smoothing}
    return _read(context, symbol, (start, end), "STOCH", ["k", "d"], "points", periods)


@tool("technicals", kind="calculation", keywords="williams %R percent range overbought oversold")
def get_williams_r(
    context: ToolContext, symbol: SymbolOrFile, period: Days = 14, start: Start = None, end: End = None
) -> Result:
    """Williams %R: how far the close is below its recent high, from -100 to 0."""
    return _read(context, symbol, (start, end), "WILLR", ["williams_r"], "points", {"timeperiod": period})


@tool("technicals", kind="calculation", keywords="CCI cyclical oscillator")
def get_cci(
    context: ToolContext, symbol: SymbolOrFile, period: Days = 20, start: Start = None, end: End = None
) -> Result:
    """Commodity channel index: the typical price's distance from its average, in mean deviations."""
    return _read(context, symbol, (start, end), "CCI", ["cci"], "points", {"timeperiod": period})


@tool("technicals", kind="calculation", keywords="MFI volume-weighted RSI buying selling pressure")
def get_money_flow_index(
    context: ToolContext, symbol: SymbolOrFile, period: Days = 14, start: Start = None, end: End = None
) -> Result:
    """Money flow index: the share of traded value that came on rising days, from 0 to 100."""
    return _read(context, symbol, (start, end), "MFI", ["mfi"], "points", {"timeperiod": period})


@tool("technicals", kind="calculation", keywords="OBV accumulation distribution volume trend")
def get_on_balance_volume(context: ToolContext, symbol: SymbolOrFile, start: Start = None, end: End = None) -> Result:
    """On-balance volume: a running total of volume, added on rising days and taken away on falling ones."""
    return _read(context, symbol, (start, end), "OBV", ["obv"], "count", {})


@tool("technicals", kind="calculation", keywords="ROC price momentum trailing change")
def get_rate_of_change(
    context: ToolContext, symbol: SymbolOrFile, period: Days = 10, start: Start = None, end: End = None
) -> Result:
    """Rate of change: the close against the close some trading days earlier, as a fraction."""
    return _read(context, symbol, (start, end), "ROCP", ["rate_of_change"], "fraction", {"timeperiod": period})


@tool("technicals", kind="calculation", keywords="SAR stop and reverse trailing stop")
def get_parabolic_sar(context: ToolContext, symbol: SymbolOrFile, start: Start = None, end: End = None) -> Result:
    """Parabolic stop and reverse: a trailing level, below the price in a rise and above it in a fall."""
    return _read(context, symbol, (start, end), "SAR", ["sar"], "price", {})


@tool(
    "technicals",
    kind="calculation",
    keywords="technical analysis WMA DEMA TEMA KAMA aroon TRIX standard deviation candlestick pattern doji hammer",
)
def get_indicator(
    context: ToolContext,
    symbol: SymbolOrFile,
    name: Annotated[str, Field(max_length=40, description="TA-Lib's name, such as WMA, TEMA, AROON or CDLDOJI")],
    parameters: Annotated[dict[str, float] | None, Field(description='Such as {"timeperiod": 20}')] = None,
    start: Start = None,
    end: End = None,
) -> Result:
    """Any other TA-Lib indicator or candlestick pattern on daily prices, on TA-Lib's own scale."""
    return _read(context, symbol, (start, end), name, [], None, parameters or {})
