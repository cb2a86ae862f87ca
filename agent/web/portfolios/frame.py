"""What every page of one portfolio has: its owner's check, its tabs and its warnings."""

from __future__ import annotations

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from agent.loop.portfolios import imports_in_force
from agent.models import Portfolio


def own_portfolio(request: HttpRequest, portfolio_id: UUID) -> Portfolio:
    return get_object_or_404(Portfolio, id=portfolio_id, owner=request.user)


def render_tab(
    request: HttpRequest, portfolio: Portfolio, tab: str, template: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    here = portfolio.get_absolute_url()
    tabs = {
        "overview": ("Overview", here),
        **{view: (view.capitalize(), f"{here}{view}/") for view in ("performance", "risk", "rebalance")},
        "lines": (portfolio.get_kind_display(), reverse("portfolio_lines", args=[portfolio.id])),
        "imports": ("Imports", reverse("portfolio_imports", args=[portfolio.id])),
        "settings": ("Settings", reverse("portfolio_settings", args=[portfolio.id])),
    }
    warnings = dict.fromkeys(warning for each in imports_in_force(portfolio) for warning in each.warnings)
    frame = {"portfolio": portfolio, "tabs": tabs, "tab": tab, "tab_title": tabs[tab][0], "warnings": list(warnings)}
    return render(request, f"agent/portfolios/{template}.html", frame | context, status=status)
