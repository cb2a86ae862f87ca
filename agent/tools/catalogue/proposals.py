"""What the agent would save or schedule. A filing or a web page may have steered it, so the user confirms each."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from agent.evidence.result import Result, Source
from agent.market.symbols import Symbol
from agent.tools.context import ToolContext
from agent.tools.memory import LONGEST_THESIS
from agent.tools.registry import tool

PROPOSED = "Nothing is saved yet. The user sees this under your answer, and it happens only if they confirm it there."


@tool("memory", kind="utility", personal=True, keywords="add to my watchlist follow a company save write my thesis")
def propose_watch(
    context: ToolContext,
    symbol: Symbol,
    thesis: Annotated[
        str, Field(max_length=LONGEST_THESIS, description="In the user's words. It replaces their last one")
    ] = "",
) -> Result:
    """Propose to put a company on the user's watchlist, or to save their thesis on it."""
    return _proposed(context, "watch", symbol=symbol, thesis=thesis)


def _proposed(context: ToolContext, kind: str, /, **terms: Any) -> Result:
    context.memory_of_user().propose(kind, terms)
    return Result(title="Awaits your confirmation", output=PROPOSED, source=Source(provider="vquant"))
