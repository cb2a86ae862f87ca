"""The pages of a session, and the list of sessions beside them."""

from __future__ import annotations

import re
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from agent import runs
from agent.config import Config
from agent.models.fields import storable
from agent.web.access import own_run, own_run_with_report, own_session
from agent.web.run_view import RunView

RUNS_SENT_WHOLE = 3
EXAMPLES = (
    "Review NVDA: its fundamentals, its technicals and a Monte Carlo of the price",
    "Compare NVDA, MSFT and AMZN",
    "What is the 99% value at risk of NVDA?",
    "Price a 6-month call with spot 100, strike 105, volatility 30% and rate 4%",
)


@require_safe
@never_cache
def home(request: HttpRequest) -> HttpResponse:
    return render(request, "agent/home.html", {"examples": EXAMPLES, "has_model": Config().has_model})


@require_safe
@never_cache
def show(request: HttpRequest, session_id: UUID) -> HttpResponse:
    """The session's page. One that is open already says how many runs it has `shown`, and gets only the later ones."""
    session = own_session(request, session_id)
    if "HX-Request" in request.headers and re.fullmatch("[0-9]{1,9}", shown := request.GET.get("shown", "")):
        later = [RunView(run).whole() for run in session.runs.all()[int(shown) :]]
        return HttpResponse(later, status=200 if later else 204)
    asked = list(session.runs.all())
    rendered = [RunView(run).placeholder() for run in asked[:-RUNS_SENT_WHOLE]]
    rendered += [RunView(run, latest=run == asked[-1]).whole() for run in asked[-RUNS_SENT_WHOLE:]]
    return render(request, "agent/session.html", {"session": session, "runs": rendered})


@require_safe
@never_cache
def earlier_run(request: HttpRequest, run_id: UUID) -> HttpResponse:
    return HttpResponse(RunView(own_run(request, run_id), latest=False).whole())


@require_safe
@never_cache
def source_cards(request: HttpRequest, run_id: UUID) -> HttpResponse:
    return HttpResponse(RunView(own_run_with_report(request, run_id)).source_cards())


@require_safe
@never_cache
def search(request: HttpRequest) -> HttpResponse:
    return render(request, "agent/session_search.html", {"query": storable(request.GET.get("q", ""))[:200]})


@require_POST
def rename(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = own_session(request, session_id)
    if title := " ".join(storable(request.POST.get("title", "")).split())[:200]:
        session.title = title
        session.save(update_fields=["title"])
    return redirect(session)


@require_POST
def delete(request: HttpRequest, session_id: UUID) -> HttpResponse:
    runs.delete_session(own_session(request, session_id))
    return redirect("home")
