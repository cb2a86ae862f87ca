"""Finding a share for a stranger, who may miss, or ask for a PDF, only so often."""

from __future__ import annotations

import ipaddress
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from time import time
from typing import Any

from allauth.account.adapter import get_adapter
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from reports.models import Share

View = Callable[..., HttpResponseBase]


@dataclass(frozen=True)
class Limit:
    """At most `most` in each window of `seconds`, for each client. Counts are in the cache, which servers share."""

    name: str
    most: int
    seconds: int

    def spent(self, request: HttpRequest) -> bool:
        return cache.get(self._key(request), 0) >= self.most

    def take(self, request: HttpRequest) -> bool:
        key = self._key(request)
        return cache.add(key, 1, 2 * self.seconds) or cache.incr(key) <= self.most

    def refusal(self, request: HttpRequest) -> HttpResponse:
        wait = self.seconds - int(time()) % self.seconds
        minutes = -(-wait // 60)
        text = f"Too many {self.name} from your address. Try again in {minutes} minute{'s' * (minutes > 1)}."
        response = apology(request, "Please wait", text, 429)
        response["Retry-After"] = wait
        return response

    def _key(self, request: HttpRequest) -> str:
        return f"share:{self.name.replace(' ', '-')}:{_client(request)}:{int(time()) // self.seconds}"


GUESSES = Limit("unknown links", 30, 600)
PDFS = Limit("PDF requests", 10, 60)


def _client(request: HttpRequest) -> str:
    address = ipaddress.ip_address(get_adapter().get_client_ip(request))
    if isinstance(address, ipaddress.IPv6Address):
        # One subscriber has a whole /64 to choose addresses from.
        return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
    return str(address)


def unindexed(view: View) -> View:
    """Out of search engines, and out of every cache, so that a revoked link is gone at once."""

    @wraps(view)
    def marked(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        response = view(request, **arguments)
        response["X-Robots-Tag"] = "noindex, nofollow"
        return response

    return never_cache(marked)


def by_link(view: View) -> View:
    """Gives the view its share. A client past the limit learns nothing, even from a right guess."""

    @wraps(view)
    def gated(request: HttpRequest, share_id: str, **arguments: Any) -> HttpResponseBase:
        share = Share.objects.live().defer("snapshot").at_address(share_id)
        if GUESSES.spent(request) and not (share and share.owner_id == request.user.pk):
            return GUESSES.refusal(request)
        if share is None:
            GUESSES.take(request)
            return gone(request)
        try:
            return view(request, share, **arguments)
        except Share.DoesNotExist:
            return gone(request)

    return unindexed(gated)


def gone(request: HttpRequest) -> HttpResponse:
    text = "This link has expired, was revoked, or is mistyped. Ask whoever sent it for a new one."
    return apology(request, "No report here", text, 404)


def apology(request: HttpRequest, title: str, text: str, status: int) -> HttpResponse:
    return render(request, "reports/sharing/apology.html", {"title": title, "text": text}, status=status)
