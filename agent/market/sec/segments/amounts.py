"""A report's tagged amounts, sorted by period, concept and part of the company."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property
from itertools import chain

from lxml.html import HtmlElement

from agent.market.sec.concepts import tagged_as
from agent.market.sec.facts import Span
from agent.market.sec.inline import TaggedNumber
from agent.market.sec.segments.axes import By, Part, Slot, slot_of
from agent.market.sec.segments.names import TableLayout, name_in_tag, run_in_heading
from agent.market.sec.tagged_reports import TaggedReport, span_of

REVENUE_LABEL = re.compile(r"(?:total )?(?:segment )?(?:net )?(?:operating )?(?:revenues?|sales)(?:, net)?", re.I)

# Many banks tag no line for revenue. It is the sum of these two, and goes by both their names.
BANK_LINES = tagged_as("net_interest_income", "noninterest_income")
BANK_REVENUE = " + ".join(BANK_LINES)


class Amounts:
    """`by_part[span][concept][part]` lists each place where that figure is printed, the one to cite first."""

    def __init__(self, report: TaggedReport, by: By) -> None:
        self.report, self._by = report, by
        self.consolidated: dict[Span, dict[str, TaggedNumber]] = defaultdict(dict)
        self.by_part: dict[Span, dict[str, dict[Part, list[TaggedNumber]]]] = defaultdict(dict)
        self.reconciling: set[Part] = set()
        self._layouts: dict[HtmlElement, TableLayout] = {}
        self.order: dict[HtmlElement, int] = {}
        slotted: list[tuple[TaggedNumber, Span, Slot]] = []
        for number in report.tags.numbers:
            if number.unit != report.currency or number.value is None or (span := span_of(number)) is None:
                continue
            self.order[number.element] = len(self.order)
            if not number.dimensions:
                known = self.consolidated[span].setdefault(number.concept, number)
                self.consolidated[span][number.concept] = min(known, number, key=_preference)
            elif slot := slot_of(number.dimensions, by):
                slotted.append((number, span, slot))
        # A segment's eliminations are not its revenue. Only a member that has nothing else is a reconciling item.
        operating = {slot.part for _, _, slot in slotted if not slot.reconciling}
        slotted.sort(key=lambda each: (not each[2].as_segment_reports, _preference(each[0])))
        for number, span, slot in slotted:
            if slot.reconciling and slot.part in operating:
                continue
            self.by_part[span].setdefault(number.concept, {}).setdefault(slot.part, []).append(number)
            if slot.reconciling:
                self.reconciling.add(slot.part)
        self._add_bank_revenue()

    def revenue_concepts(self, span: Span) -> list[str]:
        """The standard ones, and any that is printed as revenue. Insurers and banks divide only a part of theirs
        into products and regions."""
        tagged = self.by_part[span]
        partial = () if self._by == "segment" else ("premiums_earned", "noninterest_income")
        printed_as_revenue = [
            concept
            for concept, parts in tagged.items()
            if any(REVENUE_LABEL.fullmatch(numbers[0].label) for numbers in parts.values())
        ]
        concepts = tagged_as("revenue", "goods_revenue", "services_revenue", *partial) + printed_as_revenue
        concepts.append(BANK_REVENUE)
        return [concept for concept in dict.fromkeys(concepts) if concept in tagged]

    def total_revenue(self, span: Span) -> TaggedNumber | None:
        concepts = tagged_as("revenue")
        # A bank's revenue from contracts with customers is only its fees.
        concepts.insert(next(at for at, concept in enumerate(concepts) if "FromContract" in concept), BANK_REVENUE)
        tagged = [self.consolidated[span][concept] for concept in concepts if concept in self.consolidated[span]]
        # Some filers tag a minor line as Revenues.
        largest = max((amount(number) for number in tagged), default=0)
        return next((number for number in tagged if 2 * amount(number) >= largest), None)

    def name(self, member: str, places: list[TaggedNumber]) -> str:
        printed = (layout.name(number, member) for number in places if (layout := self.layout(number)))
        in_prose = (
            run_in_heading(number) for number in places if number.table is None and self._alone_in_its_paragraph(number)
        )
        return next(filter(None, chain(printed, in_prose)), None) or name_in_tag(member)

    def beside(self, number: TaggedNumber, member: str) -> list[TaggedNumber]:
        """The numbers for a member in the same table as this one."""
        return [other for other in self._by_table[number.table] if member in dict(other.dimensions).values()]

    def segment_name(self, member: str, span: Span, places: list[TaggedNumber]) -> str:
        """As the table of segments prints it or, failing that, the table in which these numbers stand."""
        tagged = self.segments.by_part[span]
        own = [n for concept in self.segments.revenue_concepts(span) for n in tagged[concept].get(Part(member), [])]
        return self.name(member, own + places)

    @cached_property
    def segments(self) -> Amounts:
        return self if self._by == "segment" else Amounts(self.report, "segment")

    def layout(self, number: TaggedNumber) -> TableLayout | None:
        if (table := number.table) is None:
            return None
        if table not in self._layouts:
            self._layouts[table] = TableLayout(table, self._by_table[table])
        return self._layouts[table]

    def _add_bank_revenue(self) -> None:
        def added(interest: TaggedNumber, other: TaggedNumber) -> TaggedNumber:
            precision = interest.precision + other.precision
            return interest._replace(concept=BANK_REVENUE, value=amount(interest) + amount(other), precision=precision)

        for whole in self.consolidated.values():
            if all(line in whole for line in BANK_LINES):
                whole[BANK_REVENUE] = added(*(whole[line] for line in BANK_LINES))
        for tagged in self.by_part.values():
            interest, other = (tagged.get(line, {}) for line in BANK_LINES)
            if sums := {part: [added(interest[part][0], other[part][0])] for part in interest if part in other}:
                tagged[BANK_REVENUE] = sums

    def _alone_in_its_paragraph(self, number: TaggedNumber) -> bool:
        """Whether the paragraph speaks of no other member."""
        paragraph = next(number.element.iterancestors("div", "p"), None)
        beside = (self._by_element.get(element) for element in (paragraph.iter() if paragraph is not None else ()))
        return all(other.dimensions == number.dimensions for other in beside if other)

    @cached_property
    def _by_element(self) -> dict[HtmlElement, TaggedNumber]:
        return {number.element: number for number in self.report.tags.numbers}

    @cached_property
    def _by_table(self) -> dict[HtmlElement | None, list[TaggedNumber]]:
        tables = defaultdict(list)
        for number in self.report.tags.numbers:
            tables[number.table].append(number)
        return tables


def amount(number: TaggedNumber) -> float:
    return number.value or 0


def _preference(number: TaggedNumber) -> tuple[bool, float]:
    """Prose repeats a table's figure rounded."""
    return not number.label, number.precision
