"""The Export menu. It posts, since slides can cost money."""

from __future__ import annotations

from uuid import UUID

from asgiref.sync import sync_to_async
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from agent import disk, runs, saved_settings
from agent.database.threads import db
from agent.models import Run
from agent.publishing.places import with_places
from agent.publishing.slides import outline_for
from agent.runs.operations import Credit
from agent.web.access import own_run_with_report
from reports import exports
from reports.document import Report
from reports.sharing.downloads import attachment, release_database


@require_POST
async def export(request: HttpRequest, run_id: UUID, format: str) -> HttpResponse:
    """`sync_to_async` uses this request's own thread. Waiting exports would fill a shared pool, and stall runs."""
    if (kind := exports.FORMATS.get(format)) is None:
        raise Http404
    run, report, credit = await sync_to_async(_load)(request, run_id, kind.uses_data)
    outline, warnings = await outline_for(run, report) if kind.uses_outline else (None, [])
    # The copy of a shared report keeps its author's firm, which this logo may not stand for.
    logo = "" if run.shared_by else saved_settings.logo()
    try:
        exported = await sync_to_async(exports.export)(report, format, **credit, logo=logo, outline=outline)
    except exports.ExportError as error:
        message = f"{error} {disk.FULL}" if disk.is_full() else str(error)
        return HttpResponse(message, status=422, content_type="text/plain; charset=utf-8")
    if not await db(Run.objects.filter(id=run.id).exists):
        await sync_to_async(exports.forget)(report)
        raise Http404
    return attachment(exported.data, kind, report.title, [*warnings, *exported.warnings])


def _load(request: HttpRequest, run_id: UUID, rows: bool) -> tuple[Run, Report, Credit]:
    run = own_run_with_report(request, run_id)
    credit = runs.credit_of(run)
    release_database()
    return run, with_places(runs.report_of(run, rows=rows)), credit
