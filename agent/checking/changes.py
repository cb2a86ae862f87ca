"""Catching a formula that is not the change that the text describes. In doubt, there is no fault."""

from __future__ import annotations

import re

from agent.checking.arithmetic import Outcome, moment_of, years_spanned
from agent.checking.comparison import POINTS, Written

_DIFFERENCE = "r0-r1"
# The simple ways to write a relative change, and which of the two fields each divides by.
_BASES = {"r0/r1-1": 1, "(r0/r1)-1": 1, "1-r0/r1": 1, "(r0-r1)/r1": 1, "(r0-r1)/r0": 0}
_YEARLY = re.compile(r"[ (]*(?:year[- ]o(?:ver|n)[- ]year|yoy|y/y|from a year (?:ago|earlier))\b", re.IGNORECASE)
_QUARTERLY = re.compile(
    r"[ (]*(?:sequential(?:ly)?|quarter[- ]o(?:ver|n)[- ]quarter|qoq|q/q|from the (?:previous|prior) quarter)\b",
    re.IGNORECASE,
)
_SPANS = ((1.0, "a year", _YEARLY), (0.25, "a quarter", _QUARTERLY))
_IN_POINTS = re.compile(r"point|pp|bp", re.IGNORECASE)


def change_fault(written: Written, outcome: Outcome) -> str:
    if len(outcome.fields) != 2 or outcome.fields[0].subject != outcome.fields[1].subject:
        return ""
    fault = _points_fault(written, outcome)
    if fault or outcome.fields[0].entity != outcome.fields[1].entity:
        return fault
    return _span_fault(written, outcome) or _base_fault(written, outcome)


def _points_fault(written: Written, outcome: Outcome) -> str:
    """Returns and yields are loosely said to differ by a percentage, so only margins are held to points."""
    numeral, field = written.numeral, outcome.fields[0]
    in_points = _IN_POINTS.search(numeral.suffix) or POINTS.match(written.text, numeral.end)
    if in_points and outcome.shape in _BASES and (field.unit.kind == "ratio" or "percentage" in numeral.suffix):
        return "The text gives points, and the formula is a relative change."
    as_relative = numeral.form == "percent" and not in_points and written.wording.direction
    if (
        as_relative
        and outcome.shape == _DIFFERENCE
        and field.unit.kind != "money"
        and "margin" in field.subject.lower().replace("_", " ").split()[-2:]
    ):
        return "The formula gives percentage points, not a relative change."
    return ""


def _span_fault(written: Written, outcome: Outcome) -> str:
    years = years_spanned(outcome.fields)
    if years is None or (outcome.shape not in _BASES and outcome.shape != _DIFFERENCE):
        return ""
    first = outcome.fields[0].period
    for span, words, wording in _SPANS:
        said = wording.match(written.text, written.numeral.end) or (written.cell and wording.match(written.cell.column))
        # Annual figures are sequential a year apart.
        if said and abs(years - span) > 0.06 and (years != 1 or (first and first.quarter)):
            return f"The text compares periods {words} apart, and the formula does not."
    return ""


def _base_fault(written: Written, outcome: Outcome) -> str:
    if not written.wording.firm or written.numeral.form != "percent":
        return ""
    first, second = outcome.fields
    if outcome.shape == "r0/r1" and first.evidence.id == second.evidence.id:
        return "The text gives a change, and the formula is a ratio: it lacks the −1."
    moments = [moment for field in outcome.fields if (moment := moment_of(field.when)) is not None]
    if outcome.shape in _BASES and len(set(moments)) == 2 and moments[_BASES[outcome.shape]] == max(moments):
        return "The formula divides by the later period, and a change is measured from the earlier one."
    return ""
