"""The one-time link that creates the admin. It works only while there is no user."""

from __future__ import annotations

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from agent import saved_settings
from agent.database import settings
from vquant.accounts.settings_forms import contact_field


def _token() -> str:
    return salted_hmac("first-admin", "", algorithm="sha256").hexdigest()[:32]


def setup_path() -> str | None:
    return None if User.objects.exists() else reverse("first_admin", args=[_token()])


@login_not_required
@transaction.atomic
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if User.objects.exists() or not constant_time_compare(token, _token()):
        raise Http404
    form: UserCreationForm[User] = UserCreationForm(
        request.POST or None, instance=User(is_staff=True, is_superuser=True)
    )
    if not saved_settings.overriding_variable("VQUANT_CONTACT"):
        contact = form.fields["contact"] = contact_field()
        contact.help_text = f"{contact.help_text} You may leave it empty, and add it later under Settings."
    if form.is_valid():
        if address := form.cleaned_data.get("contact"):
            settings.save({"VQUANT_CONTACT": address})
        login(request, form.save())
        return redirect("home")
    return render(request, "account/first_admin.html", {"form": form})
