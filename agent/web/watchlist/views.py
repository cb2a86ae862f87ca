"""The watchlist: showing it, adding and removing companies, and writing a thesis."""

from __future__ import annotations

import time
from typing import Any, cast

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from agent.market.symbols import as_symbol
from agent.models import WatchedCompany
from agent.models.watchlist import MOST_WATCHED
from agent.monitoring import watchlist
from agent.runs.own_reports import own_reports, reports_by_symbol
from agent.tools.memory import LONGEST_THESIS
from agent.web.watchlist.adding import entries, listing_of
from agent.web.watchlist.parts import PARTS, empty_slots, loaded
from reports.sharing.downloads import release_database

LOOK_UP_SECONDS = 10


@require_safe
@never_cache
def show(request: HttpRequest) -> HttpResponse:
    return _page(request)


@require_safe
@never_cache
def part(request: HttpRequest, symbol: str, name: str) -> HttpResponse:
    if name not in PARTS or symbol != as_symbol(symbol):
        raise Http404
    release_database()
    slot = loaded(PARTS[name], symbol, retry="retry" in request.GET)
    return render(request, "agent/watchlist/slot.html", {"slot": slot, "trigger": "load delay:500ms"})


@require_POST
def add(request: HttpRequest) -> HttpResponse:
    """What could not be added stays in the box. A company's Watch button, which sends `from_page`, leads back there."""
    typed, deadline = request.POST.get("companies", ""), time.monotonic() + LOOK_UP_SECONDS
    wanted = entries(typed, deadline)
    if not 0 < len(wanted) <= MOST_WATCHED:
        return _page(request, [f"Type from one to {MOST_WATCHED} tickers or names."], 422, typed=typed)
    watched, refusals = [], {}
    for entry in wanted:
        release_database()
        try:
            symbol, name = listing_of(entry, look_up=time.monotonic() < deadline)
            watched.append(watchlist.watch(_owner(request), symbol, name)[0])
        except watchlist.Refused as refusal:
            refusals[entry] = str(refusal)
    if watched := list(dict.fromkeys(watched)):
        names = ", ".join(f"{each.name} ({each.symbol})" if each.name else each.symbol for each in watched[:8])
        messages.success(request, f"On your watchlist: {names}{' and others' * (len(watched) > 8)}.")
    if refusals:
        return _page(request, list(refusals.values())[:8], 422, typed=", ".join(refusals))
    return redirect("company", watched[0].symbol) if "from_page" in request.POST else redirect("watchlist")


@require_POST
def thesis(request: HttpRequest, symbol: str) -> HttpResponse:
    draft = request.POST.get("thesis", "")
    if (watched := watchlist.find(_owner(request), symbol)) is None:
        return _page(request, [f"{symbol} is not on your watchlist any more, so this was not saved: {draft}"], 404)
    try:
        watchlist.save_thesis(watched, draft, request.POST.get("replacing", ""))
    except watchlist.Refused as refusal:
        return _page(request, status=422, drafted=watched.symbol, draft=draft, draft_problem=str(refusal))
    return redirect(f"{reverse('watchlist')}#watched-{watched.id}")


@require_POST
def remove(request: HttpRequest, symbol: str) -> HttpResponse:
    """A second click is no error. A page that showed no thesis asked for no confirmation."""
    if watched := watchlist.find(_owner(request), symbol):
        if watched.thesis and "unconfirmed" in request.POST:
            return _page(request, [f"{symbol} was kept, since you have written a thesis on it in the meantime."], 422)
        watched.delete()
        messages.success(request, f"{watched.symbol} is off your watchlist.")
    return redirect("watchlist")


def _page(request: HttpRequest, problems: list[str] | None = None, status: int = 200, **context: Any) -> HttpResponse:
    companies = list(WatchedCompany.objects.filter(owner_id=_owner(request)))
    reports = reports_by_symbol(own_reports(_owner(request))) if companies else {}
    rows = [(each, empty_slots(each.symbol, each.name), reports.get(each.symbol, [])) for each in companies]
    context |= {"rows": rows, "problems": problems, "most": MOST_WATCHED, "longest_thesis": LONGEST_THESIS}
    return render(request, "agent/watchlist/page.html", context, status=status)


def _owner(request: HttpRequest) -> int:
    return cast(int, request.user.pk)
