"""Options that several commands share."""

from __future__ import annotations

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
