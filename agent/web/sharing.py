"""The Share button, and a reader's way from a shared report into a session of their own."""

from __future__ import annotations

from uuid import UUID

from csp.decorators import csp_update
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from agent import publishing, runs
from agent.models import Run
from agent.monitoring.versions import earlier_share
from agent.publishing.sharing import Contents, file_names_of, memory_read_in, republish, snapshot_of
from agent.web.access import own_run_with_report
from reports.models import LONGEST_TITLE, Share, columns_of
from reports.sharing.gate import by_link, unindexed
from reports.sharing.owner import Terms
from sandbox.vocabulary.providers import MEMORY


@require_http_methods(["GET", "POST"])
def publish(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = own_run_with_report(request, run_id)
    share = Share.objects.filter(run_id=run.id).defer("snapshot").first()
    if request.method == "GET":
        return render(request, "reports/sharing/link.html", {"share": share}) if share else _form(request, run)
    terms = Terms(request.POST)
    if not terms.is_valid():
        return terms.refusal()
    context = {"shared_already": share is not None}
    try:
        if "replace" not in request.POST or share:
            share = publishing.publish(run, _contents(terms), **terms.as_fields())
        elif (earlier := earlier_share(run)) and earlier[1].id == request.POST["replace"]:
            share = republish(run, earlier[1].id, _contents(terms))
        else:
            raise Http404
    except (Run.DoesNotExist, Share.DoesNotExist):
        raise Http404 from None
    if "HX-Request" not in request.headers:
        return redirect(share)
    return render(request, "reports/sharing/link.html", {"share": share, **context})


@require_POST
@unindexed
@csp_update({"img-src": ["data:"]})  # type: ignore[arg-type]  # Its types allow no URL arguments.
def preview(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """The readers' page as the Share form would make it. Nothing is stored, so the figures are part of the page."""
    run, terms = own_run_with_report(request, run_id), Terms(request.POST)
    if not terms.is_valid():
        return terms.refusal()
    snapshot = snapshot_of(run, runs.report_of(run, rows=False), _contents(terms))
    context = {"share": Share(**columns_of(snapshot)), "snapshot": snapshot, "report": snapshot.report}
    return render(request, "reports/sharing/preview.html", context)


def _contents(terms: Terms) -> Contents:
    ticked = {name: name in terms.data for name in ("with_code", "with_file_names", "with_file_figures")}
    return Contents(terms.cleaned_data["title"], **ticked)


def _form(request: HttpRequest, run: Run) -> HttpResponse:
    report, files = runs.answer_of(run).report, file_names_of(run)
    public = snapshot_of(run, report, Contents(with_code=True)).report
    context = {
        "run": run,
        "earlier": earlier_share(run),
        "title": public.title[:LONGEST_TITLE],
        "author": runs.credit_of(run)["author"],
        "has_code": any(dataset.code for dataset in public.datasets),
        "has_uploads": bool(files.names) or any(each.upload and each.provider != MEMORY for each in report.datasets),
        "has_memory": bool(memory_read_in(run.session)) or any(each.provider == MEMORY for each in report.datasets),
        "file_figures": len(files.figures_at_risk(report)),
        "flagged": sum(claim.status in ("mismatch", "unsourced") for claim in public.claims),
    }
    return render(request, "agent/run/publish.html", context)


@require_http_methods(["GET", "POST"])
@by_link
def carry_on(request: HttpRequest, share: Share) -> HttpResponse:
    """A GET, which is where logging in leads back to, only asks."""
    if request.method == "GET":
        return render(request, "agent/continue_shared.html", {"share": share})
    assert request.user.pk is not None
    return redirect(publishing.continue_from(share, request.user.pk))
