from __future__ import annotations

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth import middleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest
from django_htmx.http import HttpResponseClientRedirect


class LoginRequiredMiddleware(middleware.LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        from_htmx = "HX-Request" in request.headers
        if request.method in ("GET", "HEAD") and not from_htmx:
            return super().handle_no_permission(request, view_func)
        # The address of a fragment or of a form's action is no page, so logging in leads to the page that asked.
        response = redirect_to_login(_asking_page(request))
        # A plain redirect would be followed unseen, and the login page swapped in as a fragment.
        return HttpResponseClientRedirect(response.url) if from_htmx else response


def _asking_page(request: HttpRequest) -> str:
    address = request.headers.get("HX-Current-URL") or request.headers.get("Referer", "")
    try:
        return urlsplit(address)._replace(scheme="", netloc="").geturl() or "/"
    except ValueError:
        return "/"
