"""The search box, which completes names and tickers."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agent.evidence.result import Row, ToolError
from agent.market.errors import NotFound, Unsupported
from agent.market.routing import Market
from agent.market.sec.client import Edgar
from agent.market.sec.companies import complete_companies
from agent.market.symbols import as_symbol
from agent.web.companies.jobs import Job, Jobs
from reports.sharing.downloads import release_database

MOST_MATCHES = 8
PATIENCE_SECONDS = 3


def _filers(market: Market, query: str) -> list[Row]:
    return complete_companies(Edgar(market.config, None), query, MOST_MATCHES) if market.answers("filing_list") else []


def _listings(market: Market, query: str) -> list[Row]:
    """Indexes, coins and shares listed abroad, which the SEC does not know."""
    others = market.after("sec") if market.answers("filing_list") else market
    return others.ask("symbol_search", query=query, limit=MOST_MATCHES).rows


_searches: dict[Callable[[Market, str], list[Row]], Jobs[list[Row]]] = {_filers: Jobs(300), _listings: Jobs(300)}


@require_safe
@never_cache
def search(request: HttpRequest) -> HttpResponse:
    """The box gets the matches as it is typed in. Sent as a form, it goes to the best of them."""
    query = " ".join(request.GET.get("company", "").split())[:100]
    matches, failures = matches_of(query) if query else ([], [])
    context = {"query": query, "matches": matches, "failures": failures}
    if "HX-Request" in request.headers:
        return render(request, "agent/companies/matches.html", context)
    if symbol := matches[0]["key"] if matches else as_symbol(query):
        return redirect("company", symbol)
    return render(request, "agent/companies/search.html", context)


def matches_of(query: str) -> tuple[list[Row], list[str]]:
    release_database()
    market, failures = Market(), []
    started: list[Job[list[Row]]] = []
    found: dict[str, Row] = {}
    for source, jobs in _searches.items():
        try:
            started.append(jobs.get((query.lower(), repr(market.config)), partial(source, market, query)))
        except ToolError as failure:
            failures.append(str(failure))
    for job in started:
        if not job.wait(PATIENCE_SECONDS - job.age):
            failures.append("A data provider is slow to answer.")
        elif (error := job.outcome.exception()) is None:
            found |= {row["key"]: row for row in job.outcome.result() if row["key"] not in found}
        elif not isinstance(error, NotFound | Unsupported):
            failures.append(str(error))
    matches = sorted(
        (row for row in found.values() if as_symbol(row["key"])), key=lambda row: row["key"] != query.upper()
    )
    return matches[: MOST_MATCHES + 2], list(dict.fromkeys(failures))
