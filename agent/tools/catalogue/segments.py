"""Revenue and profit by segment, product and region."""

from typing import Annotated, Literal

from pydantic import Field

from agent.evidence.result import Result
from agent.market.symbols import Symbol
from agent.tools.context import ToolContext
from agent.tools.registry import served, tool

USUAL_LIMITS = {"annual": 3, "quarter": 5}


@tool(
    "statements",
    core=True,
    available=served("segments"),
    digest_limit=6_000,
    timeout=120,
    keywords="segment reporting business unit division operating income margin recast end market",
)
def get_segments(
    context: ToolContext,
    symbol: Symbol,
    by: Literal["segment", "product", "geography"] = "segment",
    period: Literal["annual", "quarter"] = "annual",
    limit: Annotated[int, Field(ge=1, le=100, description="Periods; by default 3 years or 5 quarters")] | None = None,
) -> Result:
    """Revenue and profit by reportable segment, product or geography, from SEC filings, as last recast. A row for each
    period and member, keyed like FY2025:data_center. A row with a parent is part of it."""
    return context.market.ask("segments", symbol=symbol, by=by, period=period, limit=limit or USUAL_LIMITS[period])
