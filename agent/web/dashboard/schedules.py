"""Every user's schedules, as figures. Their names, questions and tickers are not shown."""

from __future__ import annotations

from functools import cache
from uuid import UUID

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from agent.ledger.budgets import month_start
from agent.ledger.sums import Amount, DollarSum
from agent.models import Schedule
from agent.monitoring import schedules
from agent.monitoring.schedule_costs import Estimator, total
from agent.web.dashboard.controls import back
from agent.web.dashboard.tables import Action, AdminTable, Column


@require_safe
def index(request: HttpRequest) -> HttpResponseBase:
    estimator = cache(Estimator)

    def spent(row: Schedule) -> Amount:
        closed = Q(created_at__gte=month_start()) & ~Q(outcome="open")
        sums = row.firings.filter(closed).aggregate(
            known=DollarSum("cost_usd"), all=Count("*"), priced=Count("cost_usd")
        )
        return Amount.of(sums["known"], sums["all"], sums["priced"])

    def pause_action(row: Schedule) -> Action | None:
        return None if row.paused else Action("Pause", reverse("admin_pause_schedule", args=[row.id]))

    columns = [
        Column("user", "User", "owner.username", lambda row: reverse("admin_user", args=[row.owner_id]), text=True),
        Column("task", "What", text=True),
        Column("repeat", "When", text=True),
        Column("next_utc", "Next (UTC)", "next_at", text=True),
        Column("paused", "Paused"),
        Column("failures", "Failures in a row"),
        Column(
            "runs_this_month", "Runs this month", lambda row: row.firings.filter(created_at__gte=month_start()).count()
        ),
        Column("cost_this_month_usd", "Cost this month", spent),
        Column("expected_monthly_usd", "Expected a month", lambda row: total([estimator(row.owner_id).monthly(row)])),
        Column("schedule", "Schedule", "id", text=True),
    ]
    rows = Schedule.objects.select_related("owner").order_by("owner__username", "created_at")
    return AdminTable("Schedules", columns, rows, action=pause_action).respond(request)


@require_POST
def pause(request: HttpRequest, schedule_id: UUID) -> HttpResponse:
    schedules.pause_and_tell(get_object_or_404(Schedule, id=schedule_id), "An admin paused it.")
    return back(request, "The schedule is paused, and its owner is told.", "admin_schedules")
