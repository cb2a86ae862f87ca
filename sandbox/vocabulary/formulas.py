"""Working out a measure from its formula."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from sandbox.vocabulary.measures import MEASURES, STATEMENTS
from sandbox.vocabulary.python_syntax import parse_expression


def over(top: float | None, bottom: float | None) -> float | None:
    return top / bottom if top is not None and bottom is not None and bottom > 0 else None


def _share_after_tax(tax: float | None, income: float | None) -> float | None:
    return None if tax is None else 1 - min(max(over(tax, income) or 0, 0), 1)


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: over,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"or_zero": lambda value: value or 0, "share_after_tax": _share_after_tax}


def compute(name: str, row: Mapping[str, Any], opening: Mapping[str, Any] = {}, periods_a_year: int = 1) -> Any:
    """The measure's formula over one period's `row`, or None if an input is missing or a divisor is not positive.

    `yearly(x)` is a flow times `periods_a_year`, and `average(x)` the mean of a balance in `opening` and in `row`.
    """

    def value(node: ast.expr, row: Mapping[str, Any]) -> Any:
        match node:
            case ast.Constant(number):
                return number
            case ast.Name(field):
                return row.get(field) if field in row or not MEASURES[field].formula else value(_parsed(field), row)
            case ast.BinOp(left, sign, right):
                pair = value(left, row), value(right, row)
                return None if None in pair else _OPERATORS[type(sign)](*pair)
            case ast.Call(ast.Name("yearly"), [flow]):
                return (amount := value(flow, row)) and amount * periods_a_year
            case ast.Call(ast.Name("average"), [balance]):
                pair = value(balance, opening), value(balance, row)
                return None if None in pair else sum(pair) / 2
            case ast.Call(ast.Name(function), arguments):
                return _FUNCTIONS[function](*(value(argument, row) for argument in arguments))
        raise ValueError(f"The formula of {name} cannot hold {ast.unparse(node)}.")

    return value(_parsed(name), row)


def inputs_of(name: str) -> list[str]:
    """The measures that a formula names."""
    return [node.id for node in ast.walk(_parsed(name)) if isinstance(node, ast.Name) and node.id in MEASURES]


@cache
def groups_behind(name: str) -> frozenset[str]:
    """The groups of the measures that this one is made of in the end: a P/E rests on more than the statements."""
    measure = MEASURES[name]
    return frozenset().union(*map(groups_behind, inputs_of(name))) if measure.formula else frozenset([measure.group])


@cache
def rests_on(field: str) -> frozenset[str]:
    """A computed field and what it is worked out from, down to the statements' lines."""
    name = re.sub(r"_growth$|_cagr_\d+y$", "", field)
    measure = MEASURES.get(name)
    inputs = inputs_of(name) if measure and measure.formula and measure.group not in STATEMENTS else []
    return frozenset({field, name}.union(*map(rests_on, inputs)))


@cache
def averaged_in(field: str) -> frozenset[str]:
    """The lines behind a computed field that are read at the period's opening too."""
    formulas = [_parsed(name) for name in rests_on(field) if name in MEASURES and MEASURES[name].formula]
    calls = [node for formula in formulas for node in ast.walk(formula) if isinstance(node, ast.Call)]
    averaged = [node for call in calls if ast.unparse(call.func) == "average" for node in ast.walk(call.args[0])]
    return frozenset().union(*(rests_on(node.id) for node in averaged if isinstance(node, ast.Name)))


@cache
def _parsed(name: str) -> ast.expr:
    return parse_expression(MEASURES[name].formula)
