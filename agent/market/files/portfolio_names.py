"""What a saved portfolio may be called, and how its name is found in a tool's argument or in a question."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from agent.market.files.limits import SUFFIXES

_TICKER = re.compile(r"\^?[A-Z]{1,5}(?:[.=-][A-Z]{1,3})?|\d{3,6}\.[A-Z]{1,2}")
# Kinds of account, which are what people call their portfolios.
_ACCOUNTS = {"IRA", "ROTH", "SEP", "HSA", "TSP", "UTMA", "UGMA", "ISA", "LISA", "JISA", "SIPP", "GIA", "PEA"}
_ACCOUNTS |= {"TFSA", "RRSP", "RRIF", "RESP", "FHSA", "LIRA", "SMSF", "NISA"}
_UNNAMED = re.compile(r"\bmy (?:saved )?(?:portfolios?|holdings|positions)\b", re.IGNORECASE)


def tidied(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).replace("’", "'").split())


def folded(name: str) -> str:
    """A list of symbols loses its commas on the way to a tool, so they do not count either."""
    return tidied(name.replace(",", " ")).casefold()


def objection_to(name: str) -> str:
    """Why tools could not tell this name from something else. Empty for a good name."""
    if not re.search(r"[^\W_]", name) or not name.isprintable():
        return "Give the portfolio a name, in letters or digits."
    if _TICKER.fullmatch(name) and name not in _ACCOUNTS:
        return f"{name} could be taken for a ticker. Choose a name such as “{name} portfolio”."
    if "#" in name or name.lower().endswith(SUFFIXES):
        return "That could be taken for a file's name. Leave out # and endings such as .csv."
    return ""


def find_portfolio(text: str, names: Iterable[str]) -> str | None:
    """Case does not count, unless the text is written as a ticker: MAIN is not the portfolio Main."""
    wanted = tidied(text)
    if _TICKER.fullmatch(wanted) and wanted not in _ACCOUNTS:
        return None
    return next((name for name in names if folded(name) == folded(wanted)), None)


def mention(name: str, *, ordinary: bool) -> str:
    """A pattern for the name in a question. `ordinary` words, such as Growth, count only when marked as a name."""
    words = re.escape(name)
    marked = rf"""["“']{words}["”']|{words} account|{words}(?= portfolio)|(?<=portfolio ){words}|(?<=\bmy ){words}"""
    return marked if ordinary else f"{marked}|{words}"


def speaks_of_own_portfolio(question: str) -> bool:
    return bool(_UNNAMED.search(question))
