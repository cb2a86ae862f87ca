"""Quotes, prices, corporate actions, exchange rates and option chains."""

from datetime import date, timedelta
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, TypeAdapter, ValidationError

from agent.evidence.result import Result, Source, ToolError
from agent.market.prices import earliest, last_close_quote
from agent.market.symbols import Symbol
from agent.tools.arguments import SymbolOrFile, check_dates
from agent.tools.context import ToolContext
from agent.tools.registry import served, tool
from sandbox.vocabulary.currencies import MINOR_UNITS, whole_currency

Currency = Annotated[
    str,
    StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z]{3}$"),
    Field(description="Such as USD or GBP; GBp is pence"),
]
_symbol = TypeAdapter[str](Symbol)


@tool("prices", core=True, honours_as_of=False, keywords="current latest stock share price market cap 52-week high low")
def get_quote(context: ToolContext, symbol: SymbolOrFile) -> Result:
    """Latest price, day's change, volume, 52-week range and market value of a share, fund, index (^GSPC), currency
    pair (EURUSD=X), future (GC=F) or coin (BTC-USD). For a past date use get_price_history."""
    if _attached(context, symbol):
        return last_close_quote(context.call("get_price_history", symbol=symbol).result)
    return context.market.ask("quote", symbol=checked_ticker(context, symbol))


@tool(
    "prices",
    core=True,
    keywords="historical daily closing stock price OHLCV chart return performance time series",
    keyed_by="date",
)
def get_price_history(
    context: ToolContext,
    symbol: SymbolOrFile,
    start: date | None = None,
    end: date | None = None,
    column: Annotated[str | None, Field(description="Attached file only: the column of prices")] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, Field(description="Attached file only, if ambiguous")
    ] = None,
    sheet: Annotated[str | None, Field(description="Attached workbook only")] = None,
    years: Annotated[float | None, Field(gt=0, le=100, description="In place of start: years before end")] = None,
) -> Result:
    """Daily open, high, low, close, adj_close and volume, oldest first; everything held if no dates are given.
    close is adjusted for splits, adj_close for dividends too."""
    check_dates(start, end, context.as_of)
    cut = {}
    if years and not start:
        last_day = min(end or date.max, context.as_of or date.today())
        start = last_day - timedelta(min(round(365.25 * years), last_day.toordinal() - 1))
        cut = {"cut_before": str(start)}
    if attached := _attached(context, symbol):
        from agent.market import files

        name, named = attached
        data, end = context.attachments[name], earliest(end, context.as_of)
        result = files.price_history(name, data, start, end, column or named, date_order, sheet)
    else:
        result = context.market.ask("price_history", symbol=checked_ticker(context, symbol), start=start, end=end)
    if result.rows:
        first, last = result.rows[0], result.rows[-1]
        result.values |= {"first_date": first["key"], "last_date": last["key"], "last_close": last["close"]} | cut
        if "close" in result.units:
            result.units["last_close"] = result.units["close"]
    return result


@tool(
    "prices", available=served("intraday_prices"), keywords="minute hourly bars candles today session", keyed_by="date"
)
def get_intraday_prices(
    context: ToolContext,
    symbol: Symbol,
    interval: Literal["1m", "5m", "15m", "30m", "1h"] = "5m",
    start: date | None = None,
    end: date | None = None,
) -> Result:
    """Bars within the trading day, in exchange time, oldest first; the last five days if no dates are given."""
    check_dates(start, end, context.as_of)
    return context.market.ask("intraday_prices", symbol=symbol, interval=interval, start=start, end=end)


@tool(
    "prices",
    available=served("dividends"),
    keywords="dividend history per share payout ex-date distribution income",
    keyed_by="date",
)
def get_dividends(context: ToolContext, symbol: Symbol, start: date | None = None, end: date | None = None) -> Result:
    """Cash dividends per share by ex-dividend date, adjusted for splits, oldest first."""
    check_dates(start, end, context.as_of)
    return context.market.ask("dividends", symbol=symbol, start=start, end=end)


@tool("prices", available=served("splits"), keywords="stock split history reverse split ratio", keyed_by="date")
def get_splits(context: ToolContext, symbol: Symbol) -> Result:
    """A company's share splits, oldest first. ratio is new shares per old share."""
    return context.market.ask("splits", symbol=symbol)


@tool("forex", available=served("fx_rate"), keywords="exchange rate currency convert conversion forex FX dollar euro")
def get_fx_rate(context: ToolContext, base: Currency, quote: Currency, on: date | None = None) -> Result:
    """Units of `quote` that one unit of `base` buys: the latest rate, or the last close on or before a date."""
    check_dates(on, None, context.as_of)
    base, quote = (code if code in MINOR_UNITS else code.upper() for code in (base, quote))
    (whole_base, per_base), (whole_quote, per_quote) = whole_currency(base), whole_currency(quote)
    if whole_base == whole_quote:
        result = Result(values={"rate": 1.0, "date": None}, source=Source(provider="vquant"))
    else:
        result = context.market.ask("fx_rate", base=whole_base, quote=whole_quote, on=on)
    result.title = f"{quote} per {base}"
    result.values |= {"base": base, "quote": quote, "rate": result.values["rate"] * per_quote / per_base}
    result.units["rate"] = quote
    return result


@tool(
    "options",
    available=served("option_chain"),
    honours_as_of=False,
    keywords="options calls puts strikes expiry expiration implied volatility open interest premium",
    keyed_by="member",
)
def get_option_chain(context: ToolContext, symbol: Symbol, expiry: date | None = None) -> Result:
    """Listed calls and puts for one expiry, the nearest by default, with bid, ask, open interest and implied
    volatility. The notes list the other expiries."""
    return context.market.ask("option_chain", symbol=symbol, expiry=expiry)


def _attached(context: ToolContext, symbol: str) -> tuple[str, str | None] | None:
    if not context.attachments:
        return None
    from agent.market import files

    return files.find_attachment(symbol, context.attachments)


def checked_ticker(context: ToolContext, symbol: str) -> str:
    attached = f" Attached: {', '.join(context.attachments)}." if context.attachments else ""
    if (
        symbol.lower()
        .split("#")[0]
        .endswith((".csv", ".tsv", ".txt", ".xlsx", ".xls", ".json", ".parquet", ".htm", ".html"))
    ):
        raise ToolError(f"No file named {symbol} is attached.{attached}")
    try:
        return _symbol.validate_python(symbol)
    except ValidationError:
        raise ToolError(
            f"{symbol!r} is neither a ticker nor an attached file; search_symbols finds a ticker by name.{attached}"
        ) from None
