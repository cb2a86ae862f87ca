"""How an analysis gets its data. A tool's context is one such source."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, Protocol, TypeVar

from agent.evidence.result import Evidence

T = TypeVar("T")


class DataSource(Protocol):
    @property
    def as_of(self) -> date | None: ...

    def call(self, name: str, /, **arguments: Any) -> Evidence:
        """The result of the tool with this name. Raises ToolError."""

    def names_a_portfolio(self, text: str) -> bool:
        """Whether this is the name of one that the user has saved."""

    def for_each(
        self, symbols: Sequence[str], fetch: Callable[[DataSource, str], T]
    ) -> tuple[dict[str, T], dict[str, str]]:
        """Fetch for several symbols at once. Returns what was found, and the reason for each symbol that failed."""
