"""The Share button, and a reader's way from a shared report into a session of their own."""

from __future__ import annotations

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from agent import runs, sharing
from agent.models import Run
from agent.web.exporting import finished_run
from reports.models import Share
from reports.sharing.gate import by_link
from reports.sharing.owner import Terms


@require_http_methods(["GET", "POST"])
def publish(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = finished_run(request, run_id)
    if request.method == "GET":
        return _panel(request, run)
    terms = Terms(request.POST)
    if not terms.is_valid():
        return terms.refusal()
    try:
        share = sharing.publish(run, with_code="with_code" in request.POST, **terms.as_fields())
    except Run.DoesNotExist:
        raise Http404 from None
    return _panel(request, run) if "HX-Request" in request.headers else redirect(share)


def _panel(request: HttpRequest, run: Run) -> HttpResponse:
    if share := Share.objects.filter(run_id=run.id).defer("snapshot").first():
        return render(request, "reports/sharing/link.html", {"share": share})
    report = runs.report_of(run)
    context = {
        "run": run,
        "author": runs.author_of(run),
        "has_code": any(dataset.code for dataset in report.public().datasets),
        "has_uploads": any(dataset.upload for dataset in report.datasets),
        "flagged": sum(claim.status in ("mismatch", "unsourced") for claim in report.claims),
    }
    return render(request, "agent/run/publish.html", context)


@require_http_methods(["GET", "POST"])
@by_link
def carry_on(request: HttpRequest, share: Share) -> HttpResponse:
    """A GET, which is where logging in leads back to, only asks."""
    if request.method == "GET":
        return render(request, "agent/continue_shared.html", {"share": share})
    assert request.user.pk is not None
    return redirect(sharing.continue_from(share, request.user.pk))
