"""The search by which the model finds the tools that are not declared to it."""

from __future__ import annotations

import json
from typing import Annotated

from pydantic import Field

from agent.evidence.result import Result, Source
from agent.tools.context import ToolContext
from agent.tools.registry import Tool, tool
from agent.tools.schema import definition
from agent.tools.search import search

SHOWN = 5


@tool("utilities", kind="utility", core=True, digest_limit=24_000)
def find_tools(
    context: ToolContext,
    query: Annotated[str, Field(min_length=1, max_length=1_000, description="A few words, or tools' names")],
) -> Result:
    """Search the catalogue. Gives the five best tools with their arguments, to use through call_tool."""
    has_user = context.memory is not None
    offered = {name: each for name, each in context.tools.items() if each.is_offered(context.market, has_user=has_user)}
    found = best_tools(query, offered)
    # A digest wraps long lines at spaces, so there must be some.
    lines = [json.dumps(definition(match), separators=(", ", ":"), ensure_ascii=False) for match in found]
    return Result(
        title=f"Tools for: {query}",
        output="\n".join(lines) or "No tool that is on offer matches. Try other words.",
        source=Source(provider="vquant"),
    )


def best_tools(query: str, tools: dict[str, Tool]) -> list[Tool]:
    """The model has the core tools already, so one takes a place only as the best match, or when it is named."""
    matches = search(query, tools)
    return [t for place, t in enumerate(matches) if not t.core or place == 0 or t.name in query][:SHOWN]
