"""Share links, for removal. A link's id would open its report, so it is never shown: its run stands for it."""

from __future__ import annotations

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from agent.web.dashboard.controls import back
from agent.web.dashboard.tables import Action, AdminTable, Column
from reports.models import Share

REMOVED = "The link no longer works. The report stays in its owner's session."


@require_safe
def index(request: HttpRequest) -> HttpResponseBase:
    def remove(share: Any) -> Action:
        warning = f"Remove {share.owner__username}'s link to run {share.run_id.hex[:8]}? It stops working at once."
        return Action("Remove", reverse("admin_remove_share", args=[share.run_id]), warning)

    columns = [
        Column("shared_utc", "Shared (UTC)", "created_at", text=True),
        Column("user", "User", "owner__username", text=True),
        Column("run", "Run", "run_id", text=True),
        Column("views", "Views"),
        Column("in_gallery", "In the gallery", "listed"),
        Column("expires_utc", "Expires (UTC)", "expires_at"),
    ]
    rows = Share.objects.values_list(
        "created_at", "owner__username", "run_id", "views", "listed", "expires_at", named=True
    )
    return AdminTable("Share links", columns, rows, action=remove).respond(request, "agent/dashboard/shares.html")


@require_POST
def remove(request: HttpRequest, run_id: UUID) -> HttpResponse:
    get_object_or_404(Share, run_id=run_id).revoke()
    return back(request, REMOVED, "admin_shares")


@require_POST
def remove_at_address(request: HttpRequest) -> HttpResponse:
    if share := Share.objects.at_address(request.POST.get("address", "")[:500]):
        share.revoke()
        return back(request, REMOVED, "admin_shares")
    messages.error(request, "No share link has that address.")
    return redirect("admin_shares")
