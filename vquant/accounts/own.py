"""A user's own account: what they spent, their address, their data, and leaving."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, cast

from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from agent.ledger.budgets import monthly_allowances, run_limit
from agent.web.dashboard import charts, spending
from agent.web.dashboard.controls import page_with_form
from agent.web.dashboard.downloads import download
from agent.web.dashboard.pages import spend_tiles
from agent.web.dashboard.selection import Selection, selecting
from agent.web.dashboard.tables import wants_csv
from vquant.accounts import archive, membership
from vquant.accounts.models import PasswordLink


class PasswordForm(forms.Form):
    """Wrong passwords count towards the same limit as at login."""

    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, request: HttpRequest, **options: Any) -> None:
        super().__init__(request.POST or None, **options)
        self.request, self.user = request, cast(User, request.user)

    def clean_password(self) -> None:
        if not get_adapter().authenticate(self.request, username=self.user.username, password=self.data["password"]):
            raise forms.ValidationError("That is not your password.")


class EmailForm(PasswordForm):
    email = forms.EmailField(
        required=False, max_length=254, help_text="For password resets, and what you ask to be mailed."
    )
    field_order = ["email", "password"]

    def clean_email(self) -> str:
        email = self.cleaned_data["email"].lower()
        if email and User.objects.filter(email=email).exclude(id=self.user.id).exists():
            raise forms.ValidationError("Another account has this address.")
        return email


@never_cache
@require_safe
def account(request: HttpRequest) -> HttpResponse:
    return render(request, "account/account.html", {"has_mail_server": settings.HAS_MAIL_SERVER})


@never_cache
@selecting
def own_spending(request: HttpRequest, asked: Selection) -> HttpResponseBase:
    period = Selection(asked.start, asked.end)
    selection = replace(period, user=request.user.pk)
    table = spending.calls(selection)
    if wants_csv(request):
        return table.respond(request, selection=period)
    spent = spending.Spending(selection)
    return table.respond(
        request,
        "account/spending.html",
        selection=period,
        total=spent.total,
        tiles=spend_tiles(spent.total),
        chart=charts.cost(spent, "spending"),
        allowances=monthly_allowances(request.user.pk),
        run_limit=run_limit(),
    )


@page_with_form
def change_email(request: HttpRequest) -> HttpResponse:
    form = EmailForm(request, initial={"email": cast(User, request.user).email})
    if not form.is_valid():
        return render(request, "account/change_email.html", {"form": form})
    User.objects.filter(id=form.user.id).update(email=form.cleaned_data["email"])
    # allauth keeps a list of its own, and would go on sending reset links to the old address.
    EmailAddress.objects.filter(user=form.user).delete()
    PasswordLink.withdraw(form.user)
    messages.success(request, "Your address is saved.")
    return redirect("account")


@require_POST
def export(request: HttpRequest) -> HttpResponseBase:
    name = f"vquant-data-{timezone.localdate()}.zip"
    return download(request, archive.chunks(cast(User, request.user)), name, "application/zip")


@page_with_form
def delete(request: HttpRequest) -> HttpResponse:
    form = PasswordForm(request)
    if form.is_valid():
        try:
            membership.delete(form.user)
        except membership.LastAdmin as refusal:
            form.add_error(None, str(refusal))
        else:
            logout(request)
            messages.success(request, "Your account and its data are deleted.")
            return redirect("account_login")
    return render(request, "account/delete.html", {"form": form})
