"""Reads a signal into a tree of tuples. Python's parser finds the structure; nothing is compiled or executed."""

from __future__ import annotations

import ast
import re
from functools import lru_cache
from typing import Any

from sandbox.quant.errors import QuantError
from sandbox.vocabulary.python_syntax import parse_expression

# ("number", 2.0), ("name", "close"), ("text", "SPY"), or an operator or function followed by its operands.
Node = tuple[Any, ...]

LONGEST = 500
DEEPEST = 30
EXAMPLE = "A signal looks like close > sma(200) and rsi(14) < 70."
OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.And: "and",
    ast.Or: "or",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
SPELLINGS = {
    r"&&?": " and ",
    r"\|\|?": " or ",
    "≥": ">=",
    "≤": "<=",
    "[−–]": "-",
    "[“”‘’]": '"',
    r"\bp/e\b": "pe",
    r"(\d*\.?\d+) ?%(?! ?[\w(])|(\d*\.?\d+) ?%(?= (?:and|or)\b)": r"\1\2e-2",
}


def parse(text: Any) -> Node:
    if not isinstance(text, str) or not text.strip():
        raise QuantError(f"An expression must be text, and not empty. {EXAMPLE}")
    if len(text) > LONGEST:
        raise QuantError(f"An expression may have {LONGEST} characters, and this has {len(text):,}. Shorten it.")
    return _parse(text)


def names_in(node: Node) -> set[str]:
    if node[0] in ("number", "text", "name"):
        return {node[1]} if node[0] == "name" else set()
    return set().union(*map(names_in, node[1:]))


@lru_cache(maxsize=64)
def _parse(text: str) -> Node:
    plain = " ".join(text.lower().split())
    for pattern, replacement in SPELLINGS.items():
        plain = re.sub(pattern, replacement, plain)
    try:
        tree = parse_expression(plain.strip())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        cause = "its brackets do not match" if text.count("(") != text.count(")") else "it is not a whole expression"
        raise QuantError(f"{text!r} cannot be read: {cause}. {EXAMPLE}") from None
    return _node(tree, 0)


def _node(tree: ast.expr, depth: int) -> Node:
    if depth > DEEPEST:
        raise QuantError(f"An expression may be nested {DEEPEST} deep. Simplify it.")

    def inner(part: ast.expr) -> Node:
        return _node(part, depth + 1)

    match tree:
        case ast.Constant(value=str(text)):
            return ("text", text)
        case ast.Constant(value=int(number) | float(number)) if abs(number) < 1e300:
            return ("number", float(number))
        case ast.Name(id=name):
            return ("name", name)
        case ast.UnaryOp(op=ast.USub()):
            return ("-", ("number", 0.0), inner(tree.operand))
        case ast.UnaryOp(op=ast.UAdd()):
            return inner(tree.operand)
        case ast.UnaryOp(op=ast.Not()):
            return ("not", inner(tree.operand))
        case ast.BinOp() if type(tree.op) in OPERATORS:
            return (OPERATORS[type(tree.op)], inner(tree.left), inner(tree.right))
        case ast.BoolOp():
            return (OPERATORS[type(tree.op)], *map(inner, tree.values))
        case ast.Compare() if all(type(op) in OPERATORS for op in tree.ops):
            sides = [inner(side) for side in (tree.left, *tree.comparators)]
            tests = [(OPERATORS[type(op)], *sides[at : at + 2]) for at, op in enumerate(tree.ops)]
            return tests[0] if len(tests) == 1 else ("and", *tests)
        case ast.Call(func=ast.Name(id=name), keywords=[]) if name not in ("number", "text", "name"):
            return (name, *map(inner, tree.args))
        case ast.Call(func=ast.Name(id=name), keywords=[_, *_]):
            raise QuantError(f"Give {name} its numbers in order and without names, as in sma(200).")
    raise QuantError(
        f"{ast.unparse(tree)[:80]!r} is not allowed in an expression, which has only numbers, series, indicators, "
        f"+ - * /, comparisons, and, or and not. For an earlier value use lag(close, 1). {EXAMPLE}"
    )
