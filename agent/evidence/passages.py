"""Checking a number against the text that it cites: a filing, a transcript, a headline."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from agent.evidence.comparison import Reading, Written, readings, size_fault
from agent.evidence.numerals import Numeral, find_numerals
from agent.evidence.units import UNKNOWN
from agent.evidence.unsourced import label_spans
from agent.evidence.wording import PER_SHARE, sentence_bounds, stated_scale, wording
from agent.result import Evidence, Passage
from reports.document import CitedValue, Claim

# Past this many numbers, a text holds nearly any two-digit number by chance.
CROWDED = 40
_EXCERPT = 170
_COMMON = set(
    "about also approximately been billion compared company during fiscal from have into million more most over than"  # noqa: SIM905
    " that their there these this total under were which while will with year years".split()
)
_PAID_OR_LOST = re.compile(
    r"loss|lost|deficit|negative|expense|cost|outflow|used|spen[td]|paid|pay|purchase|bought|buyback|capex|dividend"
    r"|charge|declin|decreas|fell|down|drop|reduc|lower|returned|depreciation|amorti",
    re.IGNORECASE,
)


class Printed(NamedTuple):
    """A number in a passage. `value` is its size in whole units or as a fraction, with its table's scale applied."""

    value: float
    numeral: Numeral
    passage: Passage
    negative: bool
    table_scale: float = 1.0
    in_table: bool = False
    is_label: bool = False

    @property
    def text(self) -> str:
        scale = {1e3: " thousand", 1e6: " million", 1e9: " billion"}.get(self.table_scale, "")
        return self.passage.text[self.numeral.start : self.numeral.end] + scale


def passages_of(evidence: Evidence) -> list[Passage]:
    """Its passages, and the longer texts in its rows, such as headlines."""
    texts = [
        Passage(text=cell, title=str(row.get("key", "")))
        for row in evidence.result.rows[:500]
        for cell in row.values()
        if isinstance(cell, str) and cell.count(" ") >= 3
    ]
    return evidence.result.passages + texts


class PassageIndex:
    def __init__(self, evidence: Evidence, passages: list[Passage]) -> None:
        self.evidence = evidence
        self.numbers = sorted((n for passage in passages for n in _printed(passage)), key=lambda number: number.value)
        self._values = [number.value for number in self.numbers]

    def check(self, written: Written, claim: Claim) -> None:
        """Set the claim's status, and cite the place whose words are most like the claim's own."""
        matches, near_misses = [], []
        for reading in readings(written, UNKNOWN._replace(kind="money") if written.numeral.currencies else UNKNOWN):
            for number in self._around(written.numeral.size * reading.multiplier):
                if not size_fault(written, reading, number.value) and _same_form(written, reading, number):
                    fault = _currency_fault(reading, number) or _sign_fault(written, number)
                    (near_misses if fault else matches).append((number, fault))
        same_digits = [] if matches else [n for n in self.numbers if n.numeral.size == written.numeral.size]
        if written.numeral.bare and written.heading.scale == 1 and written.heading.form == "plain":
            matches += [(number, "") for number in same_digits if number.table_scale != 1]
        found = matches or near_misses or [(number, "The scale or the unit is wrong.") for number in same_digits]
        words = _words(written)
        scored = [(len(words & _stems(_surroundings(number))), number, fault) for number, fault in found[:200]]
        shared, number, fault = max(scored, key=lambda entry: entry[0], default=(0, None, ""))
        if number is None or (fault and not shared and len(self.numbers) > CROWDED):
            claim.status, claim.reason = "mismatch", f"This number does not stand in the text of {self.evidence.id}."
            claim.cited = [CitedValue(evidence_id=self.evidence.id)]
            return
        claim.cited = [self._cited(number)]
        claim.value = -number.value if number.negative else number.value
        claim.unit = _unit(number.numeral)
        claim.status, claim.reason, claim.source_text = "mismatch" if fault else "verified", fault, number.text
        if not fault and not shared and len(self.numbers) > CROWDED and _is_commonplace(written.numeral):
            claim.status = "unsourced"
            claim.reason = "The number occurs in this long text, but among none of this sentence's words."

    def _around(self, value: float) -> list[Printed]:
        return self.numbers[bisect_left(self._values, value * 0.49) : bisect_right(self._values, value * 1.51)]

    def _cited(self, number: Printed) -> CitedValue:
        origin = number.passage.origin
        return CitedValue(
            evidence_id=self.evidence.id,
            label=number.passage.title,
            value=-number.value if number.negative else number.value,
            unit=_unit(number.numeral),
            exact=number.text,
            passage=_excerpt(number),
            form=origin and origin.form,
            filed=origin and origin.filed,
            url=origin and origin.url,
        )


def _printed(passage: Passage) -> Iterator[Printed]:
    text = passage.text
    labels = {position for start, end in label_spans(text) for position in range(start, end)}
    numerals = find_numerals(text)[::-1]
    scale, was_row, per_share, end = stated_scale(passage.title) or 1.0, False, False, -1
    for line in text.split("\n"):
        end += len(line) + 1
        own = []
        while numerals and numerals[-1].first < end:
            own.append(numerals.pop())
        is_row = "|" in line or "\t" in line or (bool(own) and own[-1].end >= end - 1 and "." not in line[-1:])
        if was_row and not is_row and len(line) > 80:
            scale = 1.0
        if stated := stated_scale(line):
            scale, per_share = stated, False
        elif is_row and not own:
            per_share = _is_per_share(line)
        was_row = is_row or (was_row and len(line) <= 80)
        for numeral in own:
            label = numeral.first in labels or _is_year(numeral) or text[numeral.start - 1 : numeral.start].isalpha()
            unscaled = _is_per_share(line) or (per_share and numeral.step < 1)
            applies = is_row and not unscaled and numeral.form == "plain" and numeral.scale == 1
            table_scale = scale if applies and not label else 1.0
            negative = numeral.sign < 0 or (numeral.bracketed and (is_row or text[numeral.last] == ")"))
            value = numeral.size * numeral.multiplier * table_scale
            yield Printed(value, numeral, passage, negative, table_scale, is_row, label and numeral.bare)


def _is_per_share(line: str) -> bool:
    return bool(PER_SHARE.search(line)) and not re.search(
        r"shares used|used in|average shares|purchase price", line, re.I
    )


def _is_year(numeral: Numeral) -> bool:
    return numeral.bare and bool(re.fullmatch(r"(?:19|20)\d\d", numeral.digits))


def _same_form(written: Written, reading: Reading, number: Printed) -> bool:
    if number.is_label:
        return written.numeral.bare and written.numeral.digits == number.numeral.digits and number.value > 31
    rates = ("percent", "basis points")
    return reading.form == number.numeral.form or (reading.form in rates and number.numeral.form in rates)


def _currency_fault(reading: Reading, number: Printed) -> str:
    if not reading.currencies:
        return ""
    held = set(number.numeral.currencies)
    if not held and number.in_table:  # A statement prints its currency sign on the first and last rows only.
        if (
            re.search(r"\bshares\b(?! in)", _line(number).partition("|")[0][:60], re.I)
            and "repurchase" not in _line(number).lower()
        ):
            return "The source is a number of shares."
        held = {currency for other in find_numerals(number.passage.text) for currency in other.currencies}
        return "The source is in another currency." if held and held.isdisjoint(reading.currencies) else ""
    if not held:
        return "The source is not an amount of money."
    return "The source is in another currency." if held.isdisjoint(reading.currencies) else ""


def _sign_fault(written: Written, number: Printed) -> str:
    words, source = written.wording, wording(number.passage.text, number.numeral)
    said = written.sign or (words.direction if words.firm else 0)
    held = -1 if number.negative else number.numeral.sign or (source.direction if source.firm else 0)
    if said * held < 0:
        return "The sign or the direction is wrong."
    if written.sign < 0 and not held and not _PAID_OR_LOST.search(_line(number)):
        return "The source's number is not negative."
    if number.negative and not said and not _PAID_OR_LOST.search(_sentence(written)):
        return "The source's number is negative."
    return ""


def _is_commonplace(numeral: Numeral) -> bool:
    return len(numeral.digits.replace(".", "").lstrip("0")) <= 2


def _unit(numeral: Numeral) -> str | None:
    if numeral.form != "plain":
        return "multiple" if numeral.form == "multiple" else "fraction"
    return numeral.currencies[0] if numeral.currencies else None


def _sentence(written: Written) -> str:
    start, end = sentence_bounds(written.text, written.numeral)
    return written.text[start:end] + (f" {written.cell.row} {written.cell.column}" if written.cell else "")


def _words(written: Written) -> set[str]:
    return _stems(_sentence(written))


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}|\b(?:eps|tax|r&d|ai)\b", text.lower()) if word not in _COMMON}


def _line(number: Printed) -> str:
    text, numeral = number.passage.text, number.numeral
    floor = max(0, numeral.start - _EXCERPT)
    before = text[floor : numeral.start].rpartition("\n")[2]
    return before + text[numeral.start : numeral.end + _EXCERPT].partition("\n")[0]


def _surroundings(number: Printed) -> str:
    return f"{_line(number)} {number.passage.title.rpartition('›')[2]}"


def _excerpt(number: Printed) -> str:
    """The number in its sentence or, in a table, its row under the table's headings."""
    text, numeral, line = number.passage.text, number.numeral, _line(number)
    if number.in_table:
        table = text[: numeral.start].rpartition("\n\n")[2].split("\n")[:-1]
        headings = [row for row in table[:4] if re.search(r"\b(?:19|20)\d\d\b|[Ii]n (?:thou|mill|bill)", row)]
        return "\n".join(row.strip("| ")[:300] for row in [*headings[:2], line])
    start = text.find(line, max(0, numeral.start - _EXCERPT))
    if start > 0 and text[start - 1] != "\n":
        line = "… " + line.partition(" ")[2]
    if text[numeral.end : numeral.end + _EXCERPT + 1].partition("\n")[0][_EXCERPT:]:
        line = line.rpartition(" ")[0] + " …"
    return line
