"""The dashboard's pages for the links that let someone in: invitations and password links."""

from __future__ import annotations

from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from agent.web.dashboard.controls import back, page_with_form
from agent.web.dashboard.tables import Action, AdminTable, Column
from vquant.accounts import membership
from vquant.accounts.adapter import public_link
from vquant.accounts.models import INVITATION_LIFE, Invitation, PasswordLink


class InvitationForm(forms.Form):
    note = forms.CharField(label="Whom it is for", required=False, max_length=100, help_text="A note for admins.")
    for_admin = forms.BooleanField(label="Make them an admin", required=False)


@require_POST
def reset_link(request: HttpRequest, user_id: int) -> HttpResponse:
    member = get_object_or_404(User, id=user_id)
    if not member.is_active:
        messages.error(request, f"{member.username} is deactivated. Reactivate them first.")
        return redirect("admin_user", member.id)
    path = membership.reset_path(member, made_by=cast(User, request.user))
    terms = "It sets a new password, once, within a day, and replaces any earlier link."
    return _link_page(request, f"Password link for {member.username}", path, terms)


@require_safe
def password_links(request: HttpRequest) -> HttpResponse:
    def maker(link: PasswordLink) -> str:
        return link.made_by.username if link.made_by else "a request for mail" if link.mailed else "vquant recover"

    def withdraw(link: PasswordLink) -> Action:
        return Action("Withdraw", reverse("admin_withdraw_password_link", args=[link.user_id]))

    columns = [
        Column("user", "For", "user.username", lambda link: reverse("admin_user", args=[link.user_id]), text=True),
        Column("made_by", "Made by", maker, text=True),
        Column("expires_at", "Expires (UTC)"),
    ]
    pending = PasswordLink.pending().select_related("user", "made_by").order_by("-expires_at")
    table = AdminTable("Open password links", columns, pending, action=withdraw)
    return render(request, "agent/dashboard/password_links.html", {"table": table.view(pending)})


@require_POST
def withdraw_password_link(request: HttpRequest, user_id: int) -> HttpResponse:
    PasswordLink.withdraw(get_object_or_404(User, id=user_id))
    return back(request, "The password link no longer works.", "admin_password_links")


@page_with_form
def invitations(request: HttpRequest) -> HttpResponse:
    form = InvitationForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        path = reverse("join", args=[Invitation.issue(cast(User, request.user).id, **form.cleaned_data)])
        return _link_page(request, "Invitation", path, f"It creates one account, within {INVITATION_LIFE.days} days.")
    columns = [
        Column("note", "For", lambda row: row.note or None, text=True),
        Column("role", "Role", lambda row: "admin" if row.for_admin else "user", text=True),
        Column("invited_by", "Invited by", "invited_by.username", text=True),
        Column("expires_at", "Expires (UTC)"),
    ]
    pending = Invitation.pending().select_related("invited_by").order_by("-id")
    table = AdminTable(
        "Open invitations",
        columns,
        pending,
        action=lambda row: Action("Withdraw", reverse("admin_withdraw_invitation", args=[row.id])),
    )
    return render(request, "agent/dashboard/invitations.html", {"form": form, "table": table.view(pending)})


@require_POST
def withdraw_invitation(request: HttpRequest, invitation_id: int) -> HttpResponse:
    get_object_or_404(Invitation, id=invitation_id).delete()
    return back(request, "The invitation no longer works.", "admin_invitations")


def _link_page(request: HttpRequest, title: str, path: str, terms: str) -> HttpResponse:
    context = {"title": title, "link": public_link(request, path), "terms": terms}
    return render(request, "agent/dashboard/link.html", context)
