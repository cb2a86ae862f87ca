from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from agent.bundles.replay import Replay

REFUSED = 2


@click.command("replay")
@click.argument("bundle", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the outcome as JSON.")
def command(bundle: Path, as_json: bool) -> None:
    """Recompute a report from its frozen inputs, with no model and no network.

    Exits 0 when every number is the same, 1 when one is not, and 2 when the bundle is refused.
    """
    from agent.bundles.replay import replay
    from agent.bundles.unpacking import BundleError, open_bundle

    try:
        outcome = replay(open_bundle(bundle))
    except (BundleError, OSError) as error:
        click.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(REFUSED)
    click.echo(outcome.model_dump_json() if as_json else "\n".join(map(printable, _describe(outcome))))
    sys.exit(0 if outcome.identical else 1)


def _describe(outcome: Replay) -> Iterator[str]:
    for name in outcome.altered:
        yield f"altered  {name} is not as it was when the bundle was made"
    for name, (recorded, installed) in outcome.packages.items():
        yield f"package  {name} was {recorded}, and is {installed or 'not installed'} here"
    for rerun in outcome.calculations:
        detail = " ".join(rerun.error.split())[-400:] or ", ".join(rerun.changed_fields)
        yield f"{rerun.verdict:8} {rerun.id} {rerun.tool}{f': {detail}' if detail else ''}"
    for number in sorted(outcome.numbers, key=lambda number: number.verdict != "same"):
        line = f"{number.verdict:8} {number.text}  {number.reference or '(no source)'}"
        if number.verdict == "changed" and number.value is not None and number.recorded is not None:
            yield f"{line}: now {number.now} ({number.recorded:,.12g} -> {number.value:,.12g})"
        else:
            yield f"{line}: {number.now}" if number.now else line
    for noun, items in (("Calculations", outcome.calculations), ("Numbers", outcome.numbers)):
        counts = Counter(item.verdict for item in items)
        yield f"{noun}: {', '.join(f'{count} {verdict}' for verdict, count in counts.items()) or 'none'}."
    if outcome.copied:
        yield (
            f"Not recomputed: {', '.join(outcome.copied)}. A shared report holds the values that it cites, and not "
            "the data behind them. Its author's bundle replays in full."
        )
    same = "No number that could be compared has changed." if outcome.copied else "Every number is the same."
    yield same if outcome.identical else "The report does not replay as it was."


def printable(line: str) -> str:
    """A bundle's text must not drive the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
