"""The list of portfolios, and the way from a file through its preview into one of them."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from agent.loop.portfolios import saved_imports, stored_positions
from agent.market.files.portfolio_names import objection_to, tidied
from agent.models import Portfolio, PortfolioImport
from agent.models.portfolios import LONGEST_NAME
from agent.monitoring.portfolios import changes, limits, previews
from agent.monitoring.portfolios.limits import Refused
from agent.monitoring.portfolios.matching import matches
from agent.web.portfolios.forms import ImportForm, NameForm
from agent.web.portfolios.frame import own_portfolio, render_tab

LINES_A_PAGE = 100
IMPORTS_A_PAGE = 25


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def home(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if draft := _read(request, form, None):
        return redirect("portfolio_preview", draft.id)
    context = {"portfolios": Portfolio.objects.filter(owner_id=_user_id(request)), "form": form, "limits": limits}
    return render(request, "agent/portfolios/home.html", context, status=422 if form.errors else 200)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def imports(request: HttpRequest, portfolio_id: UUID) -> HttpResponse:
    portfolio = own_portfolio(request, portfolio_id)
    given = (request.POST, request.FILES) if request.method == "POST" else ()
    form = ImportForm(*given, initial={"currency": portfolio.currency})
    if draft := _read(request, form, portfolio):
        return redirect("portfolio_preview", draft.id)
    page = Paginator(saved_imports(portfolio).reverse(), IMPORTS_A_PAGE).get_page(request.GET.get("page"))
    context = {"form": form, "page": page}
    return render_tab(request, portfolio, "imports", "imports", context, 422 if form.errors else 200)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def preview(request: HttpRequest, preview_id: UUID) -> HttpResponse:
    draft = get_object_or_404(PortfolioImport, id=preview_id, owner=request.user)
    if draft.saved_at and draft.portfolio:
        return redirect(draft.portfolio)
    form = NameForm(request.POST if request.method == "POST" else None, initial={"name": _suggested_name(draft)})
    form.fields["name"].required = draft.portfolio is None
    if form.is_valid():
        try:
            saved = changes.save(draft, form.cleaned_data["name"])
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _outcome(saved))
            return redirect("portfolio", saved.portfolio_id)
    context = {"draft": draft, "form": form} | _lines(draft, request.GET.get("page"))
    return render(request, "agent/portfolios/preview.html", context, status=422 if form.errors else 200)


@require_POST
def undo(request: HttpRequest, portfolio_id: UUID, import_id: UUID) -> HttpResponse:
    portfolio = own_portfolio(request, portfolio_id)
    if source := saved_imports(portfolio).filter(id=import_id).first():
        changes.undo(portfolio, source)
        messages.success(request, f"The import of {source.name} is undone.")
    return redirect("portfolio_imports", portfolio.id)


@require_POST
def dismiss(request: HttpRequest, portfolio_id: UUID) -> HttpResponse:
    portfolio = own_portfolio(request, portfolio_id)
    changes.dismiss_warnings(portfolio)
    return redirect(portfolio)


def _user_id(request: HttpRequest) -> int:
    assert request.user.pk is not None
    return request.user.pk


def _read(request: HttpRequest, form: ImportForm, portfolio: Portfolio | None) -> PortfolioImport | None:
    if not form.is_valid():
        return None
    try:
        choices = form.cleaned_data["currency"], form.cleaned_data["dates"] or None
        return previews.preview(_user_id(request), *form.source(), portfolio, *choices)
    except Refused as refusal:
        form.add_error(None, str(refusal))
        return None


def _lines(draft: PortfolioImport, number: str | None) -> dict[str, Any]:
    """What is new comes first, since that is what saving will change."""
    if draft.kind == Portfolio.Kind.POSITIONS:
        replaced = stored_positions(draft.portfolio).count() if draft.portfolio else 0
        held = [(each, False) for each in previews.positions_of(draft)]
        return {"page": Paginator(held, LINES_A_PAGE).get_page(number), "replaced": replaced}
    lines = previews.transactions_of(draft)
    known = [match is not None for match in matches(draft.portfolio, lines)]
    listed = sorted(zip(lines, known, strict=True), key=lambda pair: pair[1])
    span = {"first": min(each.date for each in lines), "last": max(each.date for each in lines)}
    counts = {"known": sum(known), "new": len(known) - sum(known)}
    return {"page": Paginator(listed, LINES_A_PAGE).get_page(number)} | span | counts


def _suggested_name(draft: PortfolioImport) -> str:
    stem = tidied(PurePosixPath(draft.name).stem.replace("_", " "))[:LONGEST_NAME]
    return "" if stem == changes.TYPED or objection_to(stem) else stem


def _outcome(saved: PortfolioImport) -> str:
    if saved.kind == Portfolio.Kind.POSITIONS:
        return f"Saved {saved.added:,} position{pluralize(saved.added)}."
    known = saved.count - saved.added
    repeated = f" {known:,} {pluralize(known, 'was,were')} in the portfolio already." if known else ""
    return f"Added {saved.added:,} transaction{pluralize(saved.added)}.{repeated}"
