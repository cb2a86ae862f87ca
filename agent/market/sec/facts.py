"""A company's XBRL facts, keyed by line and period, with every version of each in the order filed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from agent.market.sec.concepts import ANCHORS, PER_SHARE, SHARE_COUNTS, TAXONOMIES

ANNUAL_FORMS = {form + amended for form in ("10-K", "10-KT", "20-F", "40-F") for amended in ("", "/A")}
# Proxy statements, prospectuses and 8-Ks also carry facts, but rounded, pro forma or another company's.
FORMS = ANNUAL_FORMS | {form + amended for form in ("10-Q", "10-QT", "6-K") for amended in ("", "/A")}
# Wide enough for 12-week and 17-week quarters and for 53-week years.
DAYS_IN_QUARTERS = {1: range(77, 121), 2: range(161, 204), 3: range(245, 288), 4: range(350, 381)}
# A total is no smaller than its parts. Where a filing's other concept for one of these lines is so many times larger,
# the preferred concept has been put on a minor line or on an amount in a note.
OUTGROWN_AT = {"revenue": 2, "depreciation_and_amortization": 1.1, "capital_expenditure": 2, "noncurrent_debt": 2}
PRINTED = "printed "

# A period is its last day and its length in quarters, 0 for a balance. Filers disagree by a day on when one starts.
Span = tuple[str, int]


class Fact(NamedTuple):
    filed: str
    accession: str
    form: str
    concept: str
    value: float
    start: str | None
    fiscal_year: int | None
    fiscal_period: str | None
    printed: str = ""  # The rows that it adds up, if it was found by its label in a printed statement.


def days_between(start: str, end: str) -> int:
    return (date.fromisoformat(end) - date.fromisoformat(start)).days


@lru_cache(maxsize=4096)
def quarters_in(start: str | None, end: str) -> int | None:
    if start is None:
        return 0
    days = days_between(start, end) + 1
    return next((quarters for quarters, lengths in DAYS_IN_QUARTERS.items() if days in lengths), None)


class Facts:
    """Only what periodic reports had said by `cutoff`, in the taxonomy and currency of the latest of them."""

    def __init__(self, document: dict[str, Any], cutoff: str) -> None:
        self.name: str = document.get("entityName") or ""
        self._filed = document.get("facts", {})
        self._cutoff = cutoff
        self._lines: dict[str, dict[Span, list[Fact]]] = {}
        self.other_filers: dict[str, int] = {}  # By accession number, for the filings of a predecessor.
        self.taxonomy, self.currency = self._reporting_basis()

    def joined(self, more: dict[str, Any], filer: int | None = None) -> Facts:
        """With more facts in the shape of the SEC's, by taxonomy. `filer` is their company, if it is another."""
        filed = {taxonomy: dict(concepts) for taxonomy, concepts in self._filed.items()}
        filers = dict(self.other_filers)
        for taxonomy, concepts in more.items():
            for name, concept in concepts.items():
                own = self._by_unit(taxonomy, name)
                units = own | {unit: [*own.get(unit, ()), *facts] for unit, facts in concept["units"].items()}
                filed.setdefault(taxonomy, {})[name] = {"units": units}
                if filer:
                    filers |= {fact["accn"]: filer for facts in concept["units"].values() for fact in facts}
        facts = Facts({"entityName": self.name, "facts": filed}, self._cutoff)
        facts.other_filers = filers
        return facts

    def with_printed(self, lines: Iterable[tuple[str, Span, Fact]]) -> Facts:
        """With lines that were read from printed statements, each under its name with `PRINTED` before it."""
        facts = self.joined({})
        for name, span, fact in sorted(lines, key=lambda line: line[2].filed):
            facts._lines.setdefault(PRINTED + name, {}).setdefault(span, []).append(fact)
        return facts

    def line(self, name: str) -> dict[Span, list[Fact]]:
        """For each period, one fact from each filing that reports it."""
        if name not in self._lines:
            found: dict[Span, list[Fact]] = defaultdict(list)
            for concept in TAXONOMIES[self.taxonomy].get(name, ()):
                for unit in self._units(name):
                    for span, fact in self.concept(self.taxonomy, concept, unit):
                        found[span].append(fact)
            self._lines[name] = {span: _one_per_filing(name, facts) for span, facts in found.items()}
        return self._lines[name]

    def concept(self, taxonomy: str, concept: str, unit: str) -> list[tuple[Span, Fact]]:
        name = f"{taxonomy}:{concept}"
        return [
            (
                (f["end"], quarters),
                Fact(f["filed"], f["accn"], f["form"], name, f["val"], f.get("start"), f.get("fy"), f.get("fp")),
            )
            for f in self._by_unit(taxonomy, concept).get(unit, ())
            if self._counts(f) and (quarters := quarters_in(f.get("start"), f["end"])) is not None
        ]

    def catalogue(self) -> Iterator[tuple[str, str, str, list[str]]]:
        """The taxonomy, name, label and units of every concept that the company has used."""
        for taxonomy, concepts in self._filed.items():
            for name, concept in concepts.items():
                yield taxonomy, name, concept.get("label") or name, list(concept["units"])

    def declared_split_ratios(self) -> set[float]:
        concepts = TAXONOMIES[self.taxonomy].get("split_ratio", ())
        units = [facts for concept in concepts for facts in self._by_unit(self.taxonomy, concept).values()]
        return {fact["val"] for facts in units for fact in facts if self._counts(fact) and fact["val"] > 0}

    def _by_unit(self, taxonomy: str, concept: str) -> dict[str, list[dict[str, Any]]]:
        return self._filed.get(taxonomy, {}).get(concept, {}).get("units", {})

    def _counts(self, fact: dict[str, Any]) -> bool:
        return fact["form"] in FORMS and fact["end"] <= fact["filed"] <= self._cutoff

    def _units(self, line: str) -> tuple[str, ...]:
        if line in PER_SHARE:
            return f"{self.currency}/shares", self.currency
        return ("shares",) if line in SHARE_COUNTS else (self.currency,)

    def _reporting_basis(self) -> tuple[str, str]:
        """A convenience translation into dollars covers fewer periods than the statements' own currency."""
        tally = Counter(
            (fact["filed"], taxonomy, unit)
            for taxonomy, lines in TAXONOMIES.items()
            for line in ANCHORS
            for concept in lines[line]
            for unit, facts in self._by_unit(taxonomy, concept).items()
            for fact in facts
            if self._counts(fact)
        )
        if not tally:
            return "us-gaap", "USD"
        return max(tally, key=lambda basis: (basis[0], tally[basis], basis[2] != "USD"))[1:]


def _one_per_filing(line: str, facts: list[Fact]) -> list[Fact]:
    """`facts` come in the order of their concepts' preference, which the stable sort keeps within a filing."""
    kept: list[Fact] = []
    passed_over: set[tuple[str, float]] = set()
    for fact in sorted(facts, key=lambda fact: fact[:2]):
        if not kept or kept[-1].accession != fact.accession:
            # A later filing that repeats only a part of the line has not restated the whole.
            if (fact.concept, fact.value) not in passed_over:
                kept.append(fact)
        elif line in OUTGROWN_AT and fact.value > OUTGROWN_AT[line] * abs(kept[-1].value):
            passed_over.add((kept[-1].concept, kept[-1].value))
            kept[-1] = fact
        elif fact.value != kept[-1].value:
            passed_over.add((fact.concept, fact.value))
    return kept
