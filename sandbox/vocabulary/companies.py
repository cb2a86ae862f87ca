"""Companies' names and tickers, apart from the ways in which they are written."""

from __future__ import annotations

import re

_LEGAL_FORMS = ("inc", "incorporated", "corp", "corporation", "co", "company", "ltd", "limited", "llc", "lp", "plc")
_LEGAL_FORMS_ABROAD = ("ag", "nv", "sa", "se")
_GROUPINGS = ("companies", "group", "holding", "holdings")
_NO_PART_OF_A_NAME = {*_LEGAL_FORMS, *_LEGAL_FORMS_ABROAD, "the", "com"}
_OFTEN_LEFT_OUT = {*_GROUPINGS, "new", "de"}
_ENDINGS = "|".join([*_LEGAL_FORMS, *_GROUPINGS, *(r"\.?".join(form) for form in _LEGAL_FORMS_ABROAD)])
LEGAL_ENDING = rf"(?:,? (?i:{_ENDINGS})\b\.?)*"


def without_state(name: str) -> str:
    """The SEC tells namesakes apart by a mark at the end, such as `/DE/` or `/NEW`."""
    return re.sub(r"\s*/\w{2,}/?$", "", name)


def name_words(name: str) -> list[str]:
    """In lower case and with no legal form: `The Coca-Cola Co.` gives coca and cola."""
    plain = re.sub(r"['’]|\.(?!com)", "", name.lower())
    return [word for word in re.findall(r"[^\W_]+", plain) if word not in _NO_PART_OF_A_NAME]


def spoken_words(name: str) -> list[str]:
    """Those of `name_words` that people say: `Goldman Sachs Group` gives goldman and sachs."""
    return [word for word in name_words(name) if word not in _OFTEN_LEFT_OUT]


def dashed_class(symbol: str) -> str:
    """Providers write the share class BRK.B as BRK-B. Any other dot comes before an exchange, as in SHEL.L."""
    return re.sub(r"^([A-Z]+)\.([ABC])$", r"\1-\2", symbol)
