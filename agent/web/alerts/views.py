from __future__ import annotations

from typing import Any, cast
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from agent.models import Alert
from agent.monitoring import alerts, number_alerts
from agent.monitoring.alert_forms import AlertForm, NumberAlertForm
from agent.web.access import own_run_with_report
from agent.web.dashboard.controls import page_with_form
from sandbox.vocabulary.formatting import show


@page_with_form
@never_cache
def new(request: HttpRequest) -> HttpResponse:
    """A link can fill in the form, as in `?symbol=NVDA&kind=filing`."""
    initial = {name: request.GET[name] for name in ("symbol", "kind") if name in request.GET}
    return _submit(request, AlertForm(request.POST or None, initial=initial, label_suffix=""), "new", {})


@page_with_form
@never_cache
def on_number(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """With no `claim`, the report's numbers are listed to choose from."""
    run = own_run_with_report(request, run_id)
    claims, context = number_alerts.watchable_claims(run), {"run": run}
    if "claim" not in request.GET:
        distinct = {claim.reference: claim for claim in claims}.values()
        numbers = [(claim.id, number_alerts.label_of(claim), show(claim.value or 0, claim.unit)) for claim in distinct]
        return render(request, "agent/alerts/numbers.html", context | {"numbers": numbers})
    if (claim := next((each for each in claims if str(each.id) == request.GET["claim"]), None)) is None:
        raise Http404
    form = NumberAlertForm(run, claim, request.POST or None, label_suffix="")
    about = {"claim": claim, "label": number_alerts.label_of(claim), "value": show(claim.value or 0, claim.unit)}
    return _submit(request, form, "on_number", context | about)


def _submit(
    request: HttpRequest, form: AlertForm | NumberAlertForm, page: str, context: dict[str, Any]
) -> HttpResponse:
    if form.is_valid():
        try:
            alert = alerts.add(form.alert(cast(int, request.user.pk)))
        except alerts.BadAlert as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, f"The alert is set: {alerts.in_words(alert)}.")
            return redirect("schedules")
    context |= {"form": form, "has_mail_server": settings.HAS_MAIL_SERVER}
    return render(request, f"agent/alerts/{page}.html", context)


@require_POST
def delete(request: HttpRequest, alert_id: UUID) -> HttpResponse:
    """A second click finds nothing to delete, and is no error."""
    if Alert.objects.filter(id=alert_id).exists():
        get_object_or_404(Alert, id=alert_id, owner=request.user).delete()
    return redirect(reverse("schedules") + "#alerts")
