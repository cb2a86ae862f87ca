"""The period and filters in a page's address, and the rows that they select."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django import forms
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_safe

from agent.models import LedgerEntry, Run, Session, ToolCall

NOBODY = 0
NOBODYS_NAME = "(deleted, or command line)"
FIRST_DAY, LAST_DAY = date(2000, 1, 1), date(2099, 12, 31)


@dataclass(frozen=True)
class Selection:
    """Both `start` and `end` are included. Days are UTC."""

    start: date
    end: date
    user: int | None = None
    model: str = ""
    purpose: str = ""
    run: UUID | None = None
    unpriced: bool = False
    status: str = ""
    tool: str = ""
    failed: bool = False

    def parameters(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value or (name, value) == ("user", NOBODY)}

    def url(self, route: str, *arguments: str, **changes: Any) -> str:
        return f"{reverse(route, args=arguments)}?{urlencode(replace(self, **changes).parameters())}"

    def filters(self) -> dict[str, Any]:
        return {name: value for name, value in self.parameters().items() if name not in ("start", "end")}

    def presets(self) -> list[tuple[str, str, bool]]:
        today = timezone.localdate()
        last_month = today.replace(day=1) - timedelta(1)
        periods = {
            "Today": (today, today),
            "7 days": (today - timedelta(6), today),
            "30 days": (today - timedelta(29), today),
            "This month": (today.replace(day=1), today),
            "Last month": (last_month.replace(day=1), last_month),
            "This year": (today.replace(month=1, day=1), today),
        }
        return [
            (name, urlencode({"start": start, "end": end, **self.filters()}), (start, end) == (self.start, self.end))
            for name, (start, end) in periods.items()
        ]

    def chips(self) -> list[tuple[str, str]]:
        """Each filter in words, with the query that drops it."""
        words = {name: name if value is True else f"{name}: {value}" for name, value in self.filters().items()}
        if self.user is not None:
            words["user"] = f"user: {User.objects.filter(id=self.user).first() or NOBODYS_NAME}"
        return [
            (text, urlencode({key: value for key, value in self.parameters().items() if key != name}))
            for name, text in words.items()
        ]

    def entries(self) -> QuerySet[LedgerEntry]:
        wanted = _given(model=self.model, purpose=self.purpose, run_id=self.run, cost_usd__isnull=self.unpriced)
        return LedgerEntry.objects.filter(self._whose("user"), day__range=(self.start, self.end), **wanted)

    def runs(self) -> QuerySet[Run]:
        """Active runs are selected whenever they began."""
        when = Q(status__in=Run.ACTIVE) if self.status == "active" else self._during("created_at")
        wanted = _given(id=self.run, status=self.status != "active" and self.status)
        return Run.objects.filter(when, self._whose("session__owner"), **wanted).order_by()

    def tool_calls(self) -> QuerySet[ToolCall]:
        wanted = _given(run_id=self.run, name=self.tool, failed=self.failed)
        finished = ToolCall.objects.filter(seconds__isnull=False).order_by()
        return finished.filter(self._during("created_at"), self._whose("run__session__owner"), **wanted)

    def sessions(self) -> QuerySet[Session]:
        return Session.objects.filter(self._during("updated_at"), self._whose("owner"))

    def _whose(self, field: str) -> Q:
        return Q() if self.user is None else Q(**{field: None if self.user == NOBODY else self.user})

    def _during(self, field: str) -> Q:
        first, last = datetime.combine(self.start, time.min, UTC), datetime.combine(self.end, time.max, UTC)
        return Q(**{f"{field}__range": (first, last)})


def _given(**conditions: Any) -> dict[str, Any]:
    return {name: value for name, value in conditions.items() if value}


class SelectionForm(forms.Form):
    start = forms.DateField(required=False, input_formats=["%Y-%m-%d"])
    end = forms.DateField(required=False, input_formats=["%Y-%m-%d"])
    user = forms.IntegerField(required=False, min_value=0, max_value=2**31 - 1)
    model = forms.CharField(required=False, max_length=200, strip=False)
    purpose = forms.ChoiceField(required=False, choices=LedgerEntry.Purpose.choices)
    run = forms.UUIDField(required=False)
    unpriced = forms.BooleanField(required=False)
    status = forms.ChoiceField(required=False, choices=[*Run.Status.choices, ("active", "Active")])
    tool = forms.CharField(required=False, max_length=200, strip=False)
    failed = forms.BooleanField(required=False)

    def clean(self) -> dict[str, Any]:
        end = self.cleaned_data.get("end") or timezone.localdate()
        start = self.cleaned_data.get("start") or end.replace(day=1)
        if start > end:
            raise forms.ValidationError("The period ends before it starts.")
        if start < FIRST_DAY or end > LAST_DAY:
            raise forms.ValidationError(f"The period must lie between {FIRST_DAY} and {LAST_DAY}.")
        return self.cleaned_data | {"start": start, "end": end}


def selecting(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Pass the view its Selection, or say what is wrong with the address."""

    @require_safe
    @functools.wraps(view)
    def selected(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        form = SelectionForm(request.GET)
        if not form.is_valid():
            return render(request, "agent/dashboard/bad_selection.html", {"form": form}, status=400)
        return view(request, Selection(**form.cleaned_data), **arguments)

    return selected
