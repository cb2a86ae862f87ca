"""Checking a number against the text that it cites: a filing, a transcript, a headline."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache

from agent.checking.comparison import PAID_OR_LOST, Reading, Written, readings, size_fault
from agent.checking.numerals import Numeral
from agent.checking.printed import Printed, printed_numbers
from agent.checking.wording import NO_HEADING, implies_negative, sentence_bounds, wording
from agent.evidence.result import Evidence, Passage, Place
from reports.document import CitedValue, Claim
from sandbox.vocabulary.units import UNKNOWN, Unit

# Past this many numbers, a text holds nearly any two-digit number by chance.
CROWDED = 40
_MOST_CANDIDATES = 200
LONGEST_QUOTE = 400

_COMMON = re.compile(
    "about|also|approximately|been|billion|company|compared|during|fiscal|from|have|into|million|more|most|over|than"
    "|that|their|there|these|this|total|under|were|which|while|will|with|years?"
)
_SEQUENTIAL = re.compile(r"\b(?:q/q|qoq|quarter[ -]o(?:n|ver)[ -]quarter)\b")
_COUNTS_SHARES = re.compile(r"[| ]*(?![^|]*(?:repurchase|withheld|issued))[^|]*\bshares\b", re.IGNORECASE)


class PassageIndex:
    def __init__(self, evidence: Evidence, passages: list[Passage]) -> None:
        self.evidence = evidence
        self.numbers = sorted((n for p in passages for n in printed_numbers(p)), key=lambda number: number.value)
        self._values = [number.value for number in self.numbers]
        self._by_digits: dict[float, list[Printed]] = {}
        for number in self.numbers:
            self._by_digits.setdefault(number.numeral.size, []).append(number)

    def check(self, written: Written, claim: Claim) -> Printed | None:
        """Set the claim's status, and cite and return the number whose words are most like the claim's own."""
        words, crowded = _stems(_sentence(written)), len(self.numbers) > CROWDED
        scored = [(_shared(words, number), number, fault) for number, fault in self._candidates(written)]
        shared, number, fault = max(scored, key=lambda entry: entry[0], default=(0, None, ""))
        if number is None or (fault and not shared and crowded):
            claim.status, claim.reason = "mismatch", f"This number does not stand in the text of {self.evidence.id}."
            claim.cited = [CitedValue(evidence_id=self.evidence.id)]
            return None
        claim.status, claim.reason, claim.source_text = "mismatch" if fault else "verified", fault, number.text
        claim.value, claim.unit = -number.value if number.negative else number.value, _unit(number.numeral)
        claim.cited = [self.cited(number)]
        if fault or not crowded:
            return number
        if not shared and len(written.numeral.digits.replace(".", "").lstrip("0")) <= 2:
            claim.status = "unsourced"
            claim.reason = "The number occurs in this long text, but among none of this sentence's words."
        elif rival := self._better_fit(number, words, shared):
            claim.status, claim.cited = "unsourced", [*claim.cited, self.cited(rival)]
            claim.reason = "The number occurs in this text, but the passage most like this sentence gives another."
        return number

    def _candidates(self, written: Written) -> list[tuple[Printed, str]]:
        """The numbers that match or, failing those, the ones that nearly do, each with what is wrong."""
        found = []
        for reading in readings(written, Unit("money") if written.numeral.currencies else UNKNOWN):
            size, step = (part * reading.multiplier for part in (written.numeral.size, written.numeral.step))
            reach = max(step, size * 0.12 if written.wording.bound else 0)
            for number in self.between(size - reach, size + reach):
                if _same_form(written, reading, number) and not size_fault(written, reading, number.value):
                    found.append((number, _currency_fault(reading, number) or _sign_fault(written, number)))
        same_digits = self._by_digits.get(written.numeral.size, [])
        if written.numeral.bare and written.heading == NO_HEADING:  # quoted as printed, from a table in millions
            found += [(number, _sign_fault(written, number)) for number in same_digits if number.table_scale != 1]
        matches = [candidate for candidate in found if not candidate[1]]
        return (matches or found or [(n, "The scale or the unit is wrong.") for n in same_digits])[:_MOST_CANDIDATES]

    def _better_fit(self, number: Printed, words: frozenset[str], shared: int) -> Printed | None:
        """A number of the same kind and order whose sentence is far more like the claim's."""
        needed = max(4, 2 * shared + 1)
        if len(words) < needed:
            return None
        alike = (n for n in self.between(number.value / 10, number.value * 10) if n.numeral.form == number.numeral.form)
        return next((n for n in alike if not n.is_label and _shared(words, n) >= needed), None)

    def between(self, low: float, high: float) -> list[Printed]:
        return self.numbers[bisect_left(self._values, low) : bisect_right(self._values, high)]

    def cited(self, number: Printed) -> CitedValue:
        origin, place = number.passage.origin, None
        if origin and (origin.accession or origin.place):
            digits = re.search(r"\d(?:[\d,.]*\d)?", number.text)
            quoted = {"digits": digits and digits[0], "quote": number.statement[:LONGEST_QUOTE]}
            place = (origin.place or Place()).model_copy(update=quoted)
        return CitedValue(
            evidence_id=self.evidence.id,
            label=number.passage.title,
            value=-number.value if number.negative else number.value,
            unit=_unit(number.numeral),
            exact=number.text,
            passage=number.excerpt,
            form=origin and origin.form,
            filed=origin and origin.filed,
            url=origin and (place or Place()).address_in(origin.url),
            place=place and place.query,
        )


def _same_form(written: Written, reading: Reading, number: Printed) -> bool:
    if number.is_label:
        return written.numeral.bare and written.numeral.digits == number.numeral.digits and number.value > 31
    rates = ("percent", "basis points")
    return reading.form == number.numeral.form or (reading.form in rates and number.numeral.form in rates)


def _currency_fault(reading: Reading, number: Printed) -> str:
    held = set(number.numeral.currencies)
    if reading.currencies and not held:
        if not number.in_table or _COUNTS_SHARES.match(number.statement):
            return "The source is not an amount of money."
        held = number.table_currencies
    disagrees = held and reading.currencies and held.isdisjoint(reading.currencies)
    return "The source is in another currency." if disagrees else ""


def _sign_fault(written: Written, number: Printed) -> str:
    words, source = written.wording, wording(number.passage.text, number.numeral)
    said = written.sign or (words.direction if words.firm else 0)
    held = -1 if number.negative else number.numeral.sign or (source.direction if source.firm else 0)
    if said * held < 0:
        return "The sign or the direction is wrong."
    is_adverse = source.direction < 0 or implies_negative(number.passage.text, number.numeral, None, is_change=False)
    if written.sign < 0 and not held and not is_adverse:
        return "The source's number is not negative."
    if number.negative and not said and not PAID_OR_LOST.search(_sentence(written)):
        return "The source's number is negative."
    return ""


def _unit(numeral: Numeral) -> str | None:
    if numeral.form != "plain":
        return "multiple" if numeral.form == "multiple" else "fraction"
    return numeral.currencies[0] if numeral.currencies else None


def _sentence(written: Written) -> str:
    start, end = sentence_bounds(written.text, written.numeral)
    return written.text[start:end] + (f" {written.cell.row} {written.cell.column}" if written.cell else "")


def _shared(words: frozenset[str], number: Printed) -> int:
    return len(words & _stems(f"{number.statement} {number.passage.title.rpartition('›')[2]}"))


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    words = re.findall(r"[a-z]{4,}|\b(?:eps|tax|r&d|ai)\b", _SEQUENTIAL.sub("sequentially", text.lower()))
    return frozenset(word[:5] for word in words if not _COMMON.fullmatch(word))
