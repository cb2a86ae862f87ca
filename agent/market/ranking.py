"""Rank passages against a query by BM25: those of filings, transcripts and attached files, and the tools too."""

from __future__ import annotations

import math
import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from agent.evidence.result import Passage

STOP_WORD = re.compile(
    "a|an|and|are|as|at|be|by|did|do|does|for|from|has|have|how|in|is|it|its|many|much|of|on|or|our|s|that|the|their|"
    "this|to|was|we|were|what|when|which|who|why|with"
)
ASKS_FOR_A_NUMBER = re.compile(r"how many|how much|number of|headcount", re.I)
_EXPLANATION = "increased decreased due primarily driven"
# Analysts' words, and those that filings use for the same thing.
FILING_WORDS = {
    "backlog": "remaining performance obligations",
    "buyback": "repurchase",
    "capex": "capital expenditures",
    "cogs": "cost of sales revenue",
    "commitment": "obligations",
    "d&a": "depreciation and amortization",
    "debt": "notes borrowings",
    "driver": _EXPLANATION,
    "eps": "earnings income per share",
    "fx": "foreign exchange currency",
    "g&a": "general and administrative",
    "growth": "increased",
    "guidance": "outlook expected",
    "headcount": "employees",
    "lawsuit": "litigation",
    "m&a": "acquisitions business combination",
    "maturity": "due principal payments",
    "nii": "net interest income",
    "opex": "operating expenses",
    "pp&e": "property plant and equipment",
    "r&d": "research and development",
    "revenue": "sales",
    "rpo": "remaining performance obligations",
    "sales": "revenue",
    "sbc": "stock based share compensation",
    "sg&a": "selling general and administrative",
    "spend": "expense",
    "why": _EXPLANATION,
}
# Risk factors mention every subject, and say what happened to none.
RISK_ITEM = re.compile(r"(?:Part II, )?Item 1A\b")
ASKS_ABOUT_RISK = re.compile(r"risk|threat|depend|expos|could|uncertain", re.I)
LONGEST_HEADING = 8


def best_passages(passages: list[Passage], query: str, limit: int) -> list[Passage]:
    asked = _terms(query)
    others = [_terms(_SYNONYMS.get(_stem(word), "")) for word in _words(query)]
    weights = {term: 0.6 for terms in others for term in terms + _pairs(terms)}
    weights |= dict.fromkeys(asked, 1.0) | dict.fromkeys(_pairs(asked), 0.7)
    counted = {f"#{term}": 1.0 for term in weights if " " not in term} if ASKS_FOR_A_NUMBER.search(query) else {}
    weights |= counted
    counts = []
    for passage in passages:
        heading = _terms(passage.title.rpartition(" › ")[2])
        terms = heading * (2 if len(heading) <= LONGEST_HEADING else 1) + _terms(passage.text)
        found = terms + _pairs(terms) + (_counted_things(passage.text) if counted else [])
        counts.append((Counter(term for term in found if term in weights), len(terms)))
    holders = Counter(term for count, _ in counts for term in count)
    average = sum(size for _, size in counts) / max(len(counts), 1)
    risk_weight = 1.0 if ASKS_ABOUT_RISK.search(query) else 0.7

    def score(passage: Passage, count: Counter[str], size: int) -> float:
        damping = 1.2 * (0.5 + 0.5 * size / average)
        return (risk_weight if RISK_ITEM.match(passage.title) else 1.0) * sum(
            weights[term] * math.log(1 + len(passages) / holders[term]) * times / (times + damping)
            for term, times in count.items()
        )

    scored = [(score(passage, *entry), passage) for entry, passage in zip(counts, passages, strict=True) if entry[0]]
    return [passage for _, passage in sorted(scored, key=lambda entry: -entry[0])[:limit]]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:&[^\W_]+)?", text.casefold())


def _terms(text: str) -> list[str]:
    return [_stem(word) for word in _words(text) if not STOP_WORD.fullmatch(word)]


def _counted_things(text: str) -> list[str]:
    """The words that follow a quantity, as in "164,000 full-time equivalent employees"."""
    following = re.findall(r"(?:\d,\d{3}|illion)((?: [a-z-]+){1,3})", text)
    return [f"#{term}" for words in following for term in _terms(words)]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(ies|ing|ed|es|(?<!s)s|e|y)$", "", word)


def _pairs(terms: list[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(terms)]


_SYNONYMS = {_stem(word): others for word, others in FILING_WORDS.items()}
