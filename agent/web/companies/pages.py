"""A company's page, each of its panels, and a panel as a workbook."""

from __future__ import annotations

from typing import Any, cast

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from pydantic import ValidationError

from agent.evidence.result import ToolError
from agent.market.config import MarketConfig
from agent.market.routing import Market
from agent.market.symbols import as_symbol
from agent.monitoring import watchlist
from agent.tools.toolbox import new_context
from agent.web.companies.choices import LABELS, Choices
from agent.web.companies.content import Content, reason
from agent.web.companies.jobs import Jobs
from agent.web.companies.layout import HEADING, PANELS, VIEWS, Panel
from agent.web.companies.overview import kind_of
from agent.web.companies.rendering import Rendered, render_panel
from agent.web.companies.slots import Slot
from reports import exports
from reports.sharing.downloads import attachment, release_database
from sandbox.chart import ChartError

# A request waits this long for a panel. The browser then asks again, until the panel is past its deadline.
PATIENCE_SECONDS = 2
DEADLINE_SECONDS = 25
TOO_SLOW = f"The data provider has not answered within {DEADLINE_SECONDS} seconds."

_panels = {name: Jobs[Rendered](panel.lifetime) for name, panel in PANELS.items()}
_workbooks = {name: Jobs[Content](lifetime=0) for name, panel in PANELS.items() if panel.downloads}


@require_safe
@never_cache
def page(request: HttpRequest, symbol: str, view: str = "overview") -> HttpResponse:
    choices, config = _choices(request), MarketConfig()
    if view not in VIEWS or not as_symbol(symbol):
        raise Http404
    if symbol != as_symbol(symbol):
        return redirect(_address(as_symbol(symbol), view) + choices.query())
    heading = heading_of(symbol)
    if heading.not_found:
        return render(request, "agent/companies/search.html", {"query": symbol, "unknown": heading.failure}, status=404)
    name = heading.rendered.name if heading.rendered else ""
    kind, here = kind_of(symbol, name), _address(symbol, view)
    context = {
        "symbol": symbol,
        "name": name,
        "kind": kind,
        "view": view,
        "view_title": VIEWS[view].title,
        "heading": heading,
        "watched": watchlist.find(cast(int, request.user.pk), symbol),
        "tabs": [(key, each.title, _address(symbol, key)) for key, each in VIEWS.items() if each.panels_for(kind)],
        "switches": _switches(VIEWS[view].offers, choices, here),
        "sections": [
            (_slot(panel, symbol, choices, config), _switches(panel.offers, choices, here))
            for panel in VIEWS[view].panels_for(kind)
        ],
        "versus": choices.versus,
        "kept_choices": choices.model_dump(exclude_defaults=True, exclude={"versus"}),
        "lacks_contact": kind == "company" and not config.contact,
    }
    return render(request, "agent/companies/page.html", context)


@require_safe
@never_cache
def panel(request: HttpRequest, symbol: str, name: str) -> HttpResponse:
    if name not in PANELS or symbol != as_symbol(symbol):
        raise Http404
    release_database()
    slot = _slot(
        PANELS[name], symbol, _choices(request), MarketConfig(), PATIENCE_SECONDS, retry="retry" in request.GET
    )
    return render(request, "agent/companies/slot.html", {"slot": slot})


@require_safe
@never_cache
def workbook(request: HttpRequest, symbol: str, name: str) -> HttpResponse:
    if name not in _workbooks or symbol != as_symbol(symbol):
        raise Http404
    wanted, config = PANELS[name], MarketConfig()
    choices = _choices(request).only(wanted.reads)
    chosen = [LABELS[key][getattr(choices, key)] for key in wanted.reads if key in LABELS and key != "multiple"]
    title = f"{symbol} {', '.join(chosen or [wanted.title]).lower()}"
    release_database()
    try:
        job = _workbooks[name].get((symbol, choices, repr(config)), lambda: _build(wanted, symbol, choices, config))
        if not job.wait(DEADLINE_SECONDS - job.age):
            raise ToolError(TOO_SLOW)
        exported = exports.export(job.outcome.result().report.model_copy(update={"title": title}), "xlsx")
    except (ToolError, exports.ExportError) as failure:
        return HttpResponse(reason(failure), status=422, content_type="text/plain; charset=utf-8")
    return attachment(exported.data, exports.FORMATS["xlsx"], title, exported.warnings)


def heading_of(symbol: str) -> Slot:
    return _slot(HEADING, symbol, Choices(), MarketConfig(), until_age=PATIENCE_SECONDS)


def _slot(
    panel: Panel,
    symbol: str,
    choices: Choices,
    config: MarketConfig,
    patience: float = 0,
    *,
    until_age: float = 0,
    retry: bool = False,
) -> Slot:
    own = choices.only(panel.reads)
    slot = Slot(panel, symbol, reverse("company_panel", args=[symbol, panel.name]) + own.query())

    def work() -> Rendered:
        return render_panel(panel, symbol, own, _build(panel, symbol, own, config))

    key = (symbol, own, repr(config))
    return slot.filled(lambda: _panels[panel.name].get(key, work, retry), DEADLINE_SECONDS, patience, until_age)


def _build(panel: Panel, symbol: str, choices: Choices, config: MarketConfig) -> Content:
    try:
        return panel.build(new_context(Market(config=config)), symbol, choices)
    except ChartError as failure:
        raise ToolError(f"These cannot be charted together. {failure}") from None


def _choices(request: HttpRequest) -> Choices:
    try:
        return Choices.model_validate(request.GET.dict())
    except ValidationError:
        raise Http404 from None


def _address(symbol: str, view: str) -> str:
    return reverse("company", args=[symbol]) if view == "overview" else reverse("company_view", args=[symbol, view])


def _switches(names: tuple[str, ...], choices: Choices, here: str) -> list[list[dict[str, Any]]]:
    return [
        [
            {"label": label, "url": here + choices.query(**{name: value}), "current": getattr(choices, name) == value}
            for value, label in LABELS[name].items()
        ]
        for name in names
    ]
