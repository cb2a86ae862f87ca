from __future__ import annotations

import time
from typing import Any

import click

from vquant.startup import setup_django


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)
@click.option("--no-worker", is_flag=True, help="Only serve pages, and leave the questions to `vquant worker`.")
def command(host: str, port: int, no_worker: bool) -> None:
    """Migrate, then serve the web app and answer its questions."""
    from daphne.endpoints import build_endpoint_description_strings
    from daphne.server import Server

    setup_django()
    from django.conf import settings
    from django.db import connection

    from vquant import lifecycle
    from vquant.accounts.first_admin import setup_path
    from vquant.asgi import application

    lifecycle.prepare()
    setup = setup_path()
    connection.close()
    if host not in ("0.0.0.0", "::"):
        settings.ALLOWED_HOSTS.append(host)
    listeners: list[Any] = []

    class Site(Server):
        def listen_success(self, listener: Any) -> None:
            listeners.append(listener)
            super().listen_success(listener)

    def start() -> None:
        stoppers = [] if no_worker else [lifecycle.start_worker()]
        lifecycle.stop_on_signal(lambda seconds: _stop_serving(server, listeners, seconds), *stoppers)
        address = settings.PUBLIC_URL or f"http://{_browsable(host)}:{listeners[0].getHost().port}"
        click.echo(f"VQuant is at {address}/")
        if setup:
            click.echo(f"Create the admin account with this one-time link: {address}{setup}")

    endpoints = build_endpoint_description_strings(host=host, port=port)
    server = Site(
        application,
        endpoints=[f"{endpoint}:backlog=1024" for endpoint in endpoints],
        ready_callable=start,
        signal_handlers=False,
        # A busy server that drops slow handshakes gets them all again, and grows busier.
        websocket_handshake_timeout=60,
        websocket_connect_timeout=60,
        verbosity=0,
    )
    server.run()
    click.echo(f"Could not listen on {host}:{port}. Is it in use? Choose another with --port.", err=True)
    lifecycle.leave(1)


def _stop_serving(server: Any, listeners: list[Any], seconds: int) -> None:
    """Requests in progress finish. Sockets are not waited for: a page reconnects by itself."""
    from daphne.http_protocol import WebRequest
    from twisted.internet import reactor

    def busy() -> bool:
        return any(
            isinstance(protocol, WebRequest) and "disconnected" not in state
            for protocol, state in list(server.connections.items())
        )

    for listener in listeners:
        reactor.callFromThread(listener.stopListening)
    deadline = time.monotonic() + seconds
    while busy() and time.monotonic() < deadline:
        time.sleep(0.1)
    # The last reply may still be on its way to the socket.
    time.sleep(min(seconds, 0.3))


def _browsable(host: str) -> str:
    return "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
