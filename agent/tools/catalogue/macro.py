"""Economic series and the yield curve."""

from datetime import date, timedelta
from typing import Annotated

from pydantic import Field, StringConstraints

from agent.evidence.result import Result
from agent.market.errors import NotFound
from agent.market.macro import MATURITIES
from agent.tools.arguments import check_dates
from agent.tools.catalogue.company import Count, Query
from agent.tools.context import ToolContext
from agent.tools.registry import served, tool

SeriesId = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z0-9_]{1,40}$"),
    Field(description="FRED's id, such as CPIAUCSL, GDPC1, UNRATE, PAYEMS, FEDFUNDS or DGS10"),
]


@tool(
    "macro",
    available=served("macro_series"),
    keywords="FRED economy inflation CPI PCE GDP unemployment payrolls jobs fed funds interest rate recession oil",
    keyed_by="date",
)
def get_macro_series(
    context: ToolContext, series_id: SeriesId, start: date | None = None, end: date | None = None
) -> Result:
    """An economic series from FRED, oldest first. Monthly and quarterly levels come with change_on_year, which for a
    price index is inflation."""
    check_dates(start, end, context.as_of)
    return context.market.ask("macro_series", series_id=series_id, start=start, end=end)


@tool("macro", available=served("macro_search"), keywords="FRED find economic indicator series id", keyed_by="member")
def search_macro_series(context: ToolContext, query: Query, limit: Count = 10) -> Result:
    """Find the FRED id of an economic series by its subject."""
    return context.market.ask("macro_search", query=query, limit=limit)


@tool(
    "macro",
    available=served("yield_history"),
    keywords="treasury rates risk-free rate term structure 10-year bond yield T-bill inversion spread",
    keyed_by="member",
)
def get_yield_curve(context: ToolContext, on: date | None = None) -> Result:
    """US Treasury par yields from one month to thirty years on one day: the latest, or the last on or before a date."""
    check_dates(on, None, context.as_of)
    day = min(on or date.max, context.as_of or date.today())
    try:
        result = context.market.ask("yield_history", start=_before(day, 10), end=day)
    except NotFound:
        result = context.market.ask("yield_history", start=_before(day, 730), end=day)
        result.notes.append(f"No curve was found near {day}; the last before it is from {result.rows[-1]['key']}.")
    curve = result.rows[-1]
    yields = {maturity: curve.get(maturity) for maturity in MATURITIES}
    long, short = yields["year_10"], yields["year_2"]
    spread = None if long is None or short is None else round(long - short, 10)
    result.title = f"US Treasury yield curve, {curve['key']}"
    result.values = {"date": curve["key"], **yields, "spread_10y_2y": spread}
    result.rows = [{"key": m, "years": MATURITIES[m], "yield": rate} for m, rate in yields.items() if rate is not None]
    result.units = dict.fromkeys([*yields, "spread_10y_2y", "yield"], "fraction") | {"years": "years"}
    return result


@tool(
    "macro",
    available=served("yield_history"),
    keywords="historical treasury rates over time steepening flattening",
    keyed_by="date",
)
def get_yield_history(context: ToolContext, start: date | None = None, end: date | None = None) -> Result:
    """US Treasury par yields of every maturity, day by day, oldest first; the last year if no dates are given."""
    check_dates(start, end, context.as_of)
    end = min(end or date.max, context.as_of or date.today())
    return context.market.ask("yield_history", start=start or _before(end, 365), end=end)


def _before(day: date, days: int) -> date:
    return day - min(timedelta(days=days), day - date.min)
