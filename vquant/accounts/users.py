"""The dashboard's pages for users."""

from __future__ import annotations

from typing import Any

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
from agent.web.dashboard.tables import AdminTable, Column, shown
from reports.models import Share
from vquant.accounts import membership
from vquant.accounts.models import PasswordLink

CHANGES = {
    "deactivate": (membership.deactivate, "is deactivated and logged out, and their runs are stopped"),
    "reactivate": (membership.reactivate, "can log in again"),
    "promote": (membership.promote, "is now an admin"),
    "demote": (membership.demote, "is no longer an admin"),
}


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
    table = AdminTable("Users", columns, users.order_by(Lower("username")))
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
    context = {
        "member": member,
        "role": _role(member),
        "form": form,
        "allowances": allowances,
        "password_link": PasswordLink.pending().filter(user=member).first(),
        "share_count": Share.objects.filter(owner=member).count(),
    }
    return render(request, "agent/dashboard/user.html", context)


@require_POST
def change(request: HttpRequest, user_id: int) -> HttpResponse:
    member = get_object_or_404(User, id=user_id)
    if (wanted := request.POST.get("change", "")) not in CHANGES:
        return HttpResponse(f"The change must be one of: {', '.join(CHANGES)}.", "text/plain", status=400)
    apply, outcome = CHANGES[wanted]
    try:
        apply(member)
    except membership.LastAdmin as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, f"{member.username} {outcome}.")
        if wanted == "deactivate" and "remove_shares" in request.POST:
            Share.objects.filter(owner=member).delete()
            messages.success(request, "Their share links are removed.")
        if member == request.user:
            return redirect("home")
    return redirect("admin_user", member.id)
