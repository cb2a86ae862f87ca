"""What a schedule is expected to cost in a month."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from agent.config import Config
from agent.ledger.budgets import run_limit
from agent.ledger.sums import SUMS, Amount
from agent.models import Firing, LedgerEntry, Run, Schedule, WatchedCompany
from agent.monitoring.recurrence import TIMES_A_MONTH

# Three 10-Qs, a 10-K and four earnings releases.
FILINGS_A_YEAR = 8
RECENT_RUNS = 10


@dataclass(frozen=True)
class Estimate:
    """`dollars` is None where there is nothing to go by."""

    dollars: Decimal | None
    basis: str


class Estimator:
    """For one user's schedules."""

    def __init__(self, owner_id: int) -> None:
        self.owner_id, self.has_model = owner_id, Config().has_model

    def monthly(self, schedule: Schedule) -> Estimate:
        if schedule.paused:
            return Estimate(Decimal(0), "it is paused")
        if schedule.task == Schedule.Task.REFRESH or not self.has_model:
            return Estimate(Decimal(0), "it uses no model")
        times = self._times_a_month(schedule)
        runs = f"about {times:.1f} runs".replace(".0 ", " ").replace(" 1 runs", " 1 run")
        # A run that cost nothing was answered before there was a model.
        paid = schedule.firings.filter(outcome=Firing.Outcome.DONE).exclude(cost_usd=0).order_by("-id")
        costs = list(paid.values_list("cost_usd", flat=True)[:RECENT_RUNS])
        if costs and None not in costs:
            return Estimate(sum(filter(None, costs), Decimal(0)) / len(costs) * times, f"{runs}, at its recent average")
        if not costs and self._usual_cost is not None:
            return Estimate(self._usual_cost * times, f"{runs}, at the average of your recent questions")
        return Estimate(None, f"{runs}, and at most ${self._run_limit * times:,.2f} under the budget for each run")

    def _times_a_month(self, schedule: Schedule) -> Decimal:
        if schedule.repeat != Schedule.Repeat.FILING:
            return Decimal(TIMES_A_MONTH[schedule.repeat])
        return Decimal((len(schedule.symbols) or self._watched) * FILINGS_A_YEAR) / 12

    @cached_property
    def _watched(self) -> int:
        return WatchedCompany.objects.filter(owner_id=self.owner_id).count()

    @cached_property
    def _run_limit(self) -> Decimal:
        return run_limit()

    @cached_property
    def _usual_cost(self) -> Decimal | None:
        done = Run.objects.filter(session__owner_id=self.owner_id, status=Run.Status.DONE).order_by("-created_at")
        entries = LedgerEntry.objects.filter(run_id__in=list(done.values_list("id", flat=True)[:RECENT_RUNS]))
        by_run = entries.exclude(purpose=LedgerEntry.Purpose.SLIDES).values("run_id")
        sums: Any = by_run.annotate(**SUMS)
        costs: list[Decimal] = [row["known_cost"] for row in sums if row["calls"] == row["priced_calls"]]
        return sum(costs, Decimal(0)) / len(costs) if costs else None


def total(estimates: list[Estimate]) -> Amount:
    known = [estimate.dollars for estimate in estimates if estimate.dollars is not None]
    return Amount.of(sum(known, Decimal(0)), len(estimates), len(known))
