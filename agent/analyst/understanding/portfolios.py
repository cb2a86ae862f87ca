"""Which of the user's saved portfolios a question is about."""

from __future__ import annotations

import re
from collections.abc import Sequence

from agent.analyst.understanding.scanner import Scanner
from agent.analyst.understanding.topics import KNOWN_WORDS
from agent.analyst.understanding.words import FILLER, HOUSEHOLD, TERMS
from agent.market.files.portfolio_names import mention, speaks_of_own_portfolio


def pattern_of(name: str) -> str:
    """“Revenue growth” is not about a portfolio called Growth, nor “Apple's price” about one called Apple."""
    known = KNOWN_WORDS | FILLER | HOUSEHOLD | TERMS
    words = re.findall(r"[^\W_]+", name.lower())
    ordinary = all({word, word.removesuffix("s")} & known or word.isdigit() for word in words)
    if len(words) > 1 and words[-1] in ("portfolio", "account"):
        ordinary = False
    # In capitals, a short word is a ticker.
    ticker = f"(?!(?-i:{name.upper()}))" if re.fullmatch("[A-Za-z]{1,5}", name) and not name.isupper() else ""
    return f"{ticker}(?:{mention(name, ordinary=ordinary)})"


def portfolios_in(question: str, names: Sequence[str], *, is_settled: bool) -> list[str]:
    """Those that it names. “My portfolio” is each of them, unless the session has one already, which `is_settled`."""
    scanner = Scanner(question)
    named = [name for name in sorted(names, key=len, reverse=True) if scanner.take(pattern_of(name))]
    return named or (list(names) if speaks_of_own_portfolio(question) and not is_settled else [])
