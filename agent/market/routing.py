"""Ask the configured providers in their order of preference."""

from __future__ import annotations

import importlib
import importlib.util
from datetime import date
from typing import Any

from agent.market.config import MarketConfig
from agent.market.errors import NotFound, Unavailable, Unsupported
from agent.market.provider import Provider
from agent.result import Result, ToolError


class Market:
    """The provider NAME is `PROVIDER` in the module `agent.market.NAME`."""

    def __init__(self, as_of: date | None = None, config: MarketConfig | None = None) -> None:
        self.as_of = as_of
        self.config = config or MarketConfig()
        modules = [f"agent.market.{name.strip()}" for name in self.config.providers.split(",")]
        kinds = [importlib.import_module(module).PROVIDER for module in modules if importlib.util.find_spec(module)]
        self.providers: list[Provider] = [p for p in (kind(self.config, as_of) for kind in kinds) if p.configured]

    def answers(self, capability: str) -> bool:
        return any(hasattr(provider, capability) for provider in self.providers)

    def ask(self, capability: str, /, **arguments: Any) -> Result:
        failures: list[ToolError] = []
        for provider in self.providers:
            if not hasattr(provider, capability):
                continue
            if provider.name == "sample" and any(isinstance(failure, NotFound) for failure in failures):
                continue
            try:
                return getattr(provider, capability)(**arguments)
            except (NotFound, Unavailable, Unsupported) as failure:
                failures.append(failure)
        raise ToolError(" ".join(map(str, failures)) or f"No configured provider has {capability} data.")
