"""What a heading such as "(In millions, except number of shares, which are in thousands)" says of the figures below."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from agent.market.sec.grid import CURRENCY
from agent.market.sec.tables.figures import CURRENCY_OF, POWERS

_WORD = r"(?i:thousand|million|billion|trillion)"
_SCALE = re.compile(
    rf"""\b(?i:in)[ ](?:(?:{CURRENCY})[ ]?)?(?P<plural>{_WORD})(?i:s)\b
      | (?:\(|^|,[ ]|(?<![A-Za-z])(?:{CURRENCY})[ '’]?)(?i:in[ ])?(?P<alone>{_WORD})(?i:s)?
            (?=[ ]?[),;]|$|[ ](?i:of[ ](?:[A-Za-z.]+[ ]){{0,2}}(?:dollars|shares|euro|yen)|except))
      | (?<![A-Za-z])(?:{CURRENCY})[ ]?['’]?(?:in[ ])?(?P<short>(?i:mm|mn|bn|[mbk]))(?![\w&])
      | (?P<zeros>(?:[('’]|(?:{CURRENCY})[ ]?|in[ ])000['’]?s?)(?![\d,.])
      | (?P<whole>(?i:\bin[ ](?:whole|actual)[ ]\w+|\((?:in[ ])?(?:dollars|ones|units)\)|\(actuals?\)|\([$€£#]\)))""",
    re.VERBOSE,
)
_SHARES = re.compile(r"(?<!per )(?<!per-)(?<!per common )\bshares?\b(?![- ](?:based|repurchase|price))", re.I)
_MONEY = re.compile(rf"(?i:dollars|euros)|(?<![A-Za-z])(?:{CURRENCY})")
_CURRENCY_NAMES = {
    r"U\.?S\.? dollars": "USD",
    "Canadian dollars": "CAD",
    "Australian dollars": "AUD",
    "Hong Kong dollars": "HKD",
    "Singapore dollars": "SGD",
    "New Taiwan dollars": "TWD",
    "euros?": "EUR",
    "yen": "JPY",
    "renminbi": "CNY",
    "dollars": "$",
}
_CURRENCY = re.compile(rf"\b(?i:({')|('.join(_CURRENCY_NAMES)}))\b|(?<![A-Za-z])(?P<sign>{CURRENCY})(?![A-Z]| ?[1-9.])")
_FILLER = re.compile(r"and|are|except|which|for|the|amounts?|data|per|shares?|where|reflected|stated|unaudited|dollars")


class Stated(NamedTuple):
    """Powers of ten. `power` is for amounts. It is `only_money` in "dollars in millions", which leaves counts open.

    `others` holds the words and the power of each further clause, as in "…, except loans, in billions".
    """

    power: int | None = None
    only_money: bool = False
    shares: int | None = None
    currency: str | None = None
    exceptions: str = ""
    others: tuple[tuple[frozenset[str], int], ...] = ()

    @property
    def names_a_scale(self) -> bool:
        return self.power is not None or self.shares is not None

    def other_for(self, words: frozenset[str]) -> int | None:
        return next((power for subject, power in self.others if subject & words), None)


@lru_cache(maxsize=4096)
def stated(text: str) -> Stated:
    found, start = Stated(), 0
    for match in _SCALE.finditer(text):
        word = match["plural"] or match["alone"] or match["short"]
        power = POWERS[word.lower()] if word else 3 if match["zeros"] else 0
        subject = "" if match[0].startswith("(") else re.split(r"[(;]|\. ", text[start : match.start()])[-1][-80:]
        of = re.match(r" ?of [\w. ]+| shares", text[match.end() :])
        subject, start = f"{subject} {match[0]} {of[0] if of else ''}", match.end()
        of_shares, of_money = bool(_SHARES.search(subject)), bool(_MONEY.search(subject))
        if of_shares and found.shares is None:
            found = found._replace(shares=power)
        if found.power is None and (of_money or not of_shares or re.search(r"\band shares?\b", subject, re.I)):
            found = found._replace(
                power=power,
                only_money=of_money and not (of_shares or " and " in subject),
                currency=currency_in(subject),
            )
        elif not of_shares and power != found.power:
            found = found._replace(others=(*found.others, (words_of(subject.replace(match[0], "")), power)))
    if found.power and (excepted := re.search(r"\b(?:except|other than)\b([^)]*)", text, re.I)):
        found = found._replace(exceptions=excepted[1].lower())
        if found.shares is None and _SHARES.search(excepted[1]):
            found = found._replace(shares=0)
    return found


@lru_cache(maxsize=4096)
def currency_in(text: str) -> str | None:
    if not (match := _CURRENCY.search(text)):
        return None
    return CURRENCY_OF[match["sign"]] if match["sign"] else list(_CURRENCY_NAMES.values())[(match.lastindex or 1) - 1]


@lru_cache(maxsize=4096)
def words_of(text: str) -> frozenset[str]:
    return frozenset(word.rstrip("s") for word in re.findall(r"[a-z]{3,}", text.lower()) if not _FILLER.fullmatch(word))


@lru_cache(maxsize=4096)
def without_scale(heading: str) -> str:
    """A heading less what it says of scale, which is no part of a column's name."""
    if not _SCALE.search(heading):
        return heading
    bare = re.sub(r"\([^()]*\)", lambda aside: "" if _SCALE.search(aside[0]) else aside[0], heading)
    return re.sub(rf"(?:(?i:dollars|amounts|\$) )?(?:{_SCALE.pattern}\n).*", "", bare, flags=re.VERBOSE).strip(" ,")
