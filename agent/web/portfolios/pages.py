"""A portfolio's page, each of its panels, and its downloads."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from pydantic import ValidationError

from agent.market.config import MarketConfig
from agent.models import Portfolio
from agent.monitoring.portfolios.downloads import csv_of, file_stem
from agent.web.companies.jobs import Jobs
from agent.web.companies.pages import PATIENCE_SECONDS
from agent.web.companies.rendering import Rendered, render_content
from agent.web.companies.slots import Slot
from agent.web.portfolios.choices import SPANS, Choices
from agent.web.portfolios.contexts import panel_context
from agent.web.portfolios.forms import TargetsForm
from agent.web.portfolios.frame import own_portfolio, render_tab
from agent.web.portfolios.panels import PANELS, VIEWS, Panel
from reports.sharing.downloads import release_database
from sandbox.vocabulary.csv_cells import as_digits

LIFETIME_SECONDS = 300
# Prices for hundreds of holdings come no faster than the provider's limit on requests allows.
DEADLINE_SECONDS = 600
DOWNLOAD_PATIENCE_SECONDS = 25


@dataclass(frozen=True)
class Downloadable(Rendered):
    csv: bytes = b""


_jobs = {name: Jobs[Rendered](LIFETIME_SECONDS) for name in PANELS}


@require_safe
@never_cache
def page(request: HttpRequest, portfolio_id: UUID, view: str = "overview") -> HttpResponse:
    portfolio = own_portfolio(request, portfolio_id)
    if view not in VIEWS:
        raise Http404
    return render_view(request, portfolio, view)


def render_view(request: HttpRequest, portfolio: Portfolio, view: str, form: TargetsForm | None = None) -> HttpResponse:
    """`form` holds targets that were refused."""
    choices = _choices(request)
    slots = [_slot(each, portfolio, choices) for each in VIEWS[view] if _has(portfolio, each)]
    context: dict[str, Any] = {"slots": slots, "choices": choices}
    if view == "performance" and slots:
        context["switches"] = [_spans(request.path, choices)]
    if view == "rebalance":
        typed = (f"{symbol} {as_digits(round(100 * weight, 8))}" for symbol, weight in portfolio.targets.items())
        context["form"] = form or TargetsForm(initial={"targets": "\n".join(typed)})
    return render_tab(request, portfolio, view, "view", context, 422 if form else 200)


@require_safe
@never_cache
def panel(request: HttpRequest, portfolio_id: UUID, name: str) -> HttpResponse:
    slot = _requested_slot(request, own_portfolio(request, portfolio_id), name, PATIENCE_SECONDS)
    return render(request, "agent/companies/slot.html", {"slot": slot})


@require_safe
@never_cache
def panel_csv(request: HttpRequest, portfolio_id: UUID, name: str) -> HttpResponse:
    portfolio = own_portfolio(request, portfolio_id)
    slot = _requested_slot(request, portfolio, name, DOWNLOAD_PATIENCE_SECONDS)
    if not isinstance(slot.rendered, Downloadable):
        reason = slot.failure or "The figures are still being worked out. Try again shortly."
        return HttpResponse(reason, status=422, content_type="text/plain; charset=utf-8")
    return _csv(slot.rendered.csv, f"{file_stem(portfolio)} {name}")


@require_safe
@never_cache
def download(request: HttpRequest, portfolio_id: UUID) -> HttpResponse:
    portfolio = own_portfolio(request, portfolio_id)
    return _csv(csv_of(portfolio), file_stem(portfolio))


def _csv(data: bytes, stem: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{stem}.csv")}
    return HttpResponse(data, content_type="text/csv; charset=utf-8", headers=headers)


def _has(portfolio: Portfolio, wanted: Panel) -> bool:
    return wanted.only in ("", portfolio.kind) and (wanted.name != "trades" or bool(portfolio.targets))


def _requested_slot(request: HttpRequest, portfolio: Portfolio, name: str, patience: float) -> Slot:
    if name not in PANELS or not _has(portfolio, PANELS[name]):
        raise Http404
    release_database()
    return _slot(PANELS[name], portfolio, _choices(request), patience, retry="retry" in request.GET)


def _slot(wanted: Panel, portfolio: Portfolio, choices: Choices, patience: float = 0, *, retry: bool = False) -> Slot:
    """Any change to the portfolio is a new revision, so figures that are kept are never of its old contents."""
    own, config = choices.only(wanted.reads), MarketConfig()
    slot = Slot(wanted, "", reverse("portfolio_panel", args=[portfolio.id, wanted.name]) + own.query())
    key, work = (portfolio.id, portfolio.revision, own, repr(config)), partial(_render, wanted, portfolio, own, config)
    return slot.filled(lambda: _jobs[wanted.name].get(key, work, retry), DEADLINE_SECONDS, patience)


def _render(wanted: Panel, portfolio: Portfolio, choices: Choices, config: MarketConfig) -> Downloadable:
    with panel_context(portfolio, config) as context:
        figures = wanted.build(context, portfolio, choices)
        content = figures.content(context)
    address = reverse("portfolio_panel_csv", args=[portfolio.id, wanted.name]) + choices.query()
    rendered = render_content(wanted, replace(content, details=content.details | {"csv": address}))
    return Downloadable(rendered.html, csv=figures.csv())


def _choices(request: HttpRequest) -> Choices:
    try:
        return Choices.model_validate({name: text for name, text in request.GET.items() if text})
    except ValidationError:
        raise Http404 from None


def _spans(here: str, choices: Choices) -> list[dict[str, Any]]:
    dated = choices.start or choices.end
    return [
        {
            "label": label,
            "url": here + Choices(span=span, benchmark=choices.benchmark).query(),
            "current": span == choices.span and not dated,
        }
        for span, label in SPANS.items()
    ]
