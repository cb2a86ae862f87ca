"""The answer to a question about the user's own work, or to a request to save or schedule something."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from agent.analyst.brief import take_brief
from agent.analyst.citing import blocks, listed, plain, quoted, remark, sentences
from agent.analyst.fetcher import Fetcher, Waiting, call
from agent.analyst.report import AUTHOR
from agent.analyst.sections import memory
from agent.analyst.understanding.personal import Wish
from sandbox.vocabulary.currencies import currency_sign
from sandbox.vocabulary.units import unit_of

MOST_COMPANIES = 20
_PRONOUN = r"\b(?:it|them|(?:this|that|the) (?:one|company|stock))\b"
_PROPOSED = {"watch": "your watchlist", "portfolio": "a portfolio", "schedule": "a schedule", "alert": "an alert"}


def answer(fetcher: Fetcher, wish: Wish, earlier_questions: list[str]) -> str:
    """Raises Waiting until the tools that it needs have answered."""
    if wish.kind == "watchlist":
        return blocks("# Your watchlist", memory.watchlist(fetcher), AUTHOR)
    if wish.kind == "unwatch":
        return blocks("# Your watchlist", "I remove nothing. Each company has a Remove button on the Watchlist page.")
    symbols, doubts = _companies(fetcher, wish.about, earlier_questions)
    if wish.kind == "recall":
        said = []
        for symbol in symbols or [""]:
            with suppress(Waiting):
                said.append(memory.what_was_said(fetcher, wish.about, symbol or None))
        if fetcher.wanted:
            raise Waiting
        title = f"# What you said about {listed(list(map(plain, symbols)))}" if symbols else "# Your earlier work"
        return blocks(title, *said, AUTHOR)
    if wish.about and not symbols:
        return _nothing(sentences(f"I could not tell which company {quoted(wish.about)} is. Name its ticker.", *doubts))
    if wish.kind == "portfolio" and not wish.terms["holdings"] and not fetcher.attachments:
        return _nothing("Attach a file, or list the holdings, as in `Save a portfolio called Core: NVDA 10, MSFT 5`.")
    if wish.in_dollars and (elsewhere := _not_quoted_in_dollars(fetcher, symbols)):
        return _nothing(sentences(*elsewhere, "Give the level in that currency, with no dollar sign."))
    outcomes = fetcher.fetch(*(call(f"propose_{wish.kind}", **each) for each in _terms(fetcher, wish, symbols)))
    if errors := [outcome.error for outcome in outcomes if outcome.error]:
        return _nothing(remark(errors[0]))
    asking = "Nothing is saved yet. Check the proposal under this answer, and confirm it there."
    return blocks(f"# A proposal for {_PROPOSED[wish.kind]}", asking, AUTHOR)


def _companies(fetcher: Fetcher, words: str, earlier_questions: list[str]) -> tuple[list[str], list[str]]:
    """The tickers that the words name, or none unless they name nothing else. Second come the reasons for doubt."""
    if not words:
        return [], []
    refers_back = re.fullmatch(_PRONOUN, words, re.IGNORECASE)
    brief = take_brief(fetcher, f"Review {'it' if refers_back else words}", earlier_questions if refers_back else [])
    tickers = [each.symbol for each in brief.subjects if not each.file]
    unclear = brief.unknown or brief.request.topics.keys() - {"review", "comparison"} or len(tickers) > MOST_COMPANIES
    return [] if unclear else tickers, brief.found.doubts


def _not_quoted_in_dollars(fetcher: Fetcher, symbols: list[str]) -> list[str]:
    """An alert's level is in the currency of the quote, so $20 would silently become 20 yen."""
    quotes = fetcher.fetch(*(call("get_quote", symbol=symbol) for symbol in symbols))
    units = {each.call.arguments["symbol"]: each.evidence.result.units.get("price") for each in quotes if each.evidence}
    return [
        f"{plain(symbol)} is quoted in {plain(unit)}."
        for symbol, unit in units.items()
        if unit and (currency := unit_of(unit).currency) and not currency_sign(currency).endswith("$")
    ]


def _terms(fetcher: Fetcher, wish: Wish, symbols: list[str]) -> list[dict[str, Any]]:
    terms = wish.terms
    if wish.kind == "portfolio":
        return [terms if terms["holdings"] else {"name": terms["name"], "file": fetcher.attachments[-1]}]
    if wish.kind != "schedule":
        return [terms | {"symbol": symbol} for symbol in symbols]
    if terms["repeat"] == "filing" and "question" in terms:
        terms = terms | {"question": re.sub(_PRONOUN, "{company}", terms["question"], flags=re.IGNORECASE)}
    return [terms | {"symbols": symbols}]


def _nothing(reason: str) -> str:
    return blocks("# Nothing was proposed", reason, AUTHOR)
