"""The limits that apply to a call, and how much of each is left."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from django.db.models import Q, QuerySet
from django.utils import timezone

from agent.config import Config
from agent.database import sql
from agent.ledger.sums import DollarSum
from agent.models import Budget, LedgerEntry
from sandbox.vocabulary.formatting import exact_dollars

# No call may last longer. An older open entry was left by a dead process: it still counts, but nobody waits for it.
LONGEST_CALL = timedelta(minutes=30)


@dataclass(frozen=True)
class Allowance:
    """`held` is the part of `counted` that calls in flight have reserved, and may yet give back."""

    scope: str
    limit: Decimal
    counted: Decimal
    held: Decimal

    @property
    def left(self) -> Decimal:
        return self.limit - self.counted

    @property
    def spent(self) -> Decimal:
        return self.counted - self.held

    @property
    def unspent(self) -> Decimal:
        return max(self.limit - self.spent, Decimal(0))

    def refusal(self, shortfall: str) -> str:
        limit = exact_dollars(self.limit)
        passed = {
            "run": f"this run past its budget of {limit}",
            "user": f"you past your budget of {limit} for this month",
            "site": f"the site past its budget of {limit} for this month",
        }[self.scope]
        remedy = "" if self.scope == Budget.Scope.RUN else " An admin can raise the budget."
        return f"The next model call could take {passed}. {shortfall}{remedy}"


def month_start() -> datetime:
    return timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def run_limit() -> Decimal:
    rows = sql.instances(Budget, "WHERE scope = %s ORDER BY id", Budget.Scope.RUN.value)
    return rows[0].limit_usd if rows else Config().run_budget_usd


def monthly_allowances(user_id: int | None, *, lock: bool = False) -> list[Allowance]:
    """With `lock`, inside a transaction, others who draw on the same budgets wait until it ends."""
    wanted = f"WHERE (user_id IS NULL OR user_id = %s) AND scope != %s ORDER BY id {sql.locking() if lock else ''}"
    rows, limits = sql.instances(Budget, wanted, user_id, Budget.Scope.RUN.value), {}
    for row in sorted(rows, key=lambda row: row.user_id is not None):
        limits[row.scope] = row.limit_usd
    if user_id is None:
        limits.pop(Budget.Scope.USER, None)
    if not limits:
        return []
    month = LedgerEntry.objects.filter(created_at__gte=month_start())
    return [
        _allowance(scope, limit, month if scope == Budget.Scope.SITE else month.filter(Q(user_id=user_id)))
        for scope, limit in limits.items()
    ]


def money_for_a_run(user_id: int | None) -> Decimal:
    """The most that a new run of this user's could spend."""
    return min([run_limit(), *(allowance.unspent for allowance in monthly_allowances(user_id))])


def run_allowance(entries: list[LedgerEntry]) -> Allowance:
    """`entries` are all of the run's."""
    return Allowance(
        Budget.Scope.RUN, run_limit(), sum((entry.counted_usd for entry in entries), Decimal(0)), Decimal(0)
    )


def _allowance(scope: str, limit: Decimal, entries: QuerySet[LedgerEntry]) -> Allowance:
    # Held is read first: a call that settles between the two reads then causes a short wait, never a refusal.
    held = _counted(entries.filter(outcome=LedgerEntry.Outcome.OPEN, created_at__gte=timezone.now() - LONGEST_CALL))
    return Allowance(scope, limit, _counted(entries), held)


def _counted(entries: QuerySet[LedgerEntry]) -> Decimal:
    return entries.aggregate(total=DollarSum("counted_usd"))["total"] or Decimal(0)
