"""The text of a citation that was left empty. It is then checked like any other, so its words can still be wrong."""

from __future__ import annotations

import ast
import math
import re

from agent.checking.arithmetic import Outcome
from agent.checking.comparison import Written, readings, says_negative
from agent.checking.numerals import find_numerals
from agent.evidence.facts import Fact
from agent.evidence.fields import Dangling
from reports.markdown import Cell
from sandbox.vocabulary.currencies import currency_sign
from sandbox.vocabulary.formatting import decimals_for, show, signed
from sandbox.vocabulary.python_syntax import parse_expression

_IN_POINTS = "percentage points"
_OF_A_MULTIPLE = re.compile(
    r"(?:price|close|market_cap|enterprise_value)/(?!.*(?:price|close|market_cap|high|low))|(?:debt|liabilities)/.*equity"
    r"|/(?:ebitda|interest_expense|current_liabilities)$"
)
_TAKES_A_SIGN = re.compile(r"\b(?:of|growth|upside|profit|surplus)(?: about| roughly| just)? \W?\Z", re.IGNORECASE)


def number_text(outcome: Outcome, before: str, after: str, cell: Cell | None) -> str:
    """The value, less whatever sign, currency or unit the words around it or its table already give."""
    # A stand-in digit shows what the text attaches to the number. Other digits go, or they would make it a range.
    text = re.sub(r"\d", "n", before) + "1" + re.sub(r"\d", "n", after)
    numeral = next(found for found in find_numerals(text) if found.first <= len(before) < found.last)
    written, unit = Written.at(numeral, text, cell, False), outcome.unit
    reading, words = readings(written, unit)[0], written.wording
    value, style = outcome.value, _style(outcome)
    if outcome.rescaled and not any(
        math.isclose(outcome.literal * step, value) for step in (reading.multiplier, 0.01 * (unit.kind == "ratio"))
    ):
        if abs(outcome.literal) < abs(value) or any(field.unit.factor != 1 for field in outcome.fields):
            raise Dangling("The formula's power of ten may be a change of unit or a quantity, so nothing is written.")
        value, style = outcome.literal, "ratio" if unit.kind == "ratio" else style
    is_verb = words.firm and not _TAKES_A_SIGN.search(before)
    if numeral.sign < 0 or words.direction < 0 or is_verb or says_negative(written, outcome):
        value = abs(value)
    sign = currency_sign(unit.currency) if unit.kind == "money" else ""
    if numeral.suffix or reading.multiplier != 1 or reading.form != "plain":
        size = abs(value) / reading.multiplier
        decimals = 0 if size >= 1000 or reading.form == "basis points" else 1 if size >= 10 or not sign else 2
        decimals = 2 if unit.per_share else decimals_for(size, decimals)
        return signed(value, f"{'' if reading.currencies else sign}{size:,.{decimals}f}")
    if style == _IN_POINTS:
        size = abs(value) * 100
        return signed(value, f"{size:,.{decimals_for(size, 1)}f} {'pp' if cell else _IN_POINTS}")
    return show(value, style).replace(sign if numeral.prefix else "", "", 1)


def _style(outcome: Outcome) -> str | None:
    """The name of the unit in which to show the result."""
    unit = outcome.unit
    if unit.kind == "money":
        return unit.currency
    if unit.kind not in ("ratio", "unknown"):
        return unit.name
    if outcome.in_days or any(12 < abs(constant) != 252 for constant in outcome.typed):
        return None
    fields = {f"r{number}": field for number, field in enumerate(outcome.fields)}
    return _ratio_style(parse_expression(outcome.shape.replace("^", "**") or "r0"), fields, outcome)


def _ratio_style(node: ast.expr, fields: dict[str, Fact], outcome: Outcome) -> str | None:
    def cited(part: ast.expr) -> list[Fact]:
        return [fields[name.id] for name in ast.walk(part) if isinstance(name, ast.Name)]

    if not isinstance(node, ast.BinOp):
        if isinstance(node, ast.UnaryOp):
            return _ratio_style(node.operand, fields, outcome)
        unit = cited(node)[0].unit
        return "fraction" if unit.factor != 1 and unit.kind == "ratio" else unit.name
    left, right = cited(node.left), cited(node.right)
    side = node.left if left else node.right
    if isinstance(node.op, ast.Sub) and not (left and right) and isinstance(side, ast.BinOp):
        return "fraction"  # Growth: a quotient less 1.
    if isinstance(node.op, ast.Div) and right:
        if isinstance(node.left, ast.BinOp) and isinstance(node.left.op, ast.Sub) and right[0] in left:
            return "fraction"
        if outcome.unit.kind != "ratio":
            return None
        names = f"{left[0].name if left else ''}/{right[0].name}"
        is_multiple = outcome.unit.name == "multiple" or abs(outcome.value) >= 1.5 or _OF_A_MULTIPLE.search(names)
        return "multiple" if is_multiple else "fraction"
    style = _ratio_style(side, fields, outcome)
    return _IN_POINTS if style == "fraction" and isinstance(node.op, ast.Sub) and left and right else style
