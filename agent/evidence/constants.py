"""Which of a Python run's results were merely typed in."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from typing import Any


def assumed_fields(code: str, context_variables: Mapping[str, Any] | None, result: Any) -> list[str]:
    """The names in `result`, which is what `main()` returned, whose numbers no data went into."""
    try:
        typed = [node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)]
    except (SyntaxError, ValueError, RecursionError):
        typed = []
    typed += (context_variables or {}).values()
    values = result if isinstance(result, Mapping) else {"result": result}
    return [str(name) for name, value in values.items() if isinstance(value, int | float) and value in typed]
