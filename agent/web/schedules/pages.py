from __future__ import annotations

import contextlib
from datetime import datetime
from typing import Any, cast
from uuid import UUID
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from agent.ledger.budgets import monthly_allowances
from agent.models import Firing, Run, Schedule
from agent.monitoring import alert_status, alerts, firing, recurrence, schedule_costs, schedules
from agent.monitoring.schedule_form import ScheduleForm, zones
from agent.web.dashboard.controls import page_with_form
from agent.web.dashboard.tables import shown

OFFERED_REPORTS = 200


@require_safe
@never_cache
def index(request: HttpRequest) -> HttpResponse:
    user = _user(request)
    estimator = schedule_costs.Estimator(user.id)
    cards = [_card(each, estimator) for each in Schedule.objects.filter(owner=user).select_related("report__session")]
    total = schedule_costs.total([card["cost"] for card in cards])
    limits = [allowance.limit for allowance in monthly_allowances(user.id)]
    context = {
        "cards": cards,
        "total": shown(total),
        "exceeded_budget": min(limits) if limits and (total.known or 0) > min(limits) else None,
        "statuses": alert_status.statuses(user.id),
        "unchecked_filers": alert_status.unchecked_filers(user.id),
        "most_alerts": alerts.MOST_ALERTS,
    }
    return render(request, "agent/schedules/index.html", context)


@require_safe
@never_cache
def status(request: HttpRequest, schedule_id: UUID) -> HttpResponse:
    """A running schedule's card asks for this, and is replaced once the firing is over."""
    schedule = _own(request, schedule_id)
    if schedule.firings.filter(outcome=Firing.Outcome.OPEN).exists():
        return HttpResponse(status=204)
    card = _card(schedule, schedule_costs.Estimator(schedule.owner_id))
    return render(request, "agent/schedules/finished.html", {"card": card})


def _card(schedule: Schedule, estimator: schedule_costs.Estimator) -> dict[str, Any]:
    def local(moment: datetime) -> str:
        return f"{moment.astimezone(ZoneInfo(schedule.zone)):%a %Y-%m-%d %H:%M %Z}"

    last = schedule.firings.select_related("run__session").order_by("-id").first()
    return {
        "schedule": schedule,
        "task": schedules.task_in_words(schedule),
        "when": recurrence.in_words(schedule),
        "next": schedule.next_at and local(schedule.next_at),
        "last": last,
        "last_at": last and local(last.created_at),
        "cost": estimator.monthly(schedule),
    }


@never_cache
@page_with_form
def edit(request: HttpRequest, schedule_id: UUID | None = None) -> HttpResponse:
    """A link to a new schedule can fill in the form, as in `?task=refresh&report=RUN`."""
    user, old = _user(request), _own(request, schedule_id) if schedule_id else None
    if old:
        initial = {name: old.serializable_value(name) for name in schedules.CHOSEN} | {"symbols": " ".join(old.symbols)}
        # A name that was made from the task follows it, or a review of AMD would still be called "Review NVDA".
        if old.name == schedules.default_name(old):
            del initial["name"]
    else:
        initial = request.GET.dict()
    form = ScheduleForm(user.id, request.POST or None, initial=initial)
    if form.is_valid():
        try:
            if old:
                schedules.change(old, form.schedule())
            else:
                schedules.add(form.schedule())
        except schedules.BadSchedule as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "The schedule is saved.")
            return redirect("schedules")
    form.fields["report"].widget.choices = _reports(user, str(form["report"].value() or ""))
    context = {"form": form, "old": old, "zones": zones(), "has_mail_server": settings.HAS_MAIL_SERVER}
    return render(request, "agent/schedules/edit.html", context)


def _reports(user: User, chosen: str) -> list[tuple[str, str]]:
    """The latest, and the chosen one however old."""
    own = Run.objects.filter(session__owner=user, status=Run.Status.DONE, claims_total__gt=0).order_by("-created_at")
    rows = own.values_list("id", "created_at", "question")
    found = list(rows[:OFFERED_REPORTS])
    with contextlib.suppress(ValueError):
        found += [row for row in rows.filter(id=UUID(chosen)) if row not in found]
    return [(str(run_id), f"{asked:%Y-%m-%d} · {question[:80]}") for run_id, asked, question in found]


@require_POST
def run_now(request: HttpRequest, schedule_id: UUID) -> HttpResponse:
    schedule, symbol = _own(request, schedule_id), ""
    if schedule.repeat == Schedule.Repeat.FILING:
        if not (symbols := schedules.filers_of([schedule])):
            messages.error(request, "Your watchlist is empty, so there is no company to run it for.")
            return redirect("schedules")
        symbol = symbols[0]
    if firing.fire_now(schedule, symbol):
        messages.success(request, f"It is running{symbol and f' for {symbol}'}. The result goes to your inbox.")
    else:
        messages.info(request, "It is running already.")
    return redirect("schedules")


@require_POST
def pause(request: HttpRequest, schedule_id: UUID) -> HttpResponse:
    schedules.pause(_own(request, schedule_id))
    return redirect("schedules")


@require_POST
def resume(request: HttpRequest, schedule_id: UUID) -> HttpResponse:
    schedules.resume(_own(request, schedule_id))
    return redirect("schedules")


@require_POST
def delete(request: HttpRequest, schedule_id: UUID) -> HttpResponse:
    """A second click finds nothing to delete, and is no error."""
    if Schedule.objects.filter(id=schedule_id).exists():
        schedules.delete(_own(request, schedule_id))
    messages.success(request, "The schedule is deleted. Its reports stay among your sessions.")
    return redirect("schedules")


def _user(request: HttpRequest) -> User:
    return cast(User, request.user)


def _own(request: HttpRequest, schedule_id: UUID) -> Schedule:
    return get_object_or_404(Schedule, id=schedule_id, owner=request.user)
