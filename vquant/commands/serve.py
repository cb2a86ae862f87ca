from __future__ import annotations

import asyncio
import contextlib
import socket
import threading
from collections.abc import Iterator

import click

from vquant import memory
from vquant.startup import setup_django


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)
@click.option("--no-worker", is_flag=True, help="Only serve pages, and leave the questions to `vquant worker`.")
def command(host: str, port: int, no_worker: bool) -> None:
    """Migrate, then serve the web app and answer its questions."""
    with memory.loading():
        import uvicorn

        setup_django()
        from django.conf import settings
        from django.db import connection

        from vquant import lifecycle
        from vquant.accounts.first_admin import setup_path
        from vquant.asgi import application
        from vquant.guards import LARGEST_SOCKET_MESSAGE_BYTES

        lifecycle.prepare()
        setup = setup_path()
    connection.close()
    if host not in ("0.0.0.0", "::"):
        settings.ALLOWED_HOSTS.append(host)
    stopped = threading.Event()

    class Site(uvicorn.Server):
        @contextlib.contextmanager
        def capture_signals(self) -> Iterator[None]:
            """Signals go to `lifecycle`, which stops the worker too."""
            yield

        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            # In a thread, or DBOS would put its runs on the loop that serves the pages.
            stoppers = [] if no_worker else [await asyncio.to_thread(lifecycle.start_worker)]
            lifecycle.stop_on_signal(stop_serving, *stoppers)
            announce(self.servers[0].sockets[0].getsockname()[1])

    def announce(port: int) -> None:
        address = settings.PUBLIC_URL or f"http://{_browsable(host)}:{port}"
        click.echo(f"VQuant is at {address}/")
        if setup:
            click.echo(f"Create the admin account with this one-time link: {address}{setup}")

    def stop_serving(seconds: int) -> None:
        """Requests in progress finish. Sockets are closed: a page reconnects by itself."""
        server.should_exit = True
        stopped.wait(seconds)

    server = Site(
        uvicorn.Config(
            application,
            host=host,
            port=port,
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            # Django reads a proxy's headers, where the settings say that there is one.
            proxy_headers=False,
            # Longer than proxies keep an idle connection, so that none sends a request down one that is closing.
            timeout_keep_alive=130,
            ws="websockets-sansio",
            ws_max_size=LARGEST_SOCKET_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            # A busy server that drops slow sockets gets them all again, and grows busier.
            ws_ping_timeout=60,
        )
    )
    try:
        server.run()
    except SystemExit:
        click.echo(f"Could not listen on {host}:{port}. Is it in use? Choose another with --port.", err=True)
        lifecycle.leave(1)
    stopped.set()
    # The thread that is shutting down ends the process, once the worker has handed its runs back.
    threading.Event().wait()


def _browsable(host: str) -> str:
    return "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
