"""What admins change: budgets, prices, runs and sessions."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import urlencode
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods, require_POST

from agent import runs
from agent.config import Config
from agent.ledger.budgets import month_start, monthly_allowances
from agent.ledger.prices import Tariff
from agent.models import Budget, LedgerEntry, Price, Run, Session
from agent.models.fields import storable
from agent.web.dashboard.forms import BudgetsForm, PriceForm, set_budget
from agent.web.dashboard.tables import Action, AdminTable, Column
from sandbox.vocabulary.formatting import exact_dollars

page_with_form = require_http_methods(["GET", "HEAD", "POST"])


def back(request: HttpRequest, message: str, otherwise: str) -> HttpResponse:
    messages.success(request, message)
    wanted = request.POST.get("next", "")
    ours = wanted.startswith("/") and wanted.isprintable() and url_has_allowed_host_and_scheme(wanted, None)
    return redirect(wanted if ours else otherwise)


@page_with_form
def budgets(request: HttpRequest) -> HttpResponse:
    form = BudgetsForm(
        request.POST or None, initial=dict(Budget.objects.filter(user=None).values_list("scope", "limit_usd"))
    )
    if form.is_valid():
        for scope in form.changed_data:
            set_budget(scope, form.cleaned_data[scope])
        return back(request, "The budgets apply from the next model call.", "admin_budgets")
    form.fields["run"].help_text = f"Empty for ${Config().run_budget_usd}, from VQUANT_RUN_BUDGET_USD."
    columns = [
        Column("user", "User", "user.username", lambda row: reverse("admin_user", args=[row.user_id]), text=True),
        Column("limit_usd", "A month"),
    ]
    own = Budget.objects.exclude(user=None).select_related("user").order_by("user__username")
    context = {
        "form": form,
        "allowances": monthly_allowances(None),
        "table": AdminTable("Users with a budget of their own", columns, own).view(own),
    }
    return render(request, "agent/dashboard/budgets.html", context)


@dataclass(frozen=True)
class ModelRates:
    model: str
    rates: dict[str, Decimal]
    override_id: int | None

    @property
    def source(self) -> str:
        return "set here" if self.override_id else "published" if self.rates else "unknown"


def _rate_column(name: str, title: str) -> Column:
    def show(rate: Decimal | None) -> str:
        return "unknown" if rate is None else exact_dollars(rate)

    return Column(name, title, lambda row: row.rates.get(name), show=show)


@page_with_form
def prices(request: HttpRequest) -> HttpResponse:
    chosen = storable(request.GET.get("model", ""))[:200]
    form = PriceForm(request.POST or None, initial={"model": chosen, **(Tariff.of(chosen).rates() if chosen else {})})
    if form.is_valid():
        form.save()
        return back(request, "The prices apply from now on. Past calls keep their cost.", "admin_prices")

    def edit(row: ModelRates) -> str:
        return f"?{urlencode({'model': row.model})}#price"

    def remove(row: ModelRates) -> Action | None:
        return Action("Remove", reverse("admin_remove_price", args=[row.override_id])) if row.override_id else None

    config, overrides = Config(), dict(Price.objects.values_list("model", "id"))
    used = LedgerEntry.objects.filter(day__gte=month_start().date()).values_list("model", flat=True).distinct()
    names = sorted({config.model, config.slides_model, *overrides, *used})
    rows = [ModelRates(name, Tariff.of(name).rates(), overrides.get(name)) for name in names]
    columns = [
        Column("model", "Model", link=edit, text=True),
        Column("source", "Price", text=True),
        *(_rate_column(name, str(field.label)) for name, field in form.fields.items() if name != "model"),
    ]
    table = AdminTable("Models in use", columns, rows, action=remove).view(rows)
    return render(request, "agent/dashboard/prices.html", {"form": form, "table": table})


@require_POST
def remove_price(request: HttpRequest, price_id: int) -> HttpResponse:
    get_object_or_404(Price, id=price_id).delete()
    return back(request, "The published price, if there is one, applies from now on.", "admin_prices")


@require_POST
def stop_run(request: HttpRequest, run_id: UUID) -> HttpResponse:
    runs.stop(get_object_or_404(Run, id=run_id))
    return back(request, "The run was told to stop. Its work so far is kept.", "admin_runs")


@require_POST
def remove_session(request: HttpRequest, session_id: UUID) -> HttpResponse:
    runs.delete_session(get_object_or_404(Session, id=session_id))
    return back(request, "The session is removed. Its cost stays in the totals.", "admin_sessions")
