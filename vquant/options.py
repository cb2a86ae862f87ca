"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path

import click


def _as_date(context: click.Context, parameter: click.Parameter, moment: datetime | None) -> date | None:
    if moment and moment.date() > date.today():
        raise click.BadParameter("it lies in the future.")
    return moment.date() if moment else None


as_of = click.option(
    "--as-of", type=click.DateTime(["%Y-%m-%d"]), callback=_as_date, help="Use only what was published by this date."
)
attach = click.option(
    "--attach",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file of your own, known to the tools by its name. May be repeated.",
)


def read_attached(paths: Iterable[Path]) -> dict[str, bytes]:
    """The files of `--attach`, by the names that the tools know them by."""
    from agent.market.files.names import distinct_name

    attached: dict[str, bytes] = {}
    for path in paths:
        data = path.read_bytes()
        name = distinct_name(path.name, data, attached)
        if name != path.name:
            click.echo(f'{path} is attached as "{name}", since its name is taken.', err=True)
        attached[name] = data
    return attached
