"""The panel under a report, each edit in it, saving a case, and its workbook. None of them asks a language model."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from agent import disk
from agent.evidence.result import ToolError
from agent.evidence.session_store import SessionStore
from agent.models.fields import storable
from agent.web.access import own_run
from agent.web.cases.figures import STATEMENTS, figures
from agent.web.cases.form import AssumptionsForm
from agent.web.cases.saved import SavedCases
from agent.web.evidence import download, inert
from sandbox.forecast import FORECASTING_TOOLS, LONGEST_CASE_NAME
from sandbox.forecast.assumptions import SCENARIOS
from sandbox.forecast.model import Model
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.notes import of_kind


class Panel:
    """One forecast, under one of the user's own reports."""

    def __init__(self, request: HttpRequest, run_id: UUID, name: str) -> None:
        self.run = own_run(request, run_id)
        evidence = SessionStore(self.run.session_id).get(name)
        if evidence is None or evidence.tool not in FORECASTING_TOOLS:
            raise Http404
        self.evidence = evidence
        self.original = _restored(self.run.session_id, name)
        self.cases = SavedCases(self.run.session, evidence)

    def response(self, template: str, form: AssumptionsForm, **context: Any) -> HttpResponse:
        shown = figures(form.model, self.original) if form.model else {}
        context |= {
            "run": self.run,
            "evidence": self.evidence,
            "prefix": f"r{self.run.id.hex[:8]}-{self.evidence.id}",
            "form": form,
            "state": json.dumps(form.state() | {"scenarios": shown.get("scenarios", {})}),
            "figures": shown,
            "changed": [self.original.settings[name].assumption.label for name in form.changes],
            "address": reverse("cases", args=[self.run.id, self.evidence.id]),
            "cases": self.cases.listed,
            "scenarios": SCENARIOS,
        }
        if form.model and form.changes:
            context["case"] = context.get("case") or self.cases.matching(form.changes)
        return HttpResponse(render_to_string(f"agent/cases/{template}.html", context))


@lru_cache(maxsize=32)
def _restored(session_id: UUID, name: str) -> Model:
    """Every edit is compared with the report's model, whose cells are thus computed once."""
    evidence = SessionStore(session_id).get(name)
    assert evidence
    return Model.restored(evidence.result.values)


@require_safe
@never_cache
def show(request: HttpRequest, run_id: UUID, name: str) -> HttpResponse:
    panel = Panel(request, run_id, name)
    case = panel.cases.by_id(request.GET.get("case", ""))
    form = AssumptionsForm.with_changes(panel.original, case.changes if case else {})
    rows, notes = form.rows(), panel.evidence.result.notes
    return panel.response(
        "panel",
        form,
        case=case if case in panel.cases.listed else None,
        main=[row for row in rows if row.main],
        further=[row for row in rows if not row.main],
        basis=panel.original.basis,
        last_filed=panel.original.basis.history[-1].key,
        chosen=form.texts.get("scenario", panel.original["scenario"]),
        data_warnings=for_readers(of_kind(notes, "sample", "stale", "suspect")),
        statements=STATEMENTS,
        longest_name=LONGEST_CASE_NAME,
    )


@require_POST
def edit(request: HttpRequest, run_id: UUID, name: str) -> HttpResponse:
    panel = Panel(request, run_id, name)
    form = AssumptionsForm(panel.original, request.POST)
    response = panel.response("edited", form)
    if form.model and request.POST.get("then") == "download":
        address = f"{reverse('case_workbook', args=[run_id, name])}?{urlencode(form.texts)}"
        trigger_client_event(response, "case-download", {"address": address})
    return response


@require_POST
def save(request: HttpRequest, run_id: UUID, name: str) -> HttpResponse:
    """A follow-up names its case by the evidence's id, so asking from one saves it first."""
    panel = Panel(request, run_id, name)
    form, asking = AssumptionsForm(panel.original, request.POST), request.POST.get("then") == "ask"
    if form.model is None:
        return panel.response("edited", form)
    case, said = None, "" if asking else "There is nothing to save until an assumption is changed."
    if form.changes:
        try:
            if disk.is_full():
                raise ToolError(disk.FULL)
            case = panel.cases.save(form.changes, _case_name(request.POST))
        except ToolError as error:
            return panel.response("edited", form, said=f"Not saved. {error}")
        said = f"Saved as “{case.name}”."
    response = panel.response("edited", form, case=case, said=said)
    if asking:
        opening = f"From the {panel.original.basis.symbol} case {case.id if case else panel.evidence.id}: "
        trigger_client_event(response, "case-ask", {"opening": opening})
    return trigger_client_event(response, "case-saved") if case else response


def _case_name(data: Mapping[str, Any]) -> str:
    return " ".join(storable(data.get("case_name", "")).split())[:LONGEST_CASE_NAME]


@require_safe
@never_cache
@inert
def workbook(request: HttpRequest, run_id: UUID, name: str) -> HttpResponseBase:
    from reports.exports.workbook.forecast import model_workbook  # Its libraries are slow to import.

    panel = Panel(request, run_id, name)
    form = AssumptionsForm(panel.original, request.GET)
    if form.model is None:
        return HttpResponse(" ".join(form.errors.values()), status=422, content_type="text/plain; charset=utf-8")
    case = panel.cases.matching(form.changes)
    title = case.name if case else "unsaved case" if form.changes else "report’s case"
    return download(model_workbook(form.model), f"{panel.original.basis.symbol} model, {title.replace('/', '-')}.xlsx")
