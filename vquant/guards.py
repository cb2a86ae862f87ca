"""Checks that come before Django sees a request or a socket."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http.cookie import parse_cookie
from django.http.request import split_domain_port, validate_host

from agent import disk
from agent.database.threads import db
from agent.web.access import user_of_login
from agent.web.sizes import LARGEST_BODY_BYTES

Application = Callable[[Any, Any, Any], Awaitable[None]]
# Enough for any form without files, so that most requests need no look at the login.
STRANGERS_BODY_BYTES = 256_000
# Pages only listen on their sockets.
LARGEST_SOCKET_MESSAGE_BYTES = 4_096


class Refused(Exception):
    def __init__(self, status: int, sentence: str) -> None:
        self.status, self.sentence = status, sentence


def limit_body(application: Application) -> Application:
    """Django stores a whole body before it looks at it. This refuses on the declared length and on the bytes so far."""

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        headers = dict(scope["headers"])
        allowed, received = STRANGERS_BODY_BYTES, 0

        async def admit(size: int) -> None:
            nonlocal allowed
            if size > allowed:
                await _check_large_body(size, headers)
                allowed = LARGEST_BODY_BYTES

        async def counted() -> Any:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            await admit(received)
            return message

        try:
            await admit(int(headers.get(b"content-length", 0)))
            await application(scope, counted, send)
        except Refused as refusal:
            await _answer(send, refusal.status, refusal.sentence)
        except OSError as error:
            if not disk.caused(error):
                raise
            await _answer(send, 507, disk.FULL)

    return guarded


async def _check_large_body(size: int, headers: dict[bytes, bytes]) -> None:
    if size > LARGEST_BODY_BYTES:
        raise Refused(413, f"The files are too large together: the limit is {LARGEST_BODY_BYTES // 1_000_000} MB.")
    if disk.is_full():
        raise Refused(507, disk.FULL)
    key = parse_cookie(headers.get(b"cookie", b"").decode("latin-1")).get(settings.SESSION_COOKIE_NAME)
    user = await db(user_of_login, key) if key else None
    if user is None:
        raise Refused(413, "You are not logged in, so this is too much to send. Log in, then send it again.")


async def _answer(send: Any, status: int, sentence: str) -> None:
    """The server drops the rest of the body as it comes. Hanging up instead would lose the answer in a browser."""
    await send({"type": "http.response.start", "status": status, "headers": [(b"content-type", b"text/plain")]})
    await send({"type": "http.response.body", "body": sentence.encode()})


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
