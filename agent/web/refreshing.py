"""Refresh and Update under a report, and the page that compares its versions."""

from __future__ import annotations

from datetime import date, datetime, timedelta
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from agent import runs
from agent.bundles.refresh import wording
from agent.bundles.refresh.changes import CitedNumber, Refresh
from agent.config import Config
from agent.models import Run
from agent.monitoring import refreshing
from agent.monitoring.versions import Version, versions_of
from agent.runs.stored_reports import figure_source
from agent.web.access import own_run, own_run_with_report
from agent.web.run_view import RunView
from reports.models import Share

MOST_LINES = 60
# A new version opens with the refresh, and must not set old changes above new data.
GOOD_FOR = timedelta(minutes=30)


@require_safe
@never_cache
def show(request: HttpRequest, run_id: UUID) -> HttpResponse:
    return _panel(request, own_run(request, run_id))


@require_POST
def refresh(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run, typed = own_run_with_report(request, run_id), request.POST.get("as_of", "")
    try:
        as_of = date.fromisoformat(typed) if typed else None
    except ValueError:
        return _panel(request, run, "That is not a date. Write it like 2024-01-15.")
    try:
        refreshing.refresh(run, as_of)
    except refreshing.CannotRefresh as refusal:
        return _panel(request, run, str(refusal))
    return _panel(request, run)


@require_POST
def update(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = own_run_with_report(request, run_id)
    try:
        stored = run.refreshes.last()
        is_used = stored and hasattr(stored, "version")
        pinned = stored and refreshing.changes_of(stored).pinned
        if stored is None or not (is_used or pinned or timezone.now() - stored.created_at < GOOD_FOR):
            stored = refreshing.refresh(run)
        address = refreshing.update(stored).session.get_absolute_url()
    except refreshing.CannotRefresh as refusal:
        return _panel(request, run, str(refusal))
    return HttpResponseClientRedirect(address) if "HX-Request" in request.headers else redirect(address)


@require_safe
@never_cache
def versions(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """Compares the versions numbered `a` and `b`. By default they are this one and the one before or after it."""
    run = own_run(request, run_id)
    finished = [version for version in versions_of(run) if version.run.status == Run.Status.DONE]
    by_number = {str(version.number): version for version in finished}
    place = max(1, next((n for n, version in enumerate(finished) if version.run == run), len(finished) - 1))
    context: dict[str, Any] = {"run": run, "versions": finished}
    if len(finished) > 1:
        first = by_number.get(request.GET.get("a", ""), finished[place - 1])
        second = by_number.get(request.GET.get("b", ""), finished[place])
        earlier, later = sorted((first, second), key=lambda version: version.number)
        context |= {
            "earlier": earlier,
            "later": later,
            "columns": [_column(each) for each in dict.fromkeys((earlier, later))],
        }
        context |= _outcome(refreshing.compare(earlier.run, later.run), earlier.run)
    return render(request, "agent/refresh/versions.html", context)


def _column(version: Version) -> dict[str, Any]:
    session_id = version.run.session_id
    context = {
        "report": runs.answer_of(version.run).on_page,
        "prefix": RunView(version.run).prefix,
        "figure_url": lambda name: reverse("figure", args=[session_id, *figure_source(name)]),
    }
    return {"version": version, "html": render_to_string("reports/report.html", context | {"fold_sources": True})}


def _panel(request: HttpRequest, run: Run, problem: str = "") -> HttpResponse:
    if request.method == "POST" and "HX-Request" not in request.headers:
        return HttpResponse(problem, status=422, content_type="text/plain") if problem else redirect(run.session)
    every, stored = versions_of(run), run.refreshes.last()
    shares = Share.objects.filter(run_id__in=[version.run.id for version in every]).values_list("run_id", flat=True)
    context = {"run": run, "versions": every, "shared": set(shares), "problem": problem}
    if stored:
        context |= _outcome(refreshing.changes_of(stored), run)
        context |= {"updated": getattr(stored, "version", None), "has_model": Config().has_model}
    return render(request, "agent/refresh/panel.html", context)


def _outcome(found: Refresh, run: Run) -> dict[str, Any]:
    cited = wording.cited_changes(found)
    others = [change for change in wording.altered(found.changes) if not change.cited]
    restated = [change for change in others if change.kind == "restated"]
    moved = [change for change in others if change.kind != "restated"]
    arrivals = wording.arrivals(found.changes)
    reasons: dict[str, list[str]] = {}
    for each in found.unchecked:
        reasons.setdefault(each.reason, []).append(each.title)
    return {
        "found": found,
        "prefix": RunView(run).prefix,
        "checked_at": datetime.fromisoformat(found.checked_at),
        "summary": wording.summary(found),
        "unchecked": reasons.items(),
        "unchecked_numbers": sum(number.status == "unchecked" for number in found.cited),
        "arrivals": arrivals[:MOST_LINES],
        "cited": [wording.line_of_cited(number) for number in cited],
        "superseded": [wording.line_of(change) for change in wording.altered(found.superseded)[:MOST_LINES]],
        "restated": [wording.line_of(change) for change in restated[:MOST_LINES]],
        "moved": [wording.line_of(change) for change in moved[:MOST_LINES]],
        "left_out": sum(max(0, len(each) - MOST_LINES) for each in (arrivals, restated, moved)),
        "marks": [(number, text) for number in found.cited if (text := _mark(number))],
    }


def _mark(number: CitedNumber) -> str:
    """What stands beside the number in the text. The text itself is never changed."""
    after = " after the split" * (number.split != 1)
    if number.status in ("moved", "restated"):
        now = wording.shown(number.now, number.unit, number.was)
        return f"{'now' if number.status == 'moved' else 'restated to'} {now}{after}"
    if number.successor is not None and not number.successor_doubt:
        return f"{number.successor_when}: {wording.shown(number.successor, number.unit)}{after}"
    return {"gone": "no longer given", "unchecked": "not checked"}.get(number.status, "")
