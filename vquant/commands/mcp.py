from __future__ import annotations

from datetime import date
from pathlib import Path

import click

from vquant import options
from vquant.environment import load_saved_settings


@click.command("mcp")
@options.attach
@options.as_of
@click.option("--digest", is_flag=True, help="Shorten long results, for a client that gives them to a model.")
def command(attach: tuple[Path, ...], as_of: date | None, digest: bool) -> None:
    """Serve the tools to an MCP client over standard input and output."""
    import anyio

    from agent.market.routing import Market
    from agent.tools.mcp_server import serve

    load_saved_settings()
    anyio.run(serve, Market(as_of), options.read_attached(attach), digest)
