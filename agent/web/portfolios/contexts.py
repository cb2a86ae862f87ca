"""Panels of one portfolio that are built at the same time read its contents and its prices once between them."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from agent.database.threads import db_blocking
from agent.loop.portfolios import contents_of
from agent.market.config import MarketConfig
from agent.market.routing import Market
from agent.models import Portfolio
from agent.tools.context import ToolContext
from agent.tools.toolbox import new_context

_lock = threading.Lock()
_contexts: dict[Hashable, ToolContext] = {}
_panels_at_work: Counter[Hashable] = Counter()


@contextmanager
def panel_context(portfolio: Portfolio, config: MarketConfig) -> Iterator[ToolContext]:
    """What was fetched is dropped when the last of those panels ends, so a later one gets the prices of its time."""
    key = (portfolio.id, portfolio.revision, repr(config))
    with _lock:
        if key not in _contexts:
            saved = {portfolio.name: db_blocking(contents_of, portfolio)}
            _contexts[key] = new_context(Market(config=config), owner=str(portfolio.owner_id), portfolios=saved)
        _panels_at_work[key] += 1
    try:
        yield replace(_contexts[key], inputs={})
    finally:
        with _lock:
            _panels_at_work[key] -= 1
            if not _panels_at_work[key]:
                del _panels_at_work[key], _contexts[key]
