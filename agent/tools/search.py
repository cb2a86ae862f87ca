"""Rank tools against a query, by BM25 over their names, keywords and descriptions."""

from __future__ import annotations

import re
from collections.abc import Mapping

from agent.market.sec.passages import best_passages
from agent.result import Passage
from agent.tools.registry import Tool

# A file of every company is a costly way to learn about one, so it comes last unless the query asks for many.
WHOLE_MARKET = re.compile(r"\b(all|bulk|every|rank|screen|universe|whole)\b", re.IGNORECASE)


def search(query: str, tools: Mapping[str, Tool]) -> list[Tool]:
    """The tools that match, best first. A tool whose very name is in the query comes before all others."""
    named = [word for word in query.lower().replace(",", " ").split() if "_" in word and word in tools]
    entries = [Passage(title=name, text=_words(tool)) for name, tool in tools.items()]
    ranked = [entry.title for entry in best_passages(entries, query, len(entries))]
    if not WHOLE_MARKET.search(query):
        ranked.sort(key=lambda name: tools[name].category == "bulk")
    return [tools[name] for name in dict.fromkeys(named + ranked)]


def _words(tool: Tool) -> str:
    """The name counts three times, with the title."""
    return " ".join([tool.name, tool.name, tool.category, tool.keywords, tool.description])
