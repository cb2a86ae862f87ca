"""From the tickers or names that a user typed to the listings that they mean. A company is never guessed."""

from __future__ import annotations

import re

from agent.market.symbols import as_symbol
from agent.monitoring.watchlist import Refused
from agent.web.companies.finding import matches_of
from agent.web.companies.pages import heading_of
from sandbox.vocabulary.companies import dashed_class, spoken_words, without_state

CHOICES_SHOWN = 5


def entries(typed: str) -> list[str]:
    """Commas and lines part them. So do spaces between tickers in capitals, but not those within a name."""
    found: list[str] = []
    for piece in re.split(r"[;\n\t]|,(?! *(?:Inc|Ltd|L\.?P)\b)", typed):
        words = [word.removeprefix("$") for word in piece.split()]
        found += words if all(word == as_symbol(word) for word in words) else [" ".join(words)]
    return list(dict.fromkeys(found))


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
