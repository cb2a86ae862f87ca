"""From the tickers or names that a user typed to the listings that they mean. A company is never guessed."""

from __future__ import annotations

import re
import time

from agent.evidence.result import Row
from agent.market.symbols import as_symbol
from agent.monitoring.watchlist import Refused
from agent.web.companies.finding import matches_of
from agent.web.companies.pages import heading_of
from sandbox.vocabulary.companies import dashed_class, spoken_words, without_state

CHOICES_SHOWN = 5


def entries(typed: str, deadline: float) -> list[str]:
    """Commas and lines part them, and so do spaces between tickers. Nothing is looked up after `deadline`."""
    found: list[str] = []
    for piece in re.split(r"[;\n\t]|,(?! *(?i:Inc|Ltd|L\.?P)\b)", typed):
        words = [word.removeprefix("$") for word in piece.split()]
        found += words if len(words) < 2 or _are_tickers(words, deadline) else [" ".join(words)]
    return list(dict.fromkeys(found))


def _are_tickers(words: list[str], deadline: float) -> bool:
    """SUN LIFE is a name, though each word is a ticker. Words that are not in capitals must all be listed."""

    def matches(query: str) -> list[Row]:
        return matches_of(query[:100])[0] if time.monotonic() < deadline else []

    if not all(map(as_symbol, words)):
        return False
    spoken = spoken_words(phrase := " ".join(words))
    if any(spoken_words(row.get("name") or "")[: max(len(spoken), 2)] == spoken for row in matches(phrase)):
        return False
    return phrase == phrase.upper() or all(
        any(row["key"] == dashed_class(word.upper()) for row in matches(word)) for word in words
    )


def listing_of(entry: str, look_up: bool = True) -> tuple[str, str]:
    """Its symbol and name. A ticker in capitals is taken as typed unless the providers say that there is none."""
    if symbol := dashed_class(as_symbol(entry)):
        heading = heading_of(symbol) if look_up else None
        if heading and heading.rendered:
            return symbol, without_state(heading.rendered.name)
        if entry == entry.upper() and not (heading and heading.not_found):
            return symbol, ""
    if not look_up:
        raise Refused(f"There was no time to look up “{entry[:60]}”. Add it again.")
    matches, failures = matches_of(entry[:100])
    exact = [row for row in matches if spoken_words(row.get("name") or "") == spoken_words(entry)]
    if exact or (len(matches) == 1 and entry != entry.upper()):
        match = (exact or matches)[0]
        return match["key"], without_state(match.get("name") or "")
    choices = ", ".join(f"{row['key']} ({row.get('name') or 'no name'})" for row in matches[:CHOICES_SHOWN])
    advice = f"Type the ticker of the one that you mean: {choices}." if matches else " ".join(failures)
    raise Refused(f"No company is called “{entry[:60]}”. {advice}".strip())
