"""What every data provider has in common."""

from __future__ import annotations

import importlib
import pkgutil
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from agent.market.config import MarketConfig

MODULES = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]


class Provider:
    """A capability is a public method that returns a Result, named and typed alike in every provider that has it.

    With `as_of` set, a capability withholds what was published later, or raises Unsupported. `rate` is the provider's
    allowance, such as "10/second;250/day". The lowest `rank` is asked first, unless VQUANT_PROVIDERS gives an order.
    """

    name: ClassVar[str]
    rank: ClassVar[int] = 50
    rate: str = ""

    def __init__(self, config: MarketConfig, as_of: date | None = None) -> None:
        self.config = config
        self.as_of = as_of

    @property
    def configured(self) -> bool:
        return True


def find_provider(name: str) -> type[Provider] | None:
    """The provider NAME is `PROVIDER` in the module `agent.market.NAME`."""
    return getattr(importlib.import_module(f"agent.market.{name}"), "PROVIDER", None) if name in MODULES else None


@cache
def provider_names() -> list[str]:
    return [kind.name for kind in sorted(filter(None, map(find_provider, MODULES)), key=lambda kind: kind.rank)]
