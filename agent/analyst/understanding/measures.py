"""The measures that a question asks for, and the tool that gives each."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from dataclasses import field as attribute

from agent.analyst.understanding.scanner import Scanner
from sandbox.vocabulary.measures import MEASURES, USUAL_MARGINS, Measure, find_measures

INCOME, BALANCE, CASH_FLOW = STATEMENTS = ("get_income_statement", "get_balance_sheet", "get_cash_flow")
RATIOS = "get_ratios"
# The tools that have a row for each fiscal period.
PERIODIC = (*STATEMENTS, RATIOS)
TOOLS = {
    "income_statement": INCOME,
    "balance_sheet": BALANCE,
    "cash_flow": CASH_FLOW,
    **dict.fromkeys(("key_metrics", "multiples", "yields"), "get_key_metrics"),
    "quote": "get_quote",
    "profile": "get_company_profile",
}
OPERATING_EXPENSE_WORDS = r"(?<!non-)(?<!other )(?:operating (?:expenses?|costs)|opex)"


@dataclass(frozen=True)
class AskedMeasure:
    """A field of a tool's result or, with `over`, that field divided by another.

    Where the result has no such field, `difference` names the two lines that it is worked out from.
    """

    label: str
    tool: str
    field: str
    over: AskedMeasure | None = None
    unit: str = "fraction"
    averaged: bool = False
    name: str = attribute(default="", compare=False)
    difference: tuple[str, str] | None = None


def take_measures(scanner: Scanner) -> list[AskedMeasure]:
    """In the order in which they were asked for."""
    of_revenue = scanner.take(
        r"(?:as (?:an? )?)?(?:percent(?:age)?|%|share|fraction|proportion) of (?:its |total )?(?:revenues?|sales)"
    )
    found = [(match.start(), OPERATING_EXPENSES) for match in scanner.take(OPERATING_EXPENSE_WORDS)]
    if scanner.mentions(r"how much cash did (?:\S+ ){1,4}generate from (?:its )?operations"):
        scanner.take("operations")
        found += [(match.start(), ASKABLE["operating_cash_flow"]) for match in scanner.take("cash")]
    for measure, match in find_measures(scanner.rest, _WORDED):
        if not _means_another(measure, match):
            scanner.strike(*match.span())
            found.append((match.start(), ASKABLE[measure.name]))
    found += [(match.start(), ASKABLE[margin]) for match in scanner.take("margins?") for margin in USUAL_MARGINS]
    measures = list(dict.fromkeys(asked for _, asked in sorted(found, key=lambda pair: pair[0])))
    if of_revenue and not measures:
        return [ASKABLE["revenue"]]
    if of_revenue:
        revenue = ASKABLE["revenue"]
        return [
            replace(
                m,
                label=f"{m.label} as a share of revenue",
                over=m.over or revenue,
                unit="fraction",
                averaged=False,
                name="",
            )
            for m in measures
        ]
    return measures


def _means_another(measure: Measure, match: re.Match[str]) -> bool:
    """“Dividends” more often means the dividend on each share, and total lease liabilities include finance leases."""
    words = match[0].lower()
    is_total = words.startswith("total ") or match.string[: match.start()].lower().endswith("total ")
    return words in ("dividend", "dividends") or (
        is_total and measure.name == "lease_liabilities" and "operating" not in words
    )


def _as_asked(measure: Measure) -> AskedMeasure | None:
    """A ratio of two statement lines is worked out from them, so that it can be had for any period."""
    if measure.group in TOOLS:
        return AskedMeasure(measure.phrase, TOOLS[measure.group], measure.name, name=measure.name)
    parts = [_as_asked(MEASURES[name]) for name in measure.quotient or ()]
    lines = [part for part in parts if part and part.tool in STATEMENTS]
    if len(lines) < 2:
        return (
            AskedMeasure(measure.phrase, RATIOS, measure.name, name=measure.name) if measure.group == "ratios" else None
        )
    top, bottom = lines
    return AskedMeasure(
        measure.phrase, top.tool, top.field, bottom, measure.unit, "average(" in measure.formula, measure.name
    )


def _with_label(measure: Measure) -> Measure:
    """Every measure can be asked for by its label, so that a new one needs no words of its own."""
    label = "[ -]".join(map(re.escape, re.split("[ -]", measure.label)))
    if any(re.fullmatch(words, measure.label, re.IGNORECASE) for words in measure.words) or measure.name == "shares":
        return measure
    return replace(measure, names="|".join(filter(None, [measure.names, label])))


ASKABLE = {name: asked for name, measure in MEASURES.items() if (asked := _as_asked(measure))}
_WORDED = [_with_label(MEASURES[name]) for name in ASKABLE]
# Some filers count the cost of revenue among their operating expenses, so the filed total does not compare.
OPERATING_EXPENSES = AskedMeasure(
    "operating expenses", INCOME, "operating_expenses", difference=("gross_profit", "operating_income")
)
