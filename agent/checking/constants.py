"""Which of a Python run's results were merely typed in.

Two tests, either of which makes a number an assumption: no data flows into it, by a reading of the code; or it equals
a number that stands in the code or its context, which catches fallbacks, caps and `data * 0 + 57`.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from typing import Any

from agent.checking.dataflow import Shape, part, rests_on_data, returned_shape
from sandbox.citable import make_citable
from sandbox.vocabulary.python_syntax import parse_module


class _TypedFloat(float):
    pass


class _TypedInt(int):
    pass


def assumed_fields(code: str, context_variables: Mapping[str, Any] | None, result: Any) -> list[str]:
    """The citable names in `result`, which is what `main()` returned, of the numbers that are assumptions.

    A table's column is named alone when all of it is assumed, and one cell of it as `column.key`.
    """
    try:
        tree = parse_module(code)
        shape, typed = returned_shape(tree), {*_literals(tree), *map(abs, _numbers(dict(context_variables or {})))}
    except (SyntaxError, ValueError, RecursionError):
        shape, typed = False, set()
    # Computed results are so often 0 or 1 that equality with those says nothing.
    citable = make_citable(_tagged(result, shape, typed - {0, 1}))
    names = [name for field, value in citable.values.items() for name in _names(field, value)]
    for column in dict.fromkeys(column for row in citable.rows for column in row if column != "key"):
        cells = {row["key"]: row[column] for row in citable.rows if any(True for _ in _numbers(row.get(column)))}
        keys = [key for key, cell in cells.items() if _is_typed(cell)]
        names += [column] if keys and len(keys) == len(cells) else [f"{column}.{key}" for key in keys]
    return names


def _literals(tree: ast.AST) -> Iterator[float]:
    """The numbers in the code, other than indexes and counts of digits."""
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Constant):
            yield from _numbers(node.value)
        elif isinstance(node, ast.Subscript):
            waiting.append(node.value)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "round":
            waiting += node.args[:1]
        else:
            waiting += ast.iter_child_nodes(node)


def _numbers(value: Any) -> Iterator[float]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _numbers(item)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield value


def _tagged(value: Any, shape: Shape, typed: set[float]) -> Any:
    """The value with each assumed number as a subclass of its type, which survives being laid out for citing."""
    if isinstance(value, dict):
        return {name: _tagged(item, part(shape, name), typed) for name, item in value.items()}
    if isinstance(value, list):
        return [_tagged(item, part(shape, index), typed) for index, item in enumerate(value)]
    if isinstance(value, int | float) and not isinstance(value, bool):  # noqa: SIM102
        if abs(value) in typed or not rests_on_data(shape):
            return _TypedInt(value) if isinstance(value, int) else _TypedFloat(value)
    return value


def _is_typed(value: Any) -> bool:
    return any(isinstance(number, _TypedFloat | _TypedInt) for number in _numbers(value))


def _names(field: str, value: Any) -> list[str]:
    if not isinstance(value, list):
        return [field] if _is_typed(value) else []
    names = [f"{field}.{index}" for index, item in enumerate(value) if _is_typed(item)]
    return [field] if names and len(names) == len(value) else names
