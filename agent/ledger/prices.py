"""What a model's tokens cost."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import genai_prices
from cachetools.func import ttl_cache
from genai_prices.types import ModelPrice

from agent.database import sql
from agent.ledger.model_names import listed_name
from agent.models import Price


@dataclass(frozen=True)
class Usage:
    """`input_tokens` are the uncached ones alone. `cache_write_tokens` include those written for an hour."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cache_write_1h_tokens: int = 0
    searches: int = 0

    @classmethod
    def from_api(cls, usage: dict[str, Any]) -> Usage:
        return cls(
            usage.get("input_tokens") or 0,
            usage.get("output_tokens") or 0,
            usage.get("cache_read_input_tokens") or 0,
            usage.get("cache_creation_input_tokens") or 0,
            (usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0,
            (usage.get("server_tool_use") or {}).get("web_search_requests") or 0,
        )

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens

    def uncached(self) -> Usage:
        return Usage(self.prompt_tokens, self.output_tokens, searches=self.searches)


def rates(*per_million: Decimal | str, searches: Decimal | str = "10") -> ModelPrice:
    names = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok")
    prices: dict[str, Any] = dict(zip(names, map(Decimal, per_million), strict=True))
    return ModelPrice(**prices, web_searches_kcount=Decimal(searches))


FREE = rates("0", "0", "0", "0", "0", searches="0")
# The highest that Anthropic has listed (Opus 4.1). Budgets count a model of unknown price at these.
HIGHEST = rates("15", "75", "1.50", "18.75", "30")
NEWER_THAN_THE_LIBRARY = {
    "claude-opus-5-6": rates("4", "20", "0.20", "5", "8"),
    # The cache prices are Sonnet 5.5's, as this model's own are not known.
    "claude-sonnet-5-6": rates("2", "10", "0.10", "2.50", "4"),
}


@ttl_cache(ttl=60)
def _published(model: str) -> Any:
    """Looking a name up tries every listed model. The answer is not kept for long, since prices have dates."""
    try:
        return genai_prices.calc_price(genai_prices.Usage(input_tokens=0), listed_name(model), provider_id="anthropic")
    except LookupError:
        return None


def context_window(model: str) -> int:
    if listed_name(model) in NEWER_THAN_THE_LIBRARY:
        return 1_000_000
    published = _published(model)
    return (published and published.model.context_window) or 200_000


@dataclass(frozen=True)
class Tariff:
    prices: ModelPrice | None

    @classmethod
    def of(cls, model: str, asked_for: str = "") -> Tariff:
        """The API may answer under a dated name, and a gateway under any. An admin prices the name asked for."""
        name, published = listed_name(model), _published(model)
        listed = published.model_price if published else NEWER_THAN_THE_LIBRARY.get(name)
        another_model = listed and listed_name(asked_for) != name
        names = [model, re.sub(r"-\d{8}$", "", model), *([] if another_model else [asked_for]), name]
        rows = sql.instances(Price, f"WHERE model IN ({sql.placeholders(names)})", *names)
        if row := min(rows, key=lambda row: names.index(row.model), default=None):
            per_million = (row.input, row.output, row.cache_read, row.cache_write, row.cache_write_1h)
            return cls(rates(*per_million, searches=row.per_thousand_searches))
        return cls(listed)

    def rates(self) -> dict[str, Decimal]:
        """Under the names of Price's fields, for a short prompt. Empty where the price is unknown."""
        thousands = {
            "input": Usage(input_tokens=1_000),
            "output": Usage(output_tokens=1_000),
            "cache_read": Usage(cache_read_tokens=1_000),
            "cache_write": Usage(cache_write_tokens=1_000),
            "cache_write_1h": Usage(cache_write_tokens=1_000, cache_write_1h_tokens=1_000),
            "per_thousand_searches": Usage(searches=1),
        }
        return {} if self.prices is None else {name: self.counted(usage) * 1_000 for name, usage in thousands.items()}

    def cost(self, usage: Usage) -> Decimal | None:
        return None if self.prices is None and usage != Usage() else self.counted(usage)

    def counted(self, usage: Usage) -> Decimal:
        counts = genai_prices.Usage(
            input_tokens=usage.prompt_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cache_read_tokens,
            cache_write_tokens=usage.cache_write_tokens,
            cache_write_1h_tokens=min(usage.cache_write_1h_tokens, usage.cache_write_tokens),
            web_searches=usage.searches,
        )
        return (HIGHEST if self.prices is None else self.prices).calc_price(counts)["total_price"]

    def cache_saving(self, usage: Usage) -> Decimal:
        """Net of the premium paid for writing, so it can be negative."""
        return Decimal(0) if self.prices is None else self.counted(usage.uncached()) - self.counted(usage)

    def affordable_output(self, usage: Usage, money: Decimal) -> int:
        """How many of the usage's output tokens the money buys, after the rest of it is paid for."""
        fixed, whole = self.counted(replace(usage, output_tokens=0)), self.counted(usage)
        if whole <= money:
            return usage.output_tokens
        return int(usage.output_tokens * (money - fixed) / (whole - fixed)) if money > fixed else 0
