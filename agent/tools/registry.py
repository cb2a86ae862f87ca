"""Every tool is declared once, here. Schemas, the prompt's index, `market.NAME` and the docs derive from it."""

from __future__ import annotations

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from agent.evidence.digest import digest
from agent.evidence.result import Evidence, Result, ToolError

if TYPE_CHECKING:
    from agent.market.routing import Market

Function = TypeVar("Function", bound=Callable[..., Result])
Kind = Literal["data", "calculation", "utility"]


@dataclass(frozen=True)
class Tool:
    """`function(context, **arguments)` runs in a thread of its own and raises ToolError to fail.

    A `data` tool reads the outside world, is `market.NAME` in Python, and is frozen in a bundle. A `calculation` reads
    only through `context.call` and `context.evidence`, so that it can be replayed. A `utility` is neither.
    """

    name: str
    category: str
    description: str
    arguments: type[BaseModel]
    function: Callable[..., Result]
    kind: Kind = "data"
    core: bool = False
    keywords: str = ""
    honours_as_of: bool = True
    available: Callable[[Market], bool] = lambda market: True
    timeout: float = 60
    digest_limit: int = 3_000

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        return self.arguments.model_json_schema()

    def digest(self, evidence: Evidence) -> str:
        """What a model is shown of one of this tool's results. A utility's output was written for it already."""
        if self.kind == "utility" and 0 < len(evidence.result.output) <= self.digest_limit:
            return evidence.result.output
        return digest(evidence, self.digest_limit)

    def parse(self, arguments: object) -> BaseModel:
        try:
            return self.arguments.model_validate(arguments)
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, e['loc'])) or 'arguments'}: {e['msg']}" for e in error.errors()]
            known = ", ".join(self.arguments.model_fields) or "no arguments"
            raise ToolError(f"Bad arguments for {self.name}. {'; '.join(faults)}. It takes: {known}.") from None


_declared: dict[str, Tool] = {}


def register(declared: Tool) -> None:
    if declared.name in _declared:
        raise ValueError(f"The tool {declared.name} is declared twice.")
    _declared[declared.name] = declared


def tool(category: str, **options: Any) -> Callable[[Function], Function]:
    """Declare a function as a tool: its name, its docstring, and its typed arguments after the context."""

    def declare(function: Function) -> Function:
        hints = get_type_hints(function, include_extras=True)
        _, *parameters = inspect.signature(function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (hints[p.name], ... if p.default is p.empty else p.default) for p in parameters
        }
        config = ConfigDict(extra="forbid", allow_inf_nan=False)
        arguments = create_model(function.__name__, __config__=config, **fields)
        description = " ".join((function.__doc__ or "").split())
        register(Tool(function.__name__, category, description, arguments, function, **options))
        return function

    return declare


def served(capability: str) -> Callable[[Market], bool]:
    """For `available`: offer the tool only when a configured provider has this capability."""
    return lambda market: market.answers(capability)


@cache
def all_tools() -> dict[str, Tool]:
    from agent.tools import catalogue

    for module in pkgutil.walk_packages(catalogue.__path__, f"{catalogue.__name__}."):
        importlib.import_module(module.name)
    return dict(sorted(_declared.items()))


def offered_tools(market: Market) -> dict[str, Tool]:
    return {name: declared for name, declared in all_tools().items() if declared.available(market)}
