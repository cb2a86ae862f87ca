"""Ask the configured providers in their order of preference."""

from __future__ import annotations

import copy
import logging
from datetime import date
from importlib import import_module
from typing import Any

from agent.evidence.result import Result, ToolError
from agent.market.config import MarketConfig
from agent.market.coverage import is_better, shortfall
from agent.market.errors import NotFound, Unavailable, Unsupported
from agent.market.provider import Provider
from sandbox.vocabulary.notes import Note

logger = logging.getLogger(__name__)


class Market:
    def __init__(self, as_of: date | None = None, config: MarketConfig | None = None) -> None:
        self.as_of = as_of
        self.config = config or MarketConfig()
        kinds = (import_module(f"agent.market.{name}").PROVIDER for name in self.config.providers.split(","))
        self.providers: list[Provider] = [p for p in (kind(self.config, as_of) for kind in kinds) if p.configured]

    def answers(self, capability: str) -> bool:
        return any(hasattr(provider, capability) for provider in self.providers)

    def after(self, name: str) -> Market:
        """The providers that come after this one, for what it left out."""
        rest = copy.copy(self)
        rest.providers = self.providers[[provider.name for provider in self.providers].index(name) + 1 :]
        return rest

    def ask(self, capability: str, /, **arguments: Any) -> Result:
        """The first fresh, whole answer, or else the best that falls short.

        Failing that a stale one; failing that sample data, unless a provider said no.
        """
        failures: list[ToolError] = []
        stale: Result | None = None
        best: Result | None = None
        for provider in self.providers:
            if not hasattr(provider, capability):
                continue
            if provider.name == "sample" and (best or stale or any(isinstance(each, NotFound) for each in failures)):
                continue
            try:
                result = _answer(provider, capability, arguments)
            except (NotFound, Unavailable, Unsupported) as failure:
                failures.append(failure)
                continue
            if causes := _causes([failure for failure in failures if not isinstance(failure, Unsupported)]):
                result.notes.insert(0, Note(f"Fell back to {provider.name}. {causes}", "fallback"))
            if result.source.stale:
                stale = stale or result
                failures.append(Unavailable(f"{provider.name} is unavailable."))
            elif best is None or is_better(result, best):
                best = result
                if not (lack := shortfall(capability, arguments, result, self.as_of or date.today())):
                    break
                failures.append(Unavailable(lack))
        if best:
            return best
        if stale:
            source = stale.source
            note = f"Stale: {source.provider} is unavailable; this copy is from {source.retrieved_at}."
            stale.notes.insert(0, Note(note, "stale"))
            return stale
        raise self._refusal(capability, failures)

    def _refusal(self, capability: str, failures: list[ToolError]) -> ToolError:
        if not failures:
            wanted, providers = capability.replace("_", " "), ", ".join(p.name for p in self.providers) or "none"
            return Unsupported(f"No configured provider has {wanted} data. VQUANT_PROVIDERS gives: {providers}.")
        kind = next(k for k in (Unavailable, NotFound, Unsupported) if any(isinstance(f, k) for f in failures))
        return kind(_causes(failures))


def _answer(provider: Provider, capability: str, arguments: dict[str, Any]) -> Result:
    try:
        return getattr(provider, capability)(**arguments)
    except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError):
        # Providers change their replies without notice, and that must not keep the next one from being asked.
        logger.exception("The %s reply from %s could not be read", capability, provider.name)
        raise Unavailable(f"The reply from {provider.name} could not be read.") from None


def _causes(failures: list[ToolError]) -> str:
    return " ".join(dict.fromkeys(map(str, failures)))
