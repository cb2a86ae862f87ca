"""The user's own earlier reports, theses and watchlist."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from agent.analysis import watching
from agent.evidence.result import Result
from agent.market.symbols import Symbol
from agent.tools.context import ToolContext
from agent.tools.registry import tool


@tool("memory", personal=True, keywords="my earlier previous past reports notes what I said wrote last time remember")
def search_memory(
    context: ToolContext,
    query: Annotated[str, Field(max_length=200, description="Words that must all occur. None lists the latest")] = "",
    symbol: Annotated[Symbol | None, Field(description="Only what is about this ticker")] = None,
) -> Result:
    """Search the user's own earlier reports, theses and saved portfolios, newest first."""
    return context.memory_of_user().search(query, symbol)


@tool("memory", personal=True, digest_limit=12_000, keywords="open my earlier previous old report")
def read_report(
    context: ToolContext, id: Annotated[str, Field(max_length=40, description="Its key in search_memory")]
) -> Result:
    """Read one of the user's earlier reports. Its numbers can be cited, as they stood on its date."""
    return context.memory_of_user().report(id)


@tool("memory", personal=True, keyed_by="symbol", keywords="my watchlist watched companies my thesis")
def get_watchlist(context: ToolContext, symbol: Symbol | None = None) -> Result:
    """The companies that the user watches, with their thesis on each."""
    return context.memory_of_user().watchlist(symbol)


@tool("memory", kind="calculation", personal=True, keyed_by="symbol", timeout=180, keywords="how is my watchlist doing")
def review_watchlist(context: ToolContext) -> Result:
    """For each watched company: price, day's change, distance from the year's high, P/E and latest filing."""
    return watching.review(context)
