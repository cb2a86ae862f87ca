from __future__ import annotations

import os

import click

from vquant.startup import migrate, setup_django


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)
def command(host: str, port: int) -> None:
    """Migrate, then serve the web app and answer its questions."""
    from daphne.endpoints import build_endpoint_description_strings
    from daphne.server import Server

    setup_django()
    from django.conf import settings

    from agent.loop import engine
    from agent.loop.warmth import warm_up
    from vquant.accounts.first_admin import setup_path
    from vquant.asgi import application

    migrate()
    setup = setup_path()
    if host not in ("0.0.0.0", "::"):
        settings.ALLOWED_HOSTS.append(host)

    def announce() -> None:
        if server.listening_addresses or ":" in host:
            address = f"http://{_browsable(host)}:{server.listening_addresses[0][1] if port == 0 else port}"
            click.echo(f"VQuant is at {address}/")
            if setup:
                click.echo(f"Create the admin account with this one-time link: {address}{setup}")

    engine.launch()
    warm_up()
    server = Server(
        application,
        endpoints=build_endpoint_description_strings(host=host, port=port),
        ready_callable=announce,
        verbosity=0,
    )
    server.run()
    if server.abort_start:
        click.echo(f"Could not listen on {host}:{port}. Is it in use? Choose another with --port.", err=True)
    # Runs in progress resume at the next start, so their threads are not waited for.
    os._exit(1 if server.abort_start else 0)


def _browsable(host: str) -> str:
    return "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
