"""The whole catalogue, loaded, and a context in which to run it."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache

from agent.evidence.store import EvidenceStore, MemoryStore
from agent.market.files.saved import SavedPortfolio
from agent.market.routing import Market
from agent.tools import catalogue
from agent.tools.context import ToolContext
from agent.tools.memory import Memory
from agent.tools.registry import Tool, declared_tools


@cache
def all_tools() -> dict[str, Tool]:
    """Importing a module of the catalogue declares its tools."""
    for module in pkgutil.walk_packages(catalogue.__path__, f"{catalogue.__name__}."):
        importlib.import_module(module.name)
    return dict(sorted(declared_tools.items()))


def offered_tools(market: Market, *, has_user: bool = True) -> dict[str, Tool]:
    return {name: tool for name, tool in all_tools().items() if tool.is_offered(market, has_user=has_user)}


def new_context(
    market: Market | None = None,
    store: EvidenceStore | None = None,
    attachments: Mapping[str, bytes] | None = None,
    owner: str = "",
    memory: Memory | None = None,
    portfolios: Mapping[str, SavedPortfolio] | None = None,
) -> ToolContext:
    """By default it has today's data from the configured providers, and keeps its evidence in memory."""
    files = {} if attachments is None else attachments
    saved = {} if portfolios is None else portfolios
    return ToolContext(all_tools(), market or Market(), store or MemoryStore(), files, owner, memory, saved)
