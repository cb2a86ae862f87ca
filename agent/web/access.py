"""A user reaches only their own sessions. Anyone else's do not exist."""

from __future__ import annotations

from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from agent.models import Run, Session


def own_session(request: HttpRequest, session_id: UUID) -> Session:
    return get_object_or_404(Session, id=session_id, owner=request.user)


def own_run(request: HttpRequest, run_id: UUID) -> Run:
    return get_object_or_404(Run.objects.select_related("session"), id=run_id, session__owner=request.user)
