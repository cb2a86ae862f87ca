"""A user reaches only their own sessions. Anyone else's do not exist."""

from __future__ import annotations

from importlib import import_module
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.db import connection
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from agent import runs
from agent.database import sql
from agent.models import Run, Session


def user_of_login(session_key: str | None) -> User | None:
    """The active user whom a login cookie stands for, read afresh, for code that runs outside Django's middleware."""
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    user = get_user(request)
    return user if isinstance(user, User) and user.is_active else None


def grounds_of_access(session_key: str | None, run_id: UUID) -> list[tuple[Any, ...]]:
    """All that is stored of a login's right to a run, in one cheap query. While this is unchanged, so is that right."""
    query = """
        SELECT login.session_data, owner.id, owner.password, owner.is_active
        FROM django_session login, agent_run run
        JOIN agent_session research ON research.id = run.session_id
        JOIN auth_user owner ON owner.id = research.owner_id
        WHERE login.session_key = %s AND login.expire_date > %s AND run.id = %s
    """
    return sql.execute(query, session_key, connection.ops.adapt_datetimefield_value(timezone.now()), run_id)


def own_session(request: HttpRequest, session_id: UUID) -> Session:
    return get_object_or_404(Session, id=session_id, owner=request.user)


def own_run(request: HttpRequest, run_id: UUID) -> Run:
    return get_object_or_404(Run.objects.select_related("session"), id=run_id, session__owner=request.user)


def own_run_with_report(request: HttpRequest, run_id: UUID) -> Run:
    run = own_run(request, run_id)
    if run.active or not (run.answer or runs.answer_of(run).markdown):
        raise Http404
    return run
