"""What a tool returned: its data, its figures and its files, and a report's bundle."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from csp.decorators import csp
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from agent import runs
from agent.evidence.digest import cell, clip
from agent.evidence.redline import is_redline, redline
from agent.evidence.result import Artifact, Evidence
from agent.evidence.session_store import SessionStore
from agent.web.access import own_run_with_report, own_session
from reports.summary import provider_name
from sandbox.vocabulary.periods import label_periods
from sandbox.vocabulary.providers import credited

SHOWN_ROWS = 40
SHOWN_CHARACTERS = 20_000
inert: Any = csp({"default-src": ["'none'"], "sandbox": True})


def _evidence(request: HttpRequest, session_id: UUID, name: str) -> Evidence:
    evidence = SessionStore(own_session(request, session_id).id).get(name)
    if evidence is None:
        raise Http404
    return evidence


def _numbered(artifacts: list[Artifact], number: int) -> Artifact:
    if not 1 <= number <= len(artifacts):
        raise Http404
    return artifacts[number - 1]


@require_safe
def show(request: HttpRequest, session_id: UUID, name: str) -> HttpResponse:
    evidence = _evidence(request, session_id, name)
    result, half = evidence.result, SHOWN_ROWS // 2
    if is_redline(result):
        changes = [(row["change"], row.get("heading"), redline(row)) for row in result.rows]
        context: dict[str, Any] = {"evidence": evidence, "provider": provider_name(result.source.provider)}
        return render(request, "agent/evidence.html", context | {"changes": changes})
    rows = result.rows if len(result.rows) <= SHOWN_ROWS else result.rows[:half] + result.rows[-half:]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    context = {
        "evidence": evidence,
        "provider": provider_name(credited(result.source.provider, result.values)),
        "values": [
            (field, "unknown" if value is None else label_periods(cell(value)), result.unit(field))
            for field, value in result.values.items()
        ],
        "columns": columns,
        "rows": [
            ["" if row.get(column) is None else label_periods(cell(row[column])) for column in columns] for row in rows
        ],
        "half": half,
        "text": clip("\n\n".join([result.output, *(p.text for p in result.passages)]).strip(), SHOWN_CHARACTERS),
    }
    return render(request, "agent/evidence.html", context)


@require_safe
@inert
@cache_control(private=True, max_age=3600)
def figure(request: HttpRequest, session_id: UUID, name: str, number: int) -> HttpResponse:
    artifact = _numbered(_evidence(request, session_id, name).result.figures, number)
    if "chart" in request.GET:
        if not artifact.chart:
            raise Http404
        return HttpResponse(artifact.chart, content_type="application/json")
    return _named(artifact.data, "image/png", f"{name}-{number}.png", as_attachment=False)


@require_safe
@inert
def file(request: HttpRequest, session_id: UUID, name: str, number: int) -> HttpResponse:
    artifact = _numbered(_evidence(request, session_id, name).result.files, number)
    return download(artifact.data, artifact.name)


@require_safe
@inert
def bundle(request: HttpRequest, run_id: UUID) -> HttpResponse:
    return download(runs.bundle_of(own_run_with_report(request, run_id)), "report-bundle.zip")


def download(data: bytes, name: str) -> HttpResponse:
    name = "".join(character for character in name if character.isprintable())
    return _named(data, "application/octet-stream", name, as_attachment=True)


def _named(data: bytes, content_type: str, name: str, *, as_attachment: bool) -> HttpResponse:
    """Not a FileResponse, which Django cannot stream under ASGI without a warning."""
    disposition = content_disposition_header(as_attachment, PurePosixPath(name).name)
    return HttpResponse(data, content_type=content_type, headers={"Content-Disposition": disposition})
