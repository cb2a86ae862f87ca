"""A formula that is written once, and both computed in Python and printed for Excel.

The syntax is Python's. A bare name is a line in the same year, `last(x)` is that line a year before, `final(x)` is its
last forecast year and `total(x)` its sum over the forecast. None is Excel's "n/a".
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from sandbox.vocabulary.python_syntax import parse_expression

NOT_AVAILABLE = "n/a"
TIMES = ("last", "final", "total")
ATOM, COMPARISON = 9, 0


class Reference(NamedTuple):
    name: str
    time: str = "now"


Reader = Callable[[Reference], Any]
Addresser = Callable[[Reference], str]


class Blank(Exception):
    """Raised by a reader for a figure that has no value."""


@dataclass(frozen=True)
class Expression:
    compute: Callable[[Reader], Any]
    excel: Callable[[Addresser], str]
    references: tuple[Reference, ...] = ()
    precedence: int = ATOM


_OPERATORS: dict[type, tuple[Callable[[Any, Any], Any], str, int]] = {
    ast.Eq: (operator.eq, "=", COMPARISON),
    ast.Gt: (operator.gt, ">", COMPARISON),
    ast.Lt: (operator.lt, "<", COMPARISON),
    ast.Add: (operator.add, "+", 1),
    ast.Sub: (operator.sub, "-", 1),
    ast.Mult: (operator.mul, "*", 2),
    ast.Div: (operator.truediv, "/", 2),
    ast.Pow: (operator.pow, "^", 3),
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"min": min, "max": max, "abs": abs}


@lru_cache(maxsize=2048)
def parse(formula: str) -> Expression:
    return _expression(parse_expression(f"({formula})"))


def _expression(node: ast.expr) -> Expression:
    match node:
        case ast.Constant(value):
            return _constant(value)
        case ast.Name(name):
            return _reference(Reference(name))
        case ast.Call(ast.Name(time), [ast.Name(name)]) if time in TIMES:
            return _reference(Reference(name, time))
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]) if type(sign) in _OPERATORS:
            return _operation(_expression(left), type(sign), _expression(right))
        case ast.IfExp(test, body, otherwise):
            return _choice(_expression(test), _expression(body), _expression(otherwise))
        case ast.BoolOp(sign, values):
            name, combine = ("AND", all) if isinstance(sign, ast.And) else ("OR", any)
            return _call(name, lambda *truths: combine(truths), [_expression(value) for value in values])
        case ast.Call(ast.Name("over"), [top, bottom]):
            return parse(f"({ast.unparse(top)}) / ({ast.unparse(bottom)}) if {ast.unparse(bottom)} > 0 else None")
        case ast.Call(ast.Name("or_zero"), [inner]):
            return _or_zero(_expression(inner))
        case ast.Call(ast.Name("known"), [inner]):
            return _known(_expression(inner))
        case ast.Call(ast.Name(name), arguments) if name in _FUNCTIONS:
            return _call(name.upper(), _FUNCTIONS[name], [_expression(argument) for argument in arguments])
    raise ValueError(f"A formula cannot hold {ast.unparse(node)}.")


def _constant(value: Any) -> Expression:
    text = str(value) if isinstance(value, int | float) else f'"{NOT_AVAILABLE if value is None else value}"'
    return Expression(lambda read: value, lambda address: text)


def _reference(reference: Reference) -> Expression:
    return Expression(lambda read: read(reference), lambda address: address(reference), (reference,))


def _operation(left: Expression, sign: type, right: Expression) -> Expression:
    apply, symbol, precedence = _OPERATORS[sign]

    def excel(address: Addresser) -> str:
        # An operand of equal rank keeps its parentheses on the right, so that both programs round in the same order.
        first = left.excel(address) if left.precedence >= precedence else f"({left.excel(address)})"
        second = right.excel(address) if right.precedence > precedence else f"({right.excel(address)})"
        return f"{first}{symbol}{second}"

    references = left.references + right.references
    return Expression(lambda read: apply(left.compute(read), right.compute(read)), excel, references, precedence)


def _choice(test: Expression, body: Expression, otherwise: Expression) -> Expression:
    return Expression(
        lambda read: body.compute(read) if test.compute(read) else otherwise.compute(read),
        lambda address: f"IF({test.excel(address)},{body.excel(address)},{otherwise.excel(address)})",
        test.references + body.references + otherwise.references,
    )


def _call(name: str, function: Callable[..., Any], arguments: list[Expression]) -> Expression:
    return Expression(
        lambda read: function(*[argument.compute(read) for argument in arguments]),
        lambda address: f"{name}({','.join(argument.excel(address) for argument in arguments)})",
        tuple(reference for argument in arguments for reference in argument.references),
    )


def _or_zero(inner: Expression) -> Expression:
    """Excel reads an empty cell as zero unasked."""
    return Expression(lambda read: value_of(inner, read) or 0, inner.excel, inner.references, inner.precedence)


def _known(inner: Expression) -> Expression:
    return Expression(
        lambda read: value_of(inner, read) is not None,
        lambda address: f"ISNUMBER({inner.excel(address)})",
        inner.references,
    )


def value_of(expression: Expression, read: Reader) -> Any:
    """None if it reads a figure that has no value."""
    try:
        return expression.compute(read)
    except Blank:
        return None
