from __future__ import annotations

import json
import sys
from datetime import date
from pathlib import Path

import click

from vquant import options
from vquant.environment import load_saved_settings
from vquant.saving import save_all


@click.command("tool")
@click.argument("name")
@click.option("--args", "arguments", default="{}", metavar="JSON", help="The tool's arguments.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Write its figures and files here.")
@options.attach
@options.as_of
def command(name: str, arguments: str, out: Path | None, attach: tuple[Path, ...], as_of: date | None) -> None:
    """Run one tool and print its result as JSON."""
    from agent.evidence.result import ToolError
    from agent.market.routing import Market
    from agent.tools.toolbox import new_context

    load_saved_settings()
    context = new_context(Market(as_of), attachments=options.read_attached(attach))
    try:
        try:
            parsed = json.loads(arguments)
        except (ValueError, RecursionError) as error:
            raise ToolError(f"--args is not valid JSON: {error}.") from None
        result = context.run(name, parsed).result
    except ToolError as error:
        click.echo(json.dumps({"error": str(error)}))
        sys.exit(1)
    if out:
        save_all([*result.figures, *result.files], out)
    click.echo(result.public_json())
