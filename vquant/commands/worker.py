from __future__ import annotations

import time

import click

from vquant import memory
from vquant.startup import setup_django


@click.command("worker")
def command() -> None:
    """Answer questions from the queue. Any number can run, beside `vquant serve --no-worker`."""
    with memory.loading():
        setup_django()
        from django.db import connection

        from vquant import lifecycle

        lifecycle.prepare()
    connection.close()
    lifecycle.stop_on_signal(lifecycle.start_worker())
    click.echo("The worker is ready.")
    while True:
        time.sleep(1)
