"""Catching text that names one company of a report and cites another. In doubt, there is no fault."""

from __future__ import annotations

import re
from collections import defaultdict

from agent.checking.arithmetic import Outcome
from agent.checking.comparison import Written
from agent.checking.wording import respective, sentence_bounds
from agent.evidence.fields import Fields
from sandbox.vocabulary.companies import LEGAL_ENDING

_INTRODUCED = re.compile(rf"\b([A-Z][\w&.-]{{1,30}}?){LEGAL_ENDING} \((?:\w+: ?)?([A-Z][A-Z.-]{{0,7}})\)")
_CAPITALISED = re.compile(r"(?<![\w$])[A-Z][\w&]*(?:[.-]\w+)*")
_PERIOD_WORD = r"FY\d+|Q\d|\d{4}"
# What may stand between a company and its own number: "Apple's FY2025 net income was", "Apple spent".
_OWN_WORDS = re.compile(rf"(?:['’]s)? (?:(?:[a-z][a-z-]*|{_PERIOD_WORD}|EPS|R&D|EBITDA|FCF|P/E) ){{1,7}}")
_ANOTHER_PARTY = re.compile(
    r"\b(?:than|vs|versus|against|compared?[sd]?|rivals?|peers?|competitors?|behind|ahead|above|below|trail(?:s|ed)?"
    r"|lag\w*|beats?|exceed\w*|dwarf\w*|match\w*|near\w*|approach\w*|half|twice|fraction|short|while|whereas|but|and"
    r"|suppliers?|customers?|partners?|who|whose|which|that|larger|smaller|other|latter|former)\b"
)


class Companies:
    """The companies that a report has cited so far, by symbol and by name."""

    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        self._seen: set[str] = set()
        self._symbols: set[str] = set()
        self._by_name: dict[str, set[str]] = defaultdict(set)

    def learn_names(self, text: str) -> None:
        """From the way a report introduces them: "Apple Inc. (AAPL)"."""
        if "(" in text:
            for name, symbol in _INTRODUCED.findall(text):
                self._learn(name, symbol)

    def fault(self, written: Written, outcome: Outcome) -> str:
        own = outcome.fields[0].entity
        self._catch_up()
        if (
            len(self._symbols) < 2
            or own not in self._symbols
            or any(f.entity != own or f.member for f in outcome.fields)
        ):
            return ""
        name = self._owner(written)
        symbols = self._meant_by(name)
        if not symbols or own in symbols:
            return ""
        # A name that we do not know for this symbol may still be its own, as with a second class of shares.
        if name not in self._symbols and not any(own in named for named in self._by_name.values()):
            return ""
        return f"The text says {name}, and the citation is for {own}."

    def _learn(self, name: str, symbol: str) -> None:
        self._by_name[name.casefold()].add(symbol)

    def _catch_up(self) -> None:
        if len(self._seen) == len(self._fields.used):
            return
        for evidence_id in self._fields.used.keys() - self._seen:
            values = self._fields.used[evidence_id].result.values
            if isinstance(symbol := values.get("symbol"), str):
                self._symbols.add(symbol)
                if isinstance(name := values.get("name"), str) and name:
                    self._learn(re.sub(rf"{LEGAL_ENDING}\Z", "", name[:80]), symbol)
        self._seen = set(self._fields.used)

    def _meant_by(self, name: str) -> set[str]:
        return {name} if name in self._symbols else self._by_name.get(name.casefold(), set()) & self._symbols

    def _owner(self, written: Written) -> str:
        text, numeral = written.text, written.numeral
        if cell := written.own_cell:
            named = [
                name for name in (cell.row.partition(" (")[0], cell.column.partition(" (")[0]) if self._meant_by(name)
            ]
            return named[0] if len(named) == 1 else ""
        start, end = sentence_bounds(text, numeral)
        mentions = [word for word in _CAPITALISED.finditer(text, start, end) if self._meant_by(word[0])]
        if "respectively" in text[start:end]:
            return respective([word[0] for word in mentions], text[start:end], numeral.start - start) or ""
        last = next((word for word in reversed(mentions) if word.end() < numeral.start), None)
        if last is None or not _OWN_WORDS.fullmatch(text, last.end(), numeral.start):
            return ""
        opens_clause = re.search(r"(?:\A ?|[,:] |\b(?:while|but|whereas) )\Z", text[start : last.start()])
        if not opens_clause or _ANOTHER_PARTY.search(text, last.end(), numeral.start):
            return ""
        said_after = re.match(
            r"[^,;.]{0,30}\b(?:at|for|by|of|that) (?:[A-Z][a-z]|[A-Z]{3}|its|the)", text[numeral.end : end]
        )
        return "" if said_after else last[0]
