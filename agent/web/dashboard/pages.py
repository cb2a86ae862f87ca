"""The overview, and the rows that each of its totals opens to."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render

from agent.ledger.sums import Spend
from agent.models import Run
from agent.web.dashboard import activity, charts, spending
from agent.web.dashboard.activity import Activity
from agent.web.dashboard.selection import Selection, selecting
from agent.web.dashboard.spending import GROUPS, Spending
from agent.web.dashboard.tables import AdminTable, Column, shown, wants_csv
from agent.web.tags import duration

TOP_ROWS = 8
CHARTED_STATUSES = ("done", "failed", "over_budget", "cancelled", "running", "queued")


@dataclass(frozen=True)
class Tile:
    label: str
    figure: str
    remark: str = ""
    url: str = ""


def spend_tiles(total: Spend, url: str = "") -> list[Tile]:
    return [
        Tile("Cost", shown(total.cost), f"{total.calls:,} model calls", url),
        Tile("Tokens", shown(total.tokens), f"{total.output_tokens:,} of them output", url),
        Tile("Cache hit rate", shown(total.cache_hit_rate), "of prompt tokens", url),
        Tile("Saved by the cache", shown(total.cache_saving), "net of cache writes", url),
    ]


def _activity_tiles(runs: Activity, selection: Selection) -> list[Tile]:
    def url(status: str = "") -> str:
        return selection.url("admin_runs", status=status)

    within = duration(runs.seconds(95)).replace(" ", "\N{NO-BREAK SPACE}")
    slow = f"median; 95% within {within}" if within else "no answers yet"
    return [
        Tile("Active users", shown(runs.users), "asked a question", selection.url("admin_active_users")),
        Tile("Runs", shown(runs.runs), f"{runs.by_status['over_budget']:,} over budget", url()),
        Tile("Run time", duration(runs.seconds(50)) or shown(None), slow, url("done")),
        Tile("Error rate", shown(runs.error_rate), f"{runs.by_status['failed']:,} of {runs.finished:,}", url("failed")),
        Tile("Verified numbers", shown(runs.verified_share), f"{runs.verified:,} of {runs.numbers:,}", url()),
    ]


def _totals(total: Spend, runs: Activity, selection: Selection) -> AdminTable:
    figures = {
        "start": selection.start,
        "end": selection.end,
        "cost_usd": total.cost,
        "calls": total.calls,
        "unpriced_calls": total.unpriced_calls,
        **{name: getattr(total, name) for name in spending.COUNT_TITLES},
        "cache_hit_rate": total.cache_hit_rate,
        "cache_saving_usd": total.cache_saving,
        "active_users": runs.users,
        "runs": runs.runs,
        "median_run_seconds": runs.seconds(50),
        "p95_run_seconds": runs.seconds(95),
        "error_rate": runs.error_rate,
        "verified_share": runs.verified_share,
    }
    columns = [Column("total", value=lambda pair: pair[0]), Column("value", value=lambda pair: pair[1])]
    return AdminTable("Totals", columns, list(figures.items()))


def _runs_chart(runs: Activity, selection: Selection) -> dict[str, Any]:
    series: dict[str, dict[Any, int]] = {Run.Status(status).label: {} for status in CHARTED_STATUSES}
    for (day, status), count in runs.by_day_and_status.items():
        series[Run.Status(status).label][day] = count
    return charts.stacked("Runs", series, selection, "admin_runs", colours="statuses")


def _only(selection: Selection, *filters: str) -> Selection:
    """Without the filters that mean nothing to a page, which would otherwise show as if they applied."""
    return Selection(selection.start, selection.end, **{name: getattr(selection, name) for name in ("user", *filters)})


@selecting
def overview(request: HttpRequest, selection: Selection) -> HttpResponseBase:
    selection = _only(selection)
    spent, runs = Spending(selection), Activity(selection)
    if wants_csv(request):
        return _totals(spent.total, runs, selection).respond(request, selection=selection)
    url, tools, by_day = selection.url, activity.tools(selection), selection.url("admin_spending", "day")
    running = activity.runs(replace(selection, status="active"))
    dearest = spending.dearest_runs(selection, only=TOP_ROWS)
    context = {
        "selection": selection,
        "total": spent.total,
        "unpriced_url": url("admin_calls", unpriced=True),
        "running": running.top(
            TOP_ROWS, url("admin_runs", status="active"), "started_utc", "user", "status", "cost_usd"
        ),
        "spend_tiles": spend_tiles(spent.total, url("admin_calls")),
        "spend_charts": [chart(spent, "admin_calls") | {"more": by_day} for chart in (charts.cost, charts.tokens)],
        "spend_tables": [
            *(
                spent.table(group).top(TOP_ROWS, url("admin_spending", group), group, "cost_usd", "tokens")
                for group in ("user", "model", "purpose")
            ),
            dearest.top(TOP_ROWS, url("admin_spending", "run"), "run", "user", "cost_usd"),
        ],
        "activity_tiles": _activity_tiles(runs, selection),
        "runs_chart": _runs_chart(runs, selection) | {"more": url("admin_runs")},
        "activity_tables": [
            activity.providers().top(
                TOP_ROWS, url("admin_providers"), "provider", "allowance", "requests", "cache_hits"
            ),
            tools["slowest"].top(TOP_ROWS, url("admin_tools", "slowest"), "tool", "calls", "mean_seconds"),
            tools["failing"].top(TOP_ROWS, url("admin_tools", "failing"), "tool", "failures", "failure_rate"),
        ],
    }
    return render(request, "agent/dashboard/overview.html", context)


@selecting
def breakdown(request: HttpRequest, selection: Selection, group: str) -> HttpResponseBase:
    if group not in (*GROUPS, "run"):
        raise Http404
    selection = _only(selection, "model", "purpose")
    table = spending.dearest_runs(selection) if group == "run" else Spending(selection).table(group)
    return table.respond(request, selection=selection)


@selecting
def calls(request: HttpRequest, selection: Selection) -> HttpResponseBase:
    selection = _only(selection, "model", "purpose", "run", "unpriced")
    table = spending.calls(selection, lambda call: selection.url("admin_calls", run=call.run_id))
    tiles = [] if wants_csv(request) else spend_tiles(Spending(selection).total)
    return table.respond(request, selection=selection, tiles=tiles)


@selecting
def runs(request: HttpRequest, selection: Selection) -> HttpResponseBase:
    selection = _only(selection, "status", "run")
    return activity.runs(selection).respond(request, selection=selection)


@selecting
def active_users(request: HttpRequest, selection: Selection) -> HttpResponseBase:
    selection = _only(selection)
    return activity.active_users(selection).respond(request, selection=selection)


@selecting
def tools(request: HttpRequest, selection: Selection, order: str) -> HttpResponseBase:
    selection = _only(selection)
    if (table := activity.tools(selection).get(order)) is None:
        raise Http404
    return table.respond(request, selection=selection)


@selecting
def tool_calls(request: HttpRequest, selection: Selection) -> HttpResponseBase:
    selection = _only(selection, "run", "tool", "failed")
    return activity.tool_calls(selection).respond(request, selection=selection)


@selecting
def sessions(request: HttpRequest, selection: Selection) -> HttpResponseBase:
    selection = _only(selection)
    return activity.sessions(selection).respond(request, selection=selection)


@selecting
def providers(request: HttpRequest, selection: Selection) -> HttpResponseBase:
    return activity.providers().respond(request)
