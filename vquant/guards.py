"""Checks that come before Django sees a request or a socket."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host

Application = Callable[[Any, Any, Any], Awaitable[None]]
LARGEST_BODY_BYTES = 100_000_000


def limit_body(application: Application) -> Application:
    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        length = dict(scope["headers"]).get(b"content-length", b"0")
        if length.isdigit() and int(length) <= LARGEST_BODY_BYTES:
            return await application(scope, receive, send)
        message = f"The files are too large together: the limit is {LARGEST_BODY_BYTES // 1_000_000} MB."
        await send({"type": "http.response.start", "status": 413, "headers": [(b"content-type", b"text/plain")]})
        await send({"type": "http.response.body", "body": message.encode()})

    return guarded


def same_origin_only(application: Application) -> Application:
    """Channels' own validator ignores the port, which would let any other local site read a run."""

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        headers = dict(scope["headers"])
        origin, host = (headers.get(name, b"").decode("latin-1") for name in (b"origin", b"host"))
        ours = urlsplit(origin).netloc == host and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
        if ours or origin in settings.CSRF_TRUSTED_ORIGINS:
            return await application(scope, receive, send)
        await receive()
        await send({"type": "websocket.close"})

    return guarded
