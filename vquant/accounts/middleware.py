from __future__ import annotations

from collections.abc import Callable
from typing import Any

from django.contrib.auth import middleware
from django.http import HttpRequest
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect


class LoginRequiredMiddleware(middleware.LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        # A plain redirect would be followed unseen, and the login page swapped in as a fragment.
        if "HX-Request" in request.headers:
            return HttpResponseClientRedirect(reverse("account_login"))
        return super().handle_no_permission(request, view_func)
