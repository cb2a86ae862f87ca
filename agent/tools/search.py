"""Rank tools against a query, by BM25 over their names, keywords and descriptions."""

from __future__ import annotations

import re
from collections.abc import Mapping

from agent.evidence.result import Passage
from agent.market.ranking import best_passages
from agent.tools.registry import Tool

# A file or a feed of every company is a costly way to learn about one, so it comes last unless the query asks for it.
WHOLE_MARKET = {
    "bulk_": re.compile(r"\b(all|bulk|every|screen|universe|whole)\b", re.IGNORECASE),
    "get_latest_": re.compile(r"\b(latest|newest|new|recent(ly)?|feed|today|any|all|market)\b", re.IGNORECASE),
}
# Words that say which listing or which year, and nothing of the kind of data.
ASIDES = re.compile(r"\((NYSE|NASDAQ)[^)]*\)|\b((19|20)\d\d|FY|fiscal( year)?)\b", re.IGNORECASE)


def search(query: str, tools: Mapping[str, Tool]) -> list[Tool]:
    """The tools that match, best first. A tool whose very name is in the query comes before all others."""
    named = [word for word in query.lower().replace(",", " ").split() if "_" in word and word in tools]
    entries = [Passage(title=name, text=_words(tool)) for name, tool in tools.items()]
    ranked = [entry.title for entry in best_passages(entries, ASIDES.sub(" ", query), len(entries))]
    unasked = tuple(prefix for prefix, asks in WHOLE_MARKET.items() if not asks.search(query))
    ranked.sort(key=lambda name: name.startswith(unasked))
    return [tools[name] for name in dict.fromkeys(named + ranked)]


def _words(tool: Tool) -> str:
    """The name counts three times, with the title."""
    return " ".join([tool.name, tool.name, tool.category, tool.keywords, tool.description])
