"""The dashboard's pages for users and invitations."""

from __future__ import annotations

from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import OuterRef, Q, Subquery
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from agent.ledger.budgets import month_start, monthly_allowances
from agent.ledger.sums import Spend
from agent.models import Budget
from agent.models.fields import storable
from agent.web.dashboard.controls import back, page_with_form
from agent.web.dashboard.forms import UserBudgetForm, set_budget
from agent.web.dashboard.selection import Selection
from agent.web.dashboard.spending import Spending
from agent.web.dashboard.tables import Action, Column, Table, shown
from vquant.accounts import membership
from vquant.accounts.adapter import public_link
from vquant.accounts.models import INVITATION_LIFE, Invitation


class InvitationForm(forms.Form):
    note = forms.CharField(label="Whom it is for", required=False, max_length=100, help_text="A note for admins.")
    for_admin = forms.BooleanField(label="Make them an admin", required=False)


def _role(user: User) -> str:
    return "deactivated" if not user.is_active else "admin" if user.is_staff else "user"


@require_safe
def index(request: HttpRequest) -> HttpResponseBase:
    month = Selection(month_start().date(), timezone.localdate())
    spends = Spending(month).by("user")
    default = Budget.objects.filter(scope=Budget.Scope.USER, user=None).values_list("limit_usd", flat=True).first()

    def spend(user: Any) -> Spend:
        return spends.get(user.id, Spend())

    columns = [
        Column("user", "User", "username", lambda user: reverse("admin_user", args=[user.id]), text=True),
        Column("role", "Role", _role, text=True),
        Column("cost_usd", "This month", lambda u: spend(u).cost, lambda u: month.url("admin_calls", user=u.id)),
        Column("unpriced_calls", value=lambda user: spend(user).unpriced_calls),
        Column(
            "budget_usd",
            "Budget",
            lambda user: default if user.limit is None else user.limit,
            show=lambda limit: "no limit" if limit is None else shown(limit),
        ),
        Column("last_login_utc", "Last login (UTC)", "last_login"),
        Column("email", "Email", text=True),
    ]
    query = storable(request.GET.get("q", "")).strip()[:200]
    limit = Subquery(Budget.objects.filter(user=OuterRef("id")).values("limit_usd"))
    users = User.objects.filter(Q(username__icontains=query) | Q(email__icontains=query)).annotate(limit=limit)
    table = Table("Users", columns, users.order_by(Lower("username")))
    return table.respond(request, "agent/dashboard/users.html", query=query)


@page_with_form
def show(request: HttpRequest, user_id: int) -> HttpResponse:
    member = get_object_or_404(User, id=user_id)
    limit = Budget.objects.filter(user=member).values_list("limit_usd", flat=True).first()
    form = UserBudgetForm(request.POST or None, initial={"limit": limit})
    if form.is_valid():
        set_budget(Budget.Scope.USER, form.cleaned_data["limit"], member.id)
        return back(request, "The budget applies from the next model call.", request.path)
    allowances = [allowance for allowance in monthly_allowances(member.id) if allowance.scope == Budget.Scope.USER]
    context = {"member": member, "role": _role(member), "form": form, "allowances": allowances}
    return render(request, "agent/dashboard/user.html", context)


@require_POST
def change(request: HttpRequest, user_id: int) -> HttpResponse:
    member = get_object_or_404(User, id=user_id)
    row = User.objects.filter(id=member.id)
    changes: dict[str, tuple[Any, str]] = {
        "deactivate": (lambda: membership.deactivate(member), "is deactivated, and their runs are stopped"),
        "reactivate": (lambda: row.update(is_active=True), "can log in again"),
        "promote": (lambda: row.update(is_staff=True), "is now an admin"),
        "demote": (lambda: membership.demote(member), "is no longer an admin"),
    }
    if (wanted := request.POST.get("change", "")) not in changes:
        return HttpResponse(f"The change must be one of: {', '.join(changes)}.", "text/plain", status=400)
    apply, outcome = changes[wanted]
    try:
        apply()
    except membership.LastAdmin as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, f"{member.username} {outcome}.")
        if member == request.user:
            return redirect("home")
    return redirect("admin_user", member.id)


@require_POST
def reset_link(request: HttpRequest, user_id: int) -> HttpResponse:
    member = get_object_or_404(User, id=user_id)
    terms = "It sets a new password, once, within a day."
    return _link_page(request, f"Password link for {member.username}", membership.reset_path(member), terms)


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
    table = Table(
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
