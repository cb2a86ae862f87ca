"""Logging in, joining by invitation, and asking for a new password."""

from __future__ import annotations

from typing import Any

from allauth.account import views
from allauth.account.adapter import get_adapter
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from vquant.accounts.adapter import signup_is_open
from vquant.accounts.models import Invitation, PasswordLink


class Login(views.LoginView):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {"open": signup_is_open(), "has_users": User.objects.exists()}


class Join(views.SignupView):
    def is_open(self) -> bool:
        return Invitation.matching(self.kwargs["token"]).exists()

    def closed(self) -> HttpResponse:
        return render(self.request, "account/invitation_spent.html", status=404)

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        invitation = Invitation.matching(self.kwargs["token"]).select_for_update().first()
        if invitation is None:
            return self.closed()
        response = super().form_valid(form)
        if self.user:
            User.objects.filter(id=self.user.id).update(is_staff=invitation.for_admin)
            invitation.delete()
        return response


class SetPassword(views.PasswordResetFromKeyView):
    def form_valid(self, form: Any) -> HttpResponse:
        # Of two requests with one link, only one deletes its row.
        deleted, _ = PasswordLink.matching(self.reset_user, self.key).delete()
        if not deleted:
            return self.render_to_response(self.get_context_data(token_fail=True))
        get_adapter().lift_lockout(self.reset_user)
        return super().form_valid(form)


@login_not_required
def password_reset(request: HttpRequest) -> HttpResponse:
    if settings.HAS_MAIL_SERVER:
        return views.password_reset(request)
    return render(request, "account/password_reset_by_admin.html")
