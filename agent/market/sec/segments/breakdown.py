"""One report's breakdown of one period: its members, their figures, and how they nest."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from agent.evidence.result import Origin
from agent.market.sec.concepts import tagged_as
from agent.market.sec.facts import Span
from agent.market.sec.inline import TaggedNumber
from agent.market.sec.segments.amounts import BANK_REVENUE, Amounts, amount
from agent.market.sec.segments.axes import By, Part
from agent.market.sec.segments.names import name_in_tag
from agent.market.sec.segments.nesting import Line, excess, nest
from agent.market.sec.tagged_reports import TaggedReport

# Each field, with the lines of `concepts.py` that may give it.
FLOWS = {
    "cost_of_revenue": ("cost_of_revenue", "cost_of_goods", "cost_of_services"),
    "gross_profit": ("gross_profit",),
    "operating_income": ("operating_income",),
    "income_before_tax": ("income_before_tax",),
    "net_income": ("net_income", "group_profit"),
    "depreciation_and_amortization": ("depreciation_and_amortization",),
    "capital_expenditure": ("capital_expenditure",),
}
BALANCES = {"total_assets": ("total_assets",), "long_lived_assets": ("long_lived_assets",)}
FIELDS = ("revenue", *FLOWS, "segment_profit", *BALANCES)
PROFITS = {"operating_income", "income_before_tax", "net_income", "segment_profit"}
OWN_PROFIT = re.compile(
    r"(?:total )?(?:segment |adjusted |operating |core )+(?:income|profit|earnings|results?|ebitd?a?)\b[\s/()los]*"
    r"|contribution (?:margin|profit)|ebitd?a?",
    re.I,
)
REMAINDER = re.compile(r"\b(?:others?|rest of)\b", re.I)
NEARLY_ALL = 0.9


class Figure(NamedTuple):
    value: float
    precision: float
    label: str
    origin: Origin


@dataclass
class Member:
    """`segment` and `region` are the printed names of those within which it is given.

    `printed_apart` says that its parent stands in another table.
    """

    part: Part
    name: str
    figures: dict[str, Figure]
    segment: str = ""
    region: str = ""
    parent: Part | None = None
    overlaps: bool = False
    reconciling: bool = False
    printed_apart: bool = False

    @property
    def is_top(self) -> bool:
        return self.parent is None and not self.overlaps


@dataclass
class Breakdown:
    """`total` is the company's revenue. `caveat` says how its figures differ from revenue as filed."""

    report: TaggedReport
    start: str | None
    end: str
    members: list[Member]
    total: Figure | None
    caveat: str = ""

    @property
    def excess(self) -> float | None:
        """By how much the members' revenue, counted once, is above the company's. None if that is not known."""
        revenues = [m.figures["revenue"] for m in self.members if m.is_top and "revenue" in m.figures]
        return excess([Line(*figure[:2]) for figure in revenues], self.total.value) if self.total else None


def read_breakdowns(report: TaggedReport, by: By) -> dict[Span, Breakdown]:
    amounts = Amounts(report, by)
    found = {span: _breakdown(amounts, span, by) for span in list(amounts.by_part) if span[1]}
    return {span: breakdown for span, breakdown in found.items() if breakdown}


def _breakdown(amounts: Amounts, span: Span, by: By) -> Breakdown | None:
    total = amounts.total_revenue(span)
    options = {concept: _revenue_lines(amounts, span, concept, by) for concept in amounts.revenue_concepts(span)}
    options = {concept: lines for concept, lines in options.items() if lines.keys() - amounts.reconciling}
    if not options:
        return None
    # Fees from contracts with customers are only a part of a bank's revenue, and are often tagged beside it.
    covered = {
        concept: sum(line.value for part, (line, _) in lines.items() if line.is_top and part not in amounts.reconciling)
        for concept, lines in options.items()
    }
    same_as_total = total and covered.get(total.concept, 0) >= NEARLY_ALL * amount(total) and total.concept in options
    concept = total.concept if total and same_as_total else max(covered, key=lambda concept: covered[concept])
    lines = options[concept]

    parts = {line: part for part, (line, _) in lines.items()}
    members = []
    for part, (line, places) in lines.items():
        revenue = _figure(amounts, places[0])._replace(value=line.value)
        member = _member(amounts, span, part, places, {"revenue": revenue})
        member.parent, member.overlaps = parts[line.parent] if line.parent else None, line.overlaps
        member.printed_apart = line.parent is not None and set(line.tables).isdisjoint(line.parent.tables)
        members.append(member)
    first = next(iter(lines.values()))[1][0]
    breakdown = Breakdown(amounts.report, first.start, first.end, members, total and _figure(amounts, total))
    if concept == BANK_REVENUE:
        breakdown.caveat = "Revenue is net interest income plus noninterest income."
    elif total and concept != total.concept and (breakdown.excess or 0) < 0:
        breakdown.caveat = f"The revenue shown is only what is tagged as “{name_in_tag(concept).lower()}”."
    _withhold_other_remainders(amounts, span, members)
    _add_corporate_costs(amounts, span, breakdown)
    return breakdown


def _revenue_lines(amounts: Amounts, span: Span, concept: str, by: By) -> dict[Part, tuple[Line, list[TaggedNumber]]]:
    """The members whose revenue is tagged with this concept, nested, each with the places where it is printed."""
    tagged = dict(amounts.by_part[span][concept])
    tables = {number.table for places in tagged.values() for number in places} - {None}
    for other in amounts.revenue_concepts(span):
        # One table may tag some of its lines, such as interest or rent, with another concept.
        beside = {part: places for part, places in amounts.by_part[span][other].items() if places[0].table in tables}
        tagged = beside | tagged
    # A product's figure for one region stands in only where there is none for all regions.
    wider = {part.member for part in tagged if not part.region}
    tagged = {part: places for part, places in tagged.items() if not (part.region and part.member in wider)}
    if by == "segment":
        # Of two figures for one segment, the larger includes its sales to the others.
        tagged = {part: _largest_first(places) for part, places in tagged.items()}
    order = sorted(tagged, key=lambda part: amounts.order[tagged[part][0].element])
    lines = {part: _line(amounts, span, part, tagged[part]) for part in order}
    total = amounts.consolidated[span].get(concept) or amounts.total_revenue(span)
    _nest_all(amounts, span, concept, lines, amount(total) if total else None, by)
    return {part: (line, tagged[part]) for part, line in lines.items()}


def _largest_first(places: list[TaggedNumber]) -> list[TaggedNumber]:
    first = places[0]
    larger = [n for n in places if n.label and n.dimensions != first.dimensions and amount(n) > amount(first) > 0]
    return larger + places


def _line(amounts: Amounts, span: Span, part: Part, places: list[TaggedNumber]) -> Line:
    number, layout = places[0], amounts.layout(places[0])
    elsewhere = {
        other: amount(same[0])
        for other, concepts in amounts.by_part.items()
        if other != span
        and (same := [n for n in concepts.get(number.concept, {}).get(part, []) if n.dimensions == number.dimensions])
    }
    tables = list(dict.fromkeys(place.table for place in places if place.table is not None))
    return Line(
        amount(number), number.precision, elsewhere, number.label, tables, layout.indent(number) if layout else 0
    )


def _nest_all(amounts: Amounts, span: Span, concept: str, lines: dict[Part, Line], total: float | None, by: By) -> None:
    company_wide = {part: line for part, line in lines.items() if not part.within and not part.region}
    if by == "segment":
        _nest_segments(company_wide, total, amounts.reconciling)
    else:
        nest(list(company_wide.values()), total)
    segments = amounts.segments.by_part[span].get(concept, {})
    for segment, region in dict.fromkeys(part[1:] for part in lines if part not in company_wide):
        places = None if region else segments.get(Part(segment))
        siblings = [line for part, line in lines.items() if part[1:] == (segment, region)]
        nest(siblings, amount(places[0]) if places else None)
    inner = {part: line for part, line in lines.items() if part not in company_wide and line.is_top}
    for part, line in inner.items():
        line.parent = company_wide.get(Part(part.within if by == "segment" else part.member))
    # What is given inside a segment may or may not be in the company-wide lines too, unless all add up together.
    top = [line for line in lines.values() if line.is_top]
    if company_wide and (total is None or excess(top, total)):
        for line in inner.values():
            line.overlaps = line.parent is None
    for part, line in inner.items():
        repeats = line.parent and by != "segment" and line.parent.value == line.value
        if repeats and not any(other.parent is line for other in lines.values()):
            del lines[part]


def _nest_segments(lines: dict[Part, Line], total: float | None, reconciling: set[Part]) -> None:
    nest(list(lines.values()), total, may_exceed=True)
    # An elimination is often tagged as a positive amount, and only printed in parentheses.
    top = [line for line in lines.values() if line.is_top]
    for part, line in lines.items():
        if total is not None and part in reconciling and line.is_top and not excess(top, total + 2 * line.value):
            line.value = -line.value
            return


def _member(amounts: Amounts, span: Span, part: Part, places: list[TaggedNumber], figures: dict[str, Figure]) -> Member:
    for name, (when, concept) in _concepts(amounts, span).items():
        if found := amounts.by_part[when][concept].get(part):
            figures[name] = _figure(amounts, found[0])
            places = places + found
    segment = part.within and amounts.segment_name(part.within, span, places)
    region = part.region and amounts.name(part.region, amounts.beside(places[0], part.region))
    name = amounts.name(part.member, places)
    return Member(part, name, figures, segment, region, reconciling=part in amounts.reconciling)


def _concepts(amounts: Amounts, span: Span) -> dict[str, tuple[Span, str]]:
    """For each field, the period and the one concept that give it for all members."""
    chosen = {}
    for when, fields in ((span, FLOWS), ((span[0], 0), BALANCES)):
        tagged = amounts.by_part.get(when, {})
        for name, lines in fields.items():
            counts = {c: len(tagged[c].keys() - amounts.reconciling) for c in tagged_as(*lines) if c in tagged}
            if any(counts.values()):
                chosen[name] = when, max(counts, key=lambda concept: counts[concept])
    taken = {concept for _, concept in chosen.values()}
    own = Counter(
        concept
        for concept, parts in amounts.by_part[span].items()
        for places in parts.values()
        if concept not in taken and any(OWN_PROFIT.fullmatch(place.label) for place in places)
    )
    if own and "operating_income" not in chosen:
        chosen["segment_profit"] = span, own.most_common(1)[0][0]
    return {name: chosen[name] for name in FIELDS if name in chosen}


def _withhold_other_remainders(amounts: Amounts, span: Span, members: list[Member]) -> None:
    """A remainder means something else in a table of assets that names other regions than the table of revenue."""
    parts = {member.part for member in members if not member.reconciling}
    for name, (when, concept) in _concepts(amounts, span).items():
        if name in BALANCES and amounts.by_part[when][concept].keys() - amounts.reconciling != parts:
            for member in members:
                if REMAINDER.search(member.name) and not member.reconciling:
                    member.figures.pop(name, None)


def _add_corporate_costs(amounts: Amounts, span: Span, breakdown: Breakdown) -> None:
    """A reconciling item with a profit or loss, and no revenue tagged."""
    known, adds_up = {member.part for member in breakdown.members}, breakdown.excess == 0
    for part in sorted(amounts.reconciling - known):
        member = _member(amounts, span, part, [], {})
        member.figures = {name: figure for name, figure in member.figures.items() if name not in BALANCES}
        if member.figures.keys() & PROFITS:
            if adds_up and breakdown.total:
                note = "None is tagged, and the other members add up to the company's revenue."
                origin = breakdown.total.origin.model_copy(update={"note": note, "place": None})
                member.figures["revenue"] = Figure(0, 0, "", origin)
            breakdown.members.append(member)


def _figure(amounts: Amounts, number: TaggedNumber) -> Figure:
    origin = amounts.report.origin(number)
    if number.concept == BANK_REVENUE:
        origin = origin.model_copy(update={"note": "Net interest income plus noninterest income.", "place": None})
    return Figure(amount(number), number.precision, number.label, origin)
