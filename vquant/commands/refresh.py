from __future__ import annotations

import sys
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vquant.commands.replay import REFUSED, printable

if TYPE_CHECKING:
    from agent.bundles.refresh.changes import Refresh

MOST_LINES = 40


@click.command("refresh")
@click.argument("bundle", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--as-of", type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", help="Use only what was known on this day.")
@click.option("--json", "as_json", is_flag=True, help="Print every change as JSON.")
def command(bundle: Path, as_of: datetime | None, as_json: bool) -> None:
    """Fetch a report's data again and say what has changed, with no model.

    Exits 0 whether or not anything changed, 1 when no source could be checked, and 2 when the bundle is refused.
    """
    from agent.bundles.refresh.differences import Recorded, refresh
    from agent.bundles.unpacking import BundleError, open_bundle
    from agent.market.routing import Market

    if as_of and as_of.date() > date.today():
        raise click.BadParameter("it lies in the future.", param_hint="--as-of")
    try:
        opened = open_bundle(bundle)
        recorded = Recorded.of_bundle(opened)
    except (BundleError, OSError) as error:
        click.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(REFUSED)
    found = refresh(recorded, Market(as_of.date() if as_of else None))
    found.notices += [f"{name} is not as it was when the bundle was made." for name in opened.altered]
    click.echo(found.model_dump_json() if as_json else "\n".join(map(printable, _describe(found))))
    sys.exit(1 if found.unchecked and not found.compared else 0)


def _describe(found: Refresh) -> Iterator[str]:
    from agent.bundles.refresh import wording

    yield f"From {found.since} to {found.as_of}. {wording.summary(found)}"
    yield from (f"note      {notice}" for notice in found.notices)
    yield from (f"unchecked {each.evidence} {each.title}: {each.reason}" for each in found.unchecked)
    lines = [(each.changes[0], str(each)) for each in wording.arrivals(found.changes)]
    lines += [(each, f"{wording.line_of(each)}{' Cited.' * each.cited}") for each in wording.altered(found.changes)]
    lines.sort(key=lambda line: -line[0].materiality)
    yield from (f"{change.kind:9} {change.evidence} {text}" for change, text in lines[:MOST_LINES])
    if len(lines) > MOST_LINES:
        yield f"And {len(lines) - MOST_LINES:,} smaller changes, which --json lists."
