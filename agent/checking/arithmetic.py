"""The small evaluator behind `E3.revenue[FY2025]/E3.revenue[FY2024]-1`.

A typed constant can make a formula give any answer, so only those that belong to its form leave it verifiable: the 1
of a growth rate, the count in a mean, the years between two periods, days in a year. Powers of ten are read as changes
of unit and dropped, so that they cannot excuse a wrong scale.
"""

from __future__ import annotations

import ast
import math
import operator
import re
from collections.abc import Callable, Iterable
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from agent.evidence.facts import Fact
from agent.evidence.fields import REFERENCE, Dangling, Fields
from agent.evidence.subjects import Formula
from sandbox.vocabulary import units
from sandbox.vocabulary.periods import Period
from sandbox.vocabulary.python_syntax import parse_expression
from sandbox.vocabulary.units import Unit

MAX_CHARACTERS = 2_000
MAX_OPERATIONS = 100

_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_SHAPE = re.compile(r"(?:r\d+|[-+*/()\d. ]|(?<=\d)e)+")
_POWERS_OF_TEN = {10.0**power for power in (-12, -9, -6, -3, -2, 2, 3, 4, 6, 9, 12)}
_YEAR_IN_DAYS = (252, 360, 365, 365.25)
_ANNUALISING = (*_YEAR_IN_DAYS, *(math.sqrt(periods) for periods in (12, 52, 252, 365)))
# A quarter of the calendar, or of 12, 13, 14 or 16 weeks; and a year of 52 or 53 weeks.
_DAYS_IN_QUARTER = (84, 90, 91, 91.25, 92, 98, 112)
_DAYS_IN_YEAR = (360, 364, 365, 365.25, 366, 371)
_PRICED = re.compile(r"(?<![a-z])pe(?![a-z])|price|market_cap")
_UNREADABLE = "The citation is not a reference, nor arithmetic with + - * / ^ and parentheses."


class Outcome(NamedTuple):
    """`value` is in whole units with the powers of ten dropped, and `literal` is the formula as it was typed.

    `typed` holds the constants that are assumptions. `trend` is 1 or -1 as the value rises or falls with the latest
    period that it compares, and 0 where it compares none. `shape` is the formula with `fields` as `r0`, `r1`, ….
    """

    value: float
    literal: float
    unit: Unit
    fields: list[Fact]
    computed: bool = False
    typed: tuple[float, ...] = ()
    rescaled: bool = False
    trend: int = 0
    negated: bool = False
    shape: str = ""
    in_days: bool = False
    formula: Formula = None
    reference: str = ""

    @property
    def subtracts(self) -> bool:
        return "-" in self.shape


class _Term(NamedTuple):
    """A constant has no `fields`. `addends` counts the values that were summed to give it."""

    value: float
    literal: float
    unit: Unit = units.UNKNOWN
    fields: tuple[Fact, ...] = ()
    addends: int = 1
    shifted: bool = False
    formula: Formula = None


def evaluate(expression: str, fields: Fields) -> Outcome:
    """Raises Dangling where the formula leads nowhere, and UnitError where it has no meaning."""
    if len(expression) > MAX_CHARACTERS:
        raise Dangling(f"The formula is longer than {MAX_CHARACTERS:,} characters.")
    if REFERENCE.fullmatch(expression):
        return outcome_of(fields.find(expression))
    names: dict[str, str] = {}
    shape = REFERENCE.sub(lambda match: names.setdefault(match[0], f"r{len(names)}"), expression)
    if not names:
        raise Dangling("The citation names no evidence.")
    tree = _parse(shape)
    found = {name: fields.find(reference) for reference, name in names.items()}
    try:
        return _Evaluation(found).outcome(tree, shape)._replace(reference=expression)
    except (ArithmeticError, ValueError) as error:
        if isinstance(error, units.UnitError):
            raise
        raise Dangling("The formula has no value: it divides by zero, overflows or has no real root.") from None


def outcome_of(field: Fact) -> Outcome:
    number = _number(field)
    return Outcome(number * field.unit.factor, number, field.unit, [field], formula=field, reference=field.reference)


@lru_cache(maxsize=512)
def _parse(shape: str) -> ast.expr:
    shape = shape.replace("^", "**").replace("−", "-").strip()
    if not _SHAPE.fullmatch(shape):
        raise Dangling(_UNREADABLE)
    if len(re.findall(r"[-+*/(]", shape)) > MAX_OPERATIONS:
        raise Dangling(f"The formula has more than {MAX_OPERATIONS} operations.")
    try:
        return parse_expression(shape)
    except SyntaxError:
        raise Dangling(_UNREADABLE) from None


def _number(field: Fact) -> float:
    if field.number is None:
        raise Dangling(f"{field.evidence.id} holds text for {field.name}, not a number.")
    return field.number


class _Evaluation:
    def __init__(self, found: dict[str, Fact], nudged: Fact | None = None) -> None:
        self.found = found
        self.nudged = nudged
        self.typed: list[float] = []
        self.day_counts: list[float] = []
        self.rescaled = self.is_peg = False

    def outcome(self, tree: ast.expr, shape: str) -> Outcome:
        term = self.term(tree)
        if not math.isfinite(term.value) or not math.isfinite(term.literal):
            raise OverflowError
        fields = list(self.found.values())
        if self.is_peg and math.isclose(term.literal * 100, term.value):  # A PEG divides by growth in percent.
            term, self.rescaled = term._replace(value=term.literal, unit=units.unit_of("multiple")), False
        in_days = term.unit.kind == "ratio" and len(self.day_counts) == 1
        typed = tuple(self.typed + self.day_counts * (term.unit.kind != "ratio"))
        if len(term.fields) > 1 and len({field.number for field in fields}) < len(term.fields):
            inert = [field for field in fields if self._response(tree, field, term.value) == 0]
            if len(inert) == len(fields) or (inert and len(term.fields) > len(fields)):
                raise Dangling("A value that the formula cites cancels out, so the result does not rest on it.")
        shape = shape.replace(" ", "").replace("−", "-")
        latest = _latest(fields) if "-" in shape else None
        trend = self._response(tree, latest, term.value) if latest else 0
        negated = len(fields) == 1 and term.value * _number(fields[0]) < 0 and not term.shifted
        unit = term.unit if term.unit.factor == 1 else term.unit._replace(factor=1.0)
        return Outcome(
            term.value, term.literal, unit, fields, True, typed, self.rescaled, trend, negated, shape, in_days
        )._replace(formula=term.formula)

    def _counts_days(self, constant: float) -> bool:
        """Whether it is the length of the period whose amounts the formula sets against each other."""
        fields = self.found.values()
        quarterly = any(field.period and field.period.is_quarter for field in fields)
        lengths = _DAYS_IN_YEAR + _DAYS_IN_QUARTER * quarterly
        return constant in lengths and all(field.unit.kind == "money" and field.period for field in fields)

    def _response(self, tree: ast.expr, field: Fact, value: float) -> int:
        change = _Evaluation(self.found, field).term(tree).value - value
        return 0 if abs(change) <= abs(value) * 1e-14 else 1 if change > 0 else -1

    def term(self, node: ast.expr) -> _Term:
        if isinstance(node, ast.Name) and node.id in self.found:
            field = self.found[node.id]
            number = _number(field)
            if field is self.nudged:
                number += abs(number) * 0.001 or 0.001
            return _Term(number * field.unit.factor, number, field.unit, (field,), formula=field)
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            return _Term(float(node.value), float(node.value))
        if isinstance(node, ast.UnaryOp):
            term = self.term(node.operand)
            negated = term._replace(value=-term.value, literal=-term.literal, formula=("*", -1, term.formula))
            return negated if isinstance(node.op, ast.USub) else term
        if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
            left, right = self.term(node.left), self.term(node.right)
            term = self._combine(type(node.op), left, right)
            sides = [side.formula if side.fields else side.value for side in (left, right)]
            # Only a change of unit comes back with a formula, which it leaves as it was.
            return term if term.formula else term._replace(formula=(_SIGNS[type(node.op)], *sides))
        raise Dangling(_UNREADABLE)

    def _combine(self, kind: type, left: _Term, right: _Term) -> _Term:
        apply = _OPERATORS[kind]
        value, literal = apply(left.value, right.value), apply(left.literal, right.literal)
        if not left.fields and not right.fields:
            return _Term(value, literal)
        if left.fields and right.fields:
            is_multiple = left.unit.kind != "money" and _PRICED.search(left.fields[0].name)
            is_growth = right.shifted or re.search("growth|cagr", right.fields[0].name)
            self.is_peg |= kind is ast.Div and bool(is_multiple and is_growth)
            addends = left.addends + right.addends if kind is ast.Add else 1
            return _Term(value, literal, _unit(kind, left.unit, right.unit), left.fields + right.fields, addends)
        data, constant = (left, right.value) if left.fields else (right, left.value)
        inverts = not left.fields and kind in (ast.Div, ast.Pow)
        if kind in (ast.Mult, ast.Div) and self._counts_days(constant):
            self.day_counts.append(constant)
        elif not _belongs(kind, data, constant, inverts):
            if constant in _POWERS_OF_TEN and kind in (ast.Mult, ast.Div) and not inverts:
                self.rescaled = True
                return data._replace(literal=literal)
            self.typed.append(constant)
        unit = data.unit
        if inverts or kind is ast.Pow:
            unit = _unit(ast.Pow, unit, unit)
        return _Term(value, literal, unit, data.fields, 1, data.shifted or kind in (ast.Add, ast.Sub))


def _unit(kind: type, left: Unit, right: Unit) -> Unit:
    if kind is ast.Pow:
        return units.RATIO if left.kind == "ratio" else units.UNKNOWN
    combine = units.multiplied if kind is ast.Mult else units.divided if kind is ast.Div else units.added
    return combine(left, right)


def _belongs(kind: type, data: _Term, constant: float, inverts: bool) -> bool:
    """Whether a constant is part of the formula's form, and no assumption."""
    pure = data.unit.kind in ("ratio", "unknown")
    if kind in (ast.Add, ast.Sub):
        return abs(constant) == 1 and pure and not data.shifted
    if inverts:
        return constant == 1
    if kind is ast.Pow:
        years = years_spanned(data.fields)
        if years is None:
            return constant == 0.5 and data.unit.kind != "money"
        return math.isclose(constant * years, 1, rel_tol=0.02)
    if abs(constant) == 1 or (kind is ast.Div and constant == data.addends):
        return True
    if kind is ast.Mult and constant == 4:
        return data.addends == 1 and all(f.period and f.period.is_quarter for f in data.fields)
    return pure and any(math.isclose(constant, factor) for factor in _ANNUALISING)


@lru_cache(maxsize=4096)
def moment_of(key: str) -> float | None:
    """A period's key or a date as a year and its fraction."""
    if period := Period.parse(key):
        return period.quarters_elapsed / 4
    try:
        return date.fromisoformat(key[:10]).toordinal() / 365.25
    except ValueError:
        return None


def years_spanned(fields: Iterable[Fact]) -> float | None:
    moments = {moment for field in fields if (moment := moment_of(field.when)) is not None}
    return max(moments) - min(moments) if len(moments) > 1 else None


def _latest(fields: list[Fact]) -> Fact | None:
    """The first field of the latest period, where the formula compares that field across periods."""
    dated = [(moment, field) for field in fields if (moment := moment_of(field.when)) is not None]
    if len(dated) < 2:
        return None
    _, latest = max(dated, key=lambda pair: pair[0])
    alike = (field for field in fields if _series(field) == _series(latest))
    return latest if any(field.when != latest.when for field in alike) else None


def _series(fact: Fact) -> tuple[str, str, str]:
    return fact.entity, fact.member, fact.subject
