"""The words by which a label or a heading says what its figures are."""

from __future__ import annotations

import re
from functools import lru_cache

from agent.market.sec.tables.figures import Form
from agent.market.sec.tables.layout import Line
from agent.market.sec.tables.scales import without_scale

# The currencies whose sign a table may print for one that its heading names.
SHARED_SIGNS = {"CNY": ("JPY",), **dict.fromkeys(("USD", "CAD", "AUD", "HKD", "SGD", "TWD", "NZD", "MXN"), ("$",))}
RATE = re.compile(r"\b(?:rates?|ratios?|margins?|yields?|return on|growth|percent\w*|volatility)\b", re.I)
MONEY = re.compile(r"revenue|sales|income|profit|loss|expense|cost|assets|liabilit|equity|cash|debt|receivable", re.I)
PER_SHARE = re.compile(r"\bper[ -](?:[\w-]+ ){0,4}(?:share|ADS|ADR|unit|RSU|option)\b|/ ?share|\b[ED]PS\b", re.I)
PER_OTHER = re.compile(
    r"\bper (?!cent|annum|year|the\b|share|common)\w+|\b(?:ARP[UAM]|RevPAR|AOV)\b"
    r"|average (?:selling price|check|ticket|order value|daily rate|fare)",
    re.I,
)
USED_FOR = re.compile(r"used (?:in|to|for)|numerator|\bfor (?:basic|diluted)|allocated|attributable|available", re.I)
SHARES = re.compile(r"\b(?:shares|units|options|RSUs|PSUs|awards)\b", re.I)
VALUE = re.compile(r"value|amount|price|cost|expense|\blife\b|\bterm\b|\$", re.I)
COUNT = re.compile(
    r"\bnumber of|^number$|^# of|\(#\)|\bcount\b|headcount"
    r"|^(?:(?!(?:to|from|with|of|for) )[\w-]+ ){0,2}(?:employees|stores|subscribers|users|warehouses|branches)$",
    re.I,
)
# Things that companies count. A line of revenue may be named after any of them, too.
COUNTABLE = re.compile(
    r"\b(?:customers|clients|members|memberships|subscribers|users|[DM]AUs?|(?:active|funded) accounts|employees"
    r"|patients|students|passengers|riders|merchants|sellers|buyers|vehicles|deliveries|shipments|units sold|homes"
    r"|rooms|aircraft|wells|rigs|restaurants|stores|shops|clubs|locations|sites|orders|trips|rides|visits|admissions"
    r"|policies in force|tons|tonnes|barrels|gallons|square feet)\b",
    re.I,
)
PAID = re.compile(
    r"\b(?:fees?|deposits?|advances?|pay\w*|due|owed|loans?|proceeds|purchases?|value|from|to|for)\b", re.I
)
AVERAGE_OF_NO_AMOUNT = re.compile(
    r"average (?:[\w-]+ ){0,3}(?:life|maturity|age|score|FICO|(?<!-)term(?! [a-z]))\b", re.I
)
_PRICE = re.compile(r"(?:exercise|share|stock|strike|closing|average) price|average (?:[\w-]+ ){0,2}fair value", re.I)
_COUNTS_SHARES = re.compile(
    r"(?:number of|average|basic|diluted|dilutive|outstanding) (?:[\w-]+ ){0,5}(?:shares|units|options|awards|RSUs)\b"
    r"|\b(?:shares|stock|units|options) (?:[\w-]+ ){0,3}(?:used (?:in|to|for)|outstanding)|dilutive|share count"
    r"|^denominator|\((?:in )?shares\)|^(?:[\w-]+ )?(?:awards|options|shares) (?:granted|purchased|excluded)",
    re.I,
)
_FORMS: dict[Form, str] = {
    "percent": r"(?<![\d)])(?<!\d )%|^percent(?:age)?\b|\b(?:in|as a) percent|\(percent|percent(?:age)?$",
    "basis points": r"(?<!\d )(?<!\d)\b(?:bps|basis points)\b",
    "years": r"\((?:in )?years\)|\bin years\b|number of years",
    "days": r"\((?:in )?days\)|\bin days\b|^days\b.*(?:outstanding|inventory|sales)|\bDSO\b",
}
_ASIDE = re.compile(r"\([^()]*[$€£] ?[\d.][^()]*\)|[$€£] ?[\d.,]+ (?:par value )?per \w+(?: share)?")


@lru_cache(maxsize=4096)
def without_asides(label: str) -> str:
    """In "Dividends ($0.04 per share)" the figure is the whole payment."""
    return _ASIDE.sub("", label[:500])


@lru_cache(maxsize=4096)
def form_of(text: str) -> Form | None:
    return next((form for form, words in _FORMS.items() if re.search(words, text, re.I)), None)


def near_per_share(line: Line, headings: tuple[str, ...]) -> bool:
    """Whether its label, or one that it stands under, speaks of an amount per share. Its digits then decide."""
    return any(map(_speaks_of_per_share, (line.label, *line.sections[-2:], line.parent, *headings)))


def counts_shares(line: Line) -> bool:
    return _counts_shares(without_asides(line.label), line.sections[-1] if line.sections else "")


@lru_cache(maxsize=4096)
def _speaks_of_per_share(text: str) -> bool:
    text = without_asides(without_scale(text))
    return bool(PER_SHARE.search(text) or _PRICE.search(text))


@lru_cache(maxsize=4096)
def _counts_shares(label: str, section: str) -> bool:
    # A balance sheet gives the number of shares in the label of their value.
    if re.search(r"par value|authorized|\d,\d{3}", label):
        return False
    match = _COUNTS_SHARES.search(label)
    before = label[: match.start()] if match else label
    if re.search(r"income|earnings|loss|price|value", before, re.I) and (match or "net " in before.lower()):
        return False
    return bool(match or (_COUNTS_SHARES.search(section) and not PER_SHARE.search(label)))
