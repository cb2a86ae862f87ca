"""A number in a result's text as part of a formula: `E9.quote[$4.5B]/E3.revenue[FY2025]`."""

from __future__ import annotations

import math
import re
from urllib.parse import unquote

from agent.checking.numerals import find_numerals
from agent.checking.passages import PassageIndex
from agent.checking.printed import passages_of
from agent.evidence.facts import Fact
from agent.evidence.fields import Dangling, Fields, Lookup
from reports.document import CitedValue
from sandbox.vocabulary.providers import MEMORY
from sandbox.vocabulary.units import unit_of

OWN_WORDS = "The words of an earlier report or a thesis are no source. Only its checked numbers can be cited."
_QUOTE = re.compile(r"([Ee]\d{1,9})\.quote\[([^\[\]]{1,60})\]")


class Quote(Fact):
    quoted: CitedValue

    @property
    def cited(self) -> CitedValue:
        return self.quoted.model_copy()


class QuotingFields(Fields):
    """Finds the numbers that stand in passages too. One must be quoted with all its printed digits, and its scale."""

    def __init__(self, lookup: Lookup) -> None:
        super().__init__(lookup)
        self._indexes: dict[str, PassageIndex] = {}

    def _find(self, reference: str) -> Fact:
        if not (match := _QUOTE.fullmatch(reference)):
            return super()._find(reference)
        evidence, text = self.evidence(match[1]), unquote(match[2])
        if evidence.result.calculation:
            raise Dangling(f"{evidence.id} is a calculation, so only the numbers that it returns can be cited.")
        if evidence.result.source.provider == MEMORY:
            raise Dangling(OWN_WORDS)
        if len(numerals := find_numerals(text)) != 1:
            raise Dangling(f"“{text}” is not one number.")
        if evidence.id not in self._indexes:
            self._indexes[evidence.id] = PassageIndex(evidence, passages_of(evidence))
        index, wanted = self._indexes[evidence.id], numerals[0]
        size = wanted.size * wanted.multiplier
        found = [
            number
            for number in index.between(size * 0.999, size * 1.001)
            if math.isclose(number.value, size) and number.numeral.form == wanted.form and not number.is_label
            if not wanted.currencies or number.in_table or set(wanted.currencies) & set(number.numeral.currencies)
            if wanted.sign >= 0 or number.negative
        ]
        if not found:
            raise Dangling(f"{text} does not stand in the text of {evidence.id}. Quote it with its digits and scale.")
        number = min(found, key=lambda number: (number.in_table, number.negative))
        cited = index.cited(number)
        quote = Quote(
            evidence=evidence,
            name=f"quote[{text}]",
            key="",
            row=None,
            value=-number.value if number.negative else number.value,
            assumed=False,
            entity=str(evidence.result.values.get("symbol") or ""),
            measure=None,
            statistic="",
            label=f"“{number.text}”",
            period=None,
            start=None,
            end=None,
            member="",
            unit=unit_of(cited.unit),
            unit_name=cited.unit,
            origin=number.passage.origin,
        )
        quote.quoted = cited
        return quote
