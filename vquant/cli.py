"""The `vquant` command. Each module of `vquant.commands` holds one subcommand, loaded only when it is used."""

from __future__ import annotations

import gc
import importlib
import io
import pkgutil
import sys
from typing import Any

import click
from pydantic import ValidationError

from vquant import commands
from vquant.environment import load_environment


class Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # Windows gives a pipe or a file its code page, which lacks a report's minus signs and Greek letters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{commands.__name__}.{name}").command

    def invoke(self, ctx: click.Context) -> Any:
        # Collections take a fifth of the time of imports, and with pandas loaded a full one stops every run.
        gc.set_threshold(20_000, 20, 20)
        load_environment()
        try:
            return super().invoke(ctx)
        except ValidationError as error:
            if not error.title.endswith("Config"):
                raise
            raise click.ClickException(" ".join(map(describe_bad_setting, error.errors()))) from None
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception as error:
            from agent import disk  # It brings Django, which most commands do without.

            if not disk.caused(error):
                raise
            raise click.ClickException(f"The disk is full ({error}). Free some space, and try again.") from None


def describe_bad_setting(fault: Any) -> str:
    name = str(fault["loc"][0])
    cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{name if name.isupper() else f'VQUANT_{name.upper()}'} is not valid: {cause}."


@click.group(cls=Commands, invoke_without_command=True)
@click.version_option(package_name="vquant-research", prog_name="vquant")
@click.pass_context
def main(context: click.Context) -> None:
    """Financial research in which every number traces to its source. With no command, serves the web app."""
    if context.invoked_subcommand is None:
        from vquant.commands.serve import command as serve

        context.invoke(serve)
