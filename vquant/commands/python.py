from __future__ import annotations

import json
import sys
import tempfile
from datetime import date
from importlib.util import decode_source
from pathlib import Path
from typing import IO, Any

import click

from vquant import options
from vquant.environment import load_saved_settings
from vquant.saving import save_all


def _as_variables(context: click.Context, parameter: click.Parameter, text: str) -> dict[str, Any]:
    try:
        variables = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"it is not valid JSON: {error}.") from None
    if not isinstance(variables, dict):
        raise click.BadParameter("it must be a JSON object.")
    return variables


@click.command("python")
@click.argument("file", type=click.File("rb"))
@click.option("--context", default="{}", metavar="JSON", callback=_as_variables, help="Variables for the code.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), help="Repeat an earlier job's random numbers.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write its figures and files here, not in a new temporary folder.",
)
@options.attach
@options.as_of
def command(
    file: IO[bytes],
    context: dict[str, Any],
    seed: int | None,
    out: Path | None,
    attach: tuple[Path, ...],
    as_of: date | None,
) -> None:
    """Run a Python file (or - for standard input) in the sandbox, and print the outcome as JSON."""
    from agent.market.routing import Market
    from agent.tools.catalogue.python import run_code
    from agent.tools.toolbox import new_context
    from sandbox import host, limits

    load_saved_settings()
    if warning := host.isolation().warning:
        click.echo(f"Warning: {warning}", err=True)
    try:
        code = decode_source(file.read(4 * limits.CODE_BYTES + 4))
    except (SyntaxError, UnicodeDecodeError):
        reply = host.Reply(error=f"{file.name} is not Python source in UTF-8.")
    else:
        tools = new_context(Market(as_of), attachments=options.read_attached(attach))
        reply = run_code(tools, code, context, seed)
    folder = out or Path()
    if reply.figures or reply.files:
        folder = (out or Path(tempfile.mkdtemp(prefix="vquant-"))).absolute()
        save_all([*reply.figures, *reply.files], folder)
    outcome = {
        "success": reply.success,
        "output": reply.output,
        "result": reply.result,
        "figures": [str(folder / figure.name) for figure in reply.figures],
        "files": [str(folder / written.name) for written in reply.files],
        "error": reply.error,
        "seed": reply.seed,
    }
    click.echo(json.dumps(outcome))
    sys.exit(0 if reply.success else 1)
