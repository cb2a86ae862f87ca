from __future__ import annotations

import re

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from agent.models import InboxEntry

PAGE_ENTRIES = 50


@require_safe
@never_cache
def index(request: HttpRequest) -> HttpResponse:
    page = Paginator(InboxEntry.objects.filter(owner_id=request.user.pk), PAGE_ENTRIES).get_page(
        request.GET.get("page")
    )
    return render(request, "agent/schedules/inbox.html", {"page": page})


@require_safe
@never_cache
def open_entry(request: HttpRequest, entry_id: int) -> HttpResponse:
    entry = get_object_or_404(InboxEntry, id=entry_id, owner=request.user)
    InboxEntry.objects.filter(id=entry.id).update(read=True)
    return redirect(entry.link or "inbox")


@require_POST
def mark_read(request: HttpRequest) -> HttpResponse:
    """Up to the newest entry that the page showed, so that one which has arrived since stays unread."""
    if re.fullmatch("[0-9]{1,18}", newest := request.POST.get("newest", "")):
        InboxEntry.objects.filter(owner_id=request.user.pk, id__lte=int(newest), read=False).update(read=True)
    return redirect("inbox")
