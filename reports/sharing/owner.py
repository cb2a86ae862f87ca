"""A user's own links: listing, changing and revoking them."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from reports.models import Share

LINKS_ON_A_PAGE = 50


class Terms(forms.Form):
    """`expires` is a number of days from now, "never", or empty to leave it as it is."""

    expires = forms.RegexField(r"^(?:never|[1-9][0-9]{0,3})$", required=False)
    listed = forms.BooleanField(required=False)

    def as_fields(self) -> dict[str, Any]:
        fields = {"listed": self.cleaned_data["listed"]}
        if expires := self.cleaned_data["expires"]:
            fields["expires_at"] = None if expires == "never" else timezone.now() + timedelta(days=int(expires))
        return fields

    def refusal(self) -> HttpResponse:
        message = "A link expires after 1 to 9,999 days, or never."
        return HttpResponse(message, status=422, content_type="text/plain; charset=utf-8")


@require_safe
def links(request: HttpRequest) -> HttpResponse:
    own = Share.objects.filter(owner_id=request.user.pk).defer("snapshot")
    shares = Paginator(own, LINKS_ON_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "reports/sharing/links.html", {"shares": shares})


@require_POST
def change(request: HttpRequest, share_id: str) -> HttpResponse:
    share, terms = _own(request, share_id), Terms(request.POST)
    if not terms.is_valid():
        return terms.refusal()
    Share.objects.filter(id=share.id).update(**terms.as_fields())
    return _outcome(request, {"share": _own(request, share_id), "saved": True})


@require_POST
def revoke(request: HttpRequest, share_id: str) -> HttpResponse:
    _own(request, share_id).revoke()
    return _outcome(request, {})


def _own(request: HttpRequest, share_id: str) -> Share:
    share = Share.objects.filter(owner_id=request.user.pk).defer("snapshot").at_address(share_id)
    if share is None:
        raise Http404
    return share


def _outcome(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    return (
        render(request, "reports/sharing/link.html", context) if "HX-Request" in request.headers else redirect("shares")
    )
