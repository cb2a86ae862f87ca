"""A portfolio's lines, settings and targets, and changing them."""

from __future__ import annotations

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from agent.loop.portfolios import stored_positions
from agent.models import Portfolio
from agent.models.fields import storable
from agent.monitoring.portfolios import changes
from agent.monitoring.portfolios.limits import Refused
from agent.web.portfolios import pages
from agent.web.portfolios.forms import PositionForm, SettingsForm, TargetsForm, TransactionForm
from agent.web.portfolios.frame import own_portfolio, render_tab
from agent.web.portfolios.importing import LINES_A_PAGE


@require_safe
@never_cache
def lines(request: HttpRequest, portfolio_id: UUID) -> HttpResponse:
    portfolio, symbol = own_portfolio(request, portfolio_id), storable(request.GET.get("symbol", "")).strip()[:100]
    found = _stored(portfolio).filter(symbol__iexact=symbol) if symbol else _stored(portfolio)
    page = Paginator(found, LINES_A_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "rows": [(each, False) for each in page], "symbol": symbol}
    return render_tab(request, portfolio, "lines", "lines", context)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def line(request: HttpRequest, portfolio_id: UUID, line_id: int | None = None) -> HttpResponse:
    portfolio = own_portfolio(request, portfolio_id)
    initial: dict[str, Any] = {"currency": portfolio.currency}
    if line_id is not None:
        stored: Any = _stored(portfolio).values()
        initial = dict(get_object_or_404(stored, id=line_id))
        initial |= {name: initial[name] or None for name in ("quantity", "fee") if name in initial}
        initial |= {"weight": round(100 * initial["weight"], 12)} if initial.get("weight") else {}
    kind = PositionForm if portfolio.kind == Portfolio.Kind.POSITIONS else TransactionForm
    form = kind(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        try:
            if isinstance(form, PositionForm):
                changes.edit_position(portfolio, line_id, form.line())
            elif line_id is None:
                changes.add_transaction(portfolio, form.line(), form.cleaned_data["token"])
            else:
                changes.edit_transaction(portfolio, line_id, form.line())
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "Saved.")
            return redirect("portfolio_lines", portfolio.id)
    context = {"form": form, "line_id": line_id}
    return render_tab(request, portfolio, "lines", "line", context, 422 if form.errors else 200)


@require_POST
def delete_line(request: HttpRequest, portfolio_id: UUID, line_id: int) -> HttpResponse:
    portfolio = own_portfolio(request, portfolio_id)
    edit = changes.edit_position if portfolio.kind == Portfolio.Kind.POSITIONS else changes.edit_transaction
    edit(portfolio, line_id, None)
    messages.success(request, "Deleted.")
    return redirect("portfolio_lines", portfolio.id)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def settings(request: HttpRequest, portfolio_id: UUID) -> HttpResponse:
    portfolio = own_portfolio(request, portfolio_id)
    initial = {name: getattr(portfolio, name) for name in SettingsForm.base_fields}
    form = SettingsForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        try:
            changes.configure(portfolio, **form.cleaned_data)
        except Refused as refusal:
            form.add_error("name", str(refusal))
        else:
            messages.success(request, "Saved.")
            return redirect(portfolio)
    return render_tab(request, portfolio, "settings", "settings", {"form": form}, 422 if form.errors else 200)


@require_POST
def targets(request: HttpRequest, portfolio_id: UUID) -> HttpResponse:
    portfolio, form = own_portfolio(request, portfolio_id), TargetsForm(request.POST)
    if not form.is_valid():
        return pages.render_view(request, portfolio, "rebalance", form)
    changes.configure(portfolio, **form.cleaned_data)
    return redirect("portfolio_view", portfolio.id, "rebalance")


@require_POST
def delete(request: HttpRequest, portfolio_id: UUID) -> HttpResponse:
    portfolio = own_portfolio(request, portfolio_id)
    changes.delete(portfolio)
    messages.success(request, f"{portfolio.name} is deleted.")
    return redirect("portfolios")


def _stored(portfolio: Portfolio) -> QuerySet[Any]:
    """The newest transaction comes first."""
    is_positions = portfolio.kind == Portfolio.Kind.POSITIONS
    return stored_positions(portfolio) if is_positions else portfolio.transactions.reverse()
