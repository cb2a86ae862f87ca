"""Rank passages against a query by BM25: those of filings, transcripts and attached files, and the tools too."""

from __future__ import annotations

import math
import re
from collections import Counter
from itertools import pairwise

from agent.evidence.result import Passage

STOP_WORD = re.compile(
    "a|an|and|are|as|at|be|by|did|do|does|for|from|has|have|how|in|is|it|its|many|much|of|on|or|our|s|that|the|their|"
    "this|to|was|we|were|what|when|which|who|why|with"
)
ASKS_FOR_A_NUMBER = re.compile(r"how many|how much|number of|headcount", re.I)
# Analysts' words, and those that filings use for the same thing.
FILING_WORDS = {
    "buyback": "repurchase",
    "capex": "capital expenditures",
    "guidance": "outlook expected",
    "headcount": "employees",
    "lawsuit": "litigation",
    "revenue": "sales",
    "sbc": "stock based share compensation",
    "eps": "earnings income per share",
}


def best_passages(passages: list[Passage], query: str, limit: int) -> list[Passage]:
    asked = _terms(query)
    weights = {term: 0.6 for word in asked for term in _terms(_SYNONYMS.get(word, ""))}
    weights |= dict.fromkeys(asked, 1.0) | dict.fromkeys(_pairs(asked), 0.7)
    counted = {f"#{term}": 1.0 for term in weights if " " not in term} if ASKS_FOR_A_NUMBER.search(query) else {}
    weights |= counted
    counts = []
    for passage in passages:
        terms = _terms(f"{passage.title.rpartition(' › ')[2]} {passage.text}")
        found = terms + _pairs(terms) + (_counted_things(passage.text) if counted else [])
        counts.append((Counter(term for term in found if term in weights), len(terms)))
    holders = Counter(term for count, _ in counts for term in count)
    average = sum(size for _, size in counts) / max(len(counts), 1)

    def score(count: Counter[str], size: int) -> float:
        damping = 1.2 * (0.5 + 0.5 * size / average)
        return sum(
            weights[term] * math.log(1 + len(passages) / holders[term]) * times / (times + damping)
            for term, times in count.items()
        )

    scored = [(score(*entry), passage) for entry, passage in zip(counts, passages, strict=True) if entry[0]]
    return [passage for _, passage in sorted(scored, key=lambda entry: -entry[0])[:limit]]


def _terms(text: str) -> list[str]:
    words = re.findall(r"[^\W_]+", text.casefold())
    return [_stem(word) for word in words if not STOP_WORD.fullmatch(word)]


def _counted_things(text: str) -> list[str]:
    """The words that follow a quantity, as in "164,000 full-time equivalent employees"."""
    following = re.findall(r"(?:\d,\d{3}|illion)((?: [a-z-]+){1,3})", text)
    return [f"#{term}" for words in following for term in _terms(words)]


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(ies|ing|ed|es|(?<!s)s|e|y)$", "", word)


def _pairs(terms: list[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(terms)]


_SYNONYMS = {_stem(word): others for word, others in FILING_WORDS.items()}
