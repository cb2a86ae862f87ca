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

from reports.markdown.protection import clean
from reports.models import LONGEST_TITLE, Share

LINKS_ON_A_PAGE = 50


class Terms(forms.Form):
    """A link's settings. One that is not sent stays as it is. `expires` is a number of days from now, or "never"."""

    title = forms.CharField(
        required=False,
        max_length=LONGEST_TITLE,
        error_messages={"max_length": f"A title has at most {LONGEST_TITLE} characters."},
    )
    expires = forms.RegexField(
        r"^(?:never|[1-9][0-9]{0,3})$",
        required=False,
        error_messages={"invalid": "A link expires after 1 to 9,999 days, or never."},
    )
    listed = forms.BooleanField(required=False)

    def clean_title(self) -> str:
        return " ".join(clean(self.cleaned_data["title"]).split())

    def as_fields(self) -> dict[str, Any]:
        fields = {"listed": self.cleaned_data["listed"]} if "listed" in self.data else {}
        if expires := self.cleaned_data["expires"]:
            fields["expires_at"] = None if expires == "never" else timezone.now() + timedelta(days=int(expires))
        return fields

    def refusal(self) -> HttpResponse:
        message = " ".join(str(error) for errors in self.errors.values() for error in errors)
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
    if terms.cleaned_data["title"] not in ("", share.title):
        share.retitle(terms.cleaned_data["title"])
    return _outcome(request, {"share": _own(request, share_id)})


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
