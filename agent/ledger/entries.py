"""Open a ledger row before each model call, within every budget, and settle it afterwards."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, ROUND_UP, Decimal
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Coalesce

from agent.database import sql
from agent.database.threads import writes
from agent.ledger.budgets import monthly_allowances, run_allowance
from agent.ledger.prices import FREE, Tariff, Usage
from agent.models import LedgerEntry

FEWEST_USEFUL_OUTPUT_TOKENS = 1_000


class OverBudget(Exception):
    pass


class NoMoneyForSearch(Exception):
    """The call cannot have both its web searches and all its output. It may still fit without the searches."""


@dataclass(frozen=True)
class Charge:
    """Whom and what a call is for. A `free` call goes to a model on the operator's own machine."""

    run_id: UUID
    user_id: int | None
    step: str
    purpose: str
    model: str
    free: bool = False

    def tariff(self, answered_by: str = "") -> Tariff:
        if self.free:
            return Tariff(FREE)
        return Tariff.of(answered_by or self.model, asked_for=self.model)


@dataclass(frozen=True)
class Reservation:
    """`cut_by` says which budget, if any, lowered `max_tokens`."""

    entry_id: int
    max_tokens: int
    cut_by: str = ""


@transaction.atomic
def reserve(charge: Charge, most: Usage, search_is_optional: bool = False) -> Reservation | None:
    """Reserve the most that a call can use, with fewer output tokens if need be.

    None means wait and ask again: there is enough money, but calls in flight hold it. Where search is
    optional it is given up before any output is, by raising NoMoneyForSearch.
    """
    # Two exports of one report can ask for slides at once. They share the run's budget and its attempt numbers.
    sql.execute(f"SELECT id FROM agent_run WHERE id = %s {sql.locking()}", charge.run_id)
    monthly = monthly_allowances(charge.user_id, lock=True)
    earlier = _entries_of(charge.run_id)
    allowances = [run_allowance(earlier), *monthly]
    tariff = charge.tariff()
    # An admin's price may charge less for writing to the cache than for plain input.
    most = max(most, most.uncached(), key=tariff.counted)
    tightest = min(allowances, key=lambda allowance: allowance.unspent)
    max_tokens = tariff.affordable_output(most, tightest.unspent)
    if search_is_optional and max_tokens < most.output_tokens:
        raise NoMoneyForSearch
    fewest = min(most.output_tokens, FEWEST_USEFUL_OUTPUT_TOKENS)
    left = _dollars(tightest.unspent, ROUND_DOWN)
    if max_tokens < fewest:
        needed = _dollars(tariff.counted(replace(most, output_tokens=fewest)), ROUND_UP)
        unpriced = f" {charge.model} has no known price, so it counts at the highest." if tariff.prices is None else ""
        raise OverBudget(tightest.refusal(f"It needs at least {needed}, and {left} is left.") + unpriced)
    amount = tariff.counted(replace(most, output_tokens=max_tokens))
    if amount and any(amount > allowance.left for allowance in allowances):
        return None
    entry = LedgerEntry.objects.create(
        user_id=charge.user_id,
        run_id=charge.run_id,
        step=charge.step,
        attempt=max((entry.attempt for entry in earlier if entry.step == charge.step), default=0) + 1,
        purpose=charge.purpose,
        model=charge.model,
        counted_usd=amount,
    )
    if max_tokens == most.output_tokens:
        return Reservation(entry.id, max_tokens)
    shortfall = f"The last one needed up to {_dollars(tariff.counted(most), ROUND_UP)}, and was cut off at {left}."
    return Reservation(entry.id, max_tokens, tightest.refusal(shortfall))


def _entries_of(run_id: UUID) -> list[LedgerEntry]:
    return sql.instances(LedgerEntry, "WHERE run_id = %s", run_id)


def _dollars(amount: Decimal, rounding: str) -> str:
    return f"${amount.quantize(Decimal('0.01'), rounding):,}"


@writes
def record(charge: Charge, entry_id: int, model: str, usage: Usage, outcome: str, estimated: bool = False) -> None:
    """Write the usage so far. It overwrites, so writing twice charges once."""
    tariff = charge.tariff(model)
    entry, settled = LedgerEntry.objects.filter(id=entry_id), {"counted_usd": tariff.counted(usage)}
    if outcome == LedgerEntry.Outcome.OPEN:
        # A write from mid-stream can be overtaken by the last one, and must not open the entry again.
        entry, settled = entry.filter(outcome=outcome), {}
    entry.update(
        model=(model or charge.model)[:200],
        outcome=outcome,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        searches=usage.searches,
        cost_usd=tariff.cost(usage),
        cache_saving_usd=tariff.cache_saving(usage),
        estimated=estimated,
        **settled,
    )


def settle_abandoned(run_id: UUID) -> None:
    """Close the entries that a dead process left open, at the last usage that it wrote."""
    LedgerEntry.objects.filter(run_id=run_id, outcome=LedgerEntry.Outcome.OPEN).update(
        outcome=LedgerEntry.Outcome.FAILED, counted_usd=Coalesce(F("cost_usd"), F("counted_usd")), estimated=True
    )


@dataclass(frozen=True)
class Totals:
    """`cost_usd` is None when any call's price is unknown."""

    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    cost_usd: Decimal | None

    @classmethod
    def of(cls, entries: Iterable[LedgerEntry]) -> Totals:
        rows = list(entries)
        costs = [row.cost_usd for row in rows]
        return cls(
            sum(row.input_tokens for row in rows),
            sum(row.output_tokens for row in rows),
            sum(row.cache_read_tokens for row in rows),
            sum(row.cache_write_tokens for row in rows),
            None if None in costs else sum(costs, Decimal(0)),
        )

    @classmethod
    def of_run(cls, run_id: UUID) -> Totals:
        return cls.of(_entries_of(run_id))

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens
