"""Asking, stopping, and the buttons that ask on the user's behalf."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import date
from functools import wraps
from uuid import UUID

from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from agent import runs
from agent.config import Config
from agent.models import Run, Session
from agent.runs import engine
from agent.runs.operations import STILL_ANSWERING
from agent.web.access import own_run, own_session

MOST_NUMBERS_TO_MEND = 60


@require_POST
def ask(request: HttpRequest, session_id: UUID | None = None) -> HttpResponse:
    session = own_session(request, session_id) if session_id else None
    files = [(file.name or "file", file.read()) for file in request.FILES.getlist("files")]
    as_of = None
    if typed := request.POST.get("as_of"):
        try:
            as_of = date.fromisoformat(typed)
        except ValueError:
            return _refusal("The as-of date is not a date. Write it like 2024-01-15.")
        if as_of > timezone.localdate():
            return _refusal("The as-of date lies in the future.")
    return _start(request, request.POST.get("question", ""), session, files, as_of)


@require_POST
def stop(request: HttpRequest, session_id: UUID) -> HttpResponse:
    for run in own_session(request, session_id).runs.filter(status__in=Run.ACTIVE):
        runs.stop(run)
    return HttpResponse(status=204)


def _on_latest_run(action: Callable[[HttpRequest, Run], HttpResponse]) -> Callable[..., HttpResponse]:
    """A button under an earlier run, as in a tab that has fallen behind, must not buy a second report."""

    @require_POST
    @wraps(action)
    def view(request: HttpRequest, run_id: UUID) -> HttpResponse:
        run = own_run(request, run_id)
        if run != run.session.runs.last():
            return _refusal("Nothing was asked: this session has gone on since that answer.")
        if run.shared_by:
            return _refusal("This report was shared with you, so there is no question to ask again. Ask your own.")
        if run.active:
            return _refusal(STILL_ANSWERING)
        return action(request, run)

    return view


@_on_latest_run
def retry(request: HttpRequest, run: Run) -> HttpResponse:
    return _ask_again(request, run)


def _ask_again(request: HttpRequest, run: Run) -> HttpResponse:
    files = []
    for attachment in run.attachments.all():
        with default_storage.open(attachment.path) as file:
            files.append((attachment.name, file.read()))
    return _start(request, run.question, run.session, files)


@_on_latest_run
def carry_on(request: HttpRequest, run: Run) -> HttpResponse:
    # The built-in analyst cannot pick up a report, and a model never saw a question that was stopped in the queue.
    if not Config().has_model or not run.messages.exists():
        return _ask_again(request, run)
    question = "Continue from where you stopped. Use the evidence that you already have, and write the whole report."
    return _start(request, question, run.session)


@_on_latest_run
def mend(request: HttpRequest, run: Run) -> HttpResponse:
    flagged = [claim for claim in runs.answer_of(run).report.claims if claim.status in ("mismatch", "unsourced")]
    if not flagged:
        return _refusal("No number in this report is flagged.")
    lines = [
        f"- {claim.text}: {claim.reference or 'no citation'}. {claim.reason} {claim.source_text}".strip()[:280]
        for claim in flagged[:MOST_NUMBERS_TO_MEND]
    ]
    question = (
        "Mend these flagged numbers: correct each one, cite its source, or remove it. "
        "Then write the whole report again.\n\n" + "\n".join(lines)
    )
    return _start(request, question, run.session)


def _start(
    request: HttpRequest,
    question: str,
    session: Session | None,
    files: Sequence[tuple[str, bytes]] = (),
    as_of: date | None = None,
) -> HttpResponse:
    try:
        run = runs.ask(question, files, session=session, owner_id=request.user.pk, as_of=as_of)
    except runs.BadQuestion as error:
        return _refusal(str(error))
    engine.enqueue(run)
    if "HX-Request" not in request.headers:
        return redirect(run.session)
    # A session's page then fetches the run itself, with any that another tab started before it.
    address = run.session.get_absolute_url()
    response = HttpResponse(status=204) if session else HttpResponseClientRedirect(address)
    return trigger_client_event(response, "asked", {"session": address})


def _refusal(message: str) -> HttpResponse:
    """The page shows this text beside the form, which it leaves as the user filled it in."""
    return HttpResponse(message, status=422, content_type="text/plain; charset=utf-8")
