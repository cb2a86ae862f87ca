"""A real SMTP server on loopback."""

import contextlib
import email
import email.policy
from types import SimpleNamespace

from aiosmtpd.controller import Controller

from tests.support.site import free_port


@contextlib.contextmanager
def mail_server():
    """`answer()` gives the reply to each message, and those that it accepts are kept in `inbox`."""

    async def receive(server, session, envelope):
        if (reply := mail.answer()).startswith("250"):
            mail.inbox.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return reply

    server = Controller(SimpleNamespace(handle_DATA=receive), "127.0.0.1", free_port(), ready_timeout=60)
    mail = SimpleNamespace(inbox=[], port=server.port, url=f"smtp://127.0.0.1:{server.port}", answer=lambda: "250 OK")
    server.start()
    try:
        yield mail
    finally:
        server.stop()
