"""Run the model's code as a script, and its `main` exactly once."""

from __future__ import annotations

import ast
import functools
import inspect
import io
import linecache
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

FILENAME = "<your code>"
RECORDER = "__record_main__"


def run(code: str, module: ModuleType) -> Any:
    """What `main` returned, whether the code called it or left that to us."""
    linecache.cache[FILENAME] = (len(code), None, io.StringIO(code + "\n", None).readlines(), FILENAME)
    tree = ast.parse(code, FILENAME)  # noqa: TID251 (a job has its process to itself)
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name == "main":
            node.decorator_list.insert(0, ast.copy_location(ast.Name(RECORDER, ast.Load()), node))
    returned: list[Any] = []
    namespace = vars(module)
    namespace[RECORDER] = functools.partial(_recording, returned)
    sys.modules["__main__"] = module
    try:
        exec(compile(tree, FILENAME, "exec", dont_inherit=True), namespace)
        if not returned and callable(main := namespace.get("main")):
            result = main()
            if inspect.iscoroutine(result):
                import asyncio

                result = asyncio.run(result)
            return result
    except SystemExit as ending:
        passed_on = returned and ending.code is returned[0] and not isinstance(ending.code, int | str)
        if ending.code not in (None, 0) and not passed_on:  # `sys.exit(main())` hands a result to sys.exit.
            raise
    return returned[0] if returned else None


def _recording(returned: list[Any], main: Callable[..., Any]) -> Callable[..., Any]:
    def record(*positional: Any, **named: Any) -> Any:
        returned[:] = [None]
        returned[0] = main(*positional, **named)
        return returned[0]

    async def record_awaited(*positional: Any, **named: Any) -> Any:
        returned[:] = [None]
        returned[0] = await main(*positional, **named)
        return returned[0]

    return functools.wraps(main)(record_awaited if inspect.iscoroutinefunction(main) else record)
