"""Totals over many ledger rows, exact on every database."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Aggregate, BigIntegerField, Count, Sum

from agent.models.ledger import COUNTS


class _HundredMillionths(BigIntegerField):
    def from_db_value(self, value: int | None, *unused: object) -> Decimal | None:
        return None if value is None else Decimal(value).scaleb(-8)


class DollarSum(Aggregate):
    """SQLite keeps decimals as floats, whose sum drifts, so it adds whole units. None where no row has an amount."""

    template = "SUM(%(expressions)s) * 100000000"
    output_field = _HundredMillionths()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "SUM(CAST(ROUND(%(expressions)s * 100000000) AS INTEGER))"
        return self.as_sql(compiler, connection, template=template, **extra)


SUMS = {
    "calls": Count("*"),
    "priced_calls": Count("cost_usd"),
    "known_cost": DollarSum("cost_usd"),
    "known_saving": DollarSum("cache_saving_usd"),
    **{f"total_{name}": Sum(name) for name in COUNTS},
}


@dataclass(frozen=True)
class Amount:
    """Dollars, of which a part may be unknown. `known` is None when all of it is."""

    known: Decimal | None
    complete: bool = True

    @classmethod
    def of(cls, known: Decimal | None, calls: int, priced_calls: int) -> Amount:
        complete = calls == priced_calls
        return cls((known or Decimal(0)) if known or complete else None, complete)


@dataclass(frozen=True)
class Spend:
    """The fields are in the order of SUMS."""

    calls: int = 0
    priced_calls: int = 0
    known_cost: Decimal = Decimal(0)
    known_saving: Decimal = Decimal(0)
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    searches: int = 0

    @classmethod
    def adding(cls, sums: list[tuple[Any, ...]]) -> Spend:
        totals: list[Any] = [sum(filter(None, column)) for column in zip(*sums, strict=True)]
        return cls(*totals)

    @property
    def unpriced_calls(self) -> int:
        return self.calls - self.priced_calls

    @property
    def cost(self) -> Amount:
        return Amount.of(self.known_cost, self.calls, self.priced_calls)

    @property
    def cache_saving(self) -> Amount:
        return Amount.of(self.known_saving, self.calls, self.priced_calls)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens

    @property
    def cache_hit_rate(self) -> float | None:
        prompt_tokens = self.tokens - self.output_tokens
        return self.cache_read_tokens / prompt_tokens if prompt_tokens else None
