"""A document cut into passages that never split a table, and the ranking of them against a query (BM25)."""

from __future__ import annotations

import math
import re
from collections import Counter
from itertools import pairwise
from textwrap import shorten

from agent.market.sec.markup import Block
from agent.result import Origin, Passage

TARGET_LENGTH = 1_200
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


def cut(blocks: list[Block], name: str, origin: Origin) -> list[Passage]:
    """A table stays with the lines before it, which give its subject and its units."""
    passages: list[Passage] = []
    held: list[Block] = []
    heading = ""

    def release(count: int) -> None:
        if count:
            title = f"{name.partition('. ')[0]} › {heading}" if heading else name
            passages.append(Passage(text="\n\n".join(b.text for b in held[:count]), title=title, origin=origin))
            del held[:count]

    for block in blocks:
        body = sum(len(b.text) for b in held if b.kind != "heading")
        if block.kind == "heading" and body and not block.text.startswith("("):
            release(len(held))
        elif block.kind == "table" and body + len(block.text) > 2 * TARGET_LENGTH:
            release(len(held) - _lead_in(held))
        elif block.kind == "text" and body and body + len(block.text) > TARGET_LENGTH:
            footnote = re.match(r"\(\d\)|\*", block.text) and body < 4 * TARGET_LENGTH
            release(0 if footnote else len(held) - _lead_in(held, headings_only=True))
        if block.kind == "heading" and not block.text.startswith("(") and not block.text.lower().startswith("item"):
            heading = shorten(block.text, 80, placeholder="…")
        held.append(block)
    release(len(held))
    return passages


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


def _lead_in(held: list[Block], headings_only: bool = False) -> int:
    """How many of the last blocks introduce what comes next."""
    count = size = 0
    for block in reversed(held):
        if block.kind == "table" or (block.kind == "text" and (headings_only or size > 150)):
            break
        count, size = count + 1, size + len(block.text)
    return count


def _terms(text: str) -> list[str]:
    words = re.findall(r"[a-z0-9]+", text.lower())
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
