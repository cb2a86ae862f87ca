"""Every tool is declared once, here. Schemas, the prompt's index, `market.NAME` and the docs derive from it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from agent.evidence.digest import digest
from agent.evidence.result import Evidence, KeyKind, Result, ToolError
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
    personal: bool = False  # It needs `context.memory`, and is offered only where there is one.
    available: Callable[[Market], bool] = lambda market: True
    timeout: float = 60
    digest_limit: int = 3_000
    digest_fields: Callable[[Result], Sequence[str]] = lambda result: ()  # Those to show, of a result that has many.
    keyed_by: KeyKind | None = None  # For its results, whichever provider answers.

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        return self.arguments.model_json_schema()

    def is_offered(self, market: Market, *, has_user: bool) -> bool:
        """Whether the market's providers can answer it as of its date, and it has a user if it needs one."""
        return self.available(market) and (self.honours_as_of or not market.as_of) and (has_user or not self.personal)

    def digest(self, evidence: Evidence) -> str:
        """What a model is shown of one of this tool's results. A utility's output was written for it already."""
        if self.kind == "utility" and 0 < len(evidence.result.output) <= self.digest_limit:
            return evidence.result.output
        return digest(evidence, self.digest_limit, fields=self.digest_fields(evidence.result))

    def parse(self, arguments: object) -> BaseModel:
        try:
            return self.arguments.model_validate(arguments)
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, e['loc'])) or 'arguments'}: {e['msg']}" for e in error.errors()]
            known = ", ".join(self.arguments.model_fields) or "no arguments"
            raise ToolError(f"Bad arguments for {self.name}. {'; '.join(faults)}. It takes: {known}.") from None


declared_tools: dict[str, Tool] = {}


def register(declared: Tool) -> None:
    if declared.name in declared_tools:
        raise ValueError(f"The tool {declared.name} is declared twice.")
    declared_tools[declared.name] = declared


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
