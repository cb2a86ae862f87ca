from __future__ import annotations

from pathlib import Path

import click

from vquant.startup import check_database, setup_django


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write all accounts, sessions, costs and files to FILE, a zip. Safe while the site is in use."""
    setup_django()
    from vquant import archive

    # An earlier backup of the same name is replaced only by a whole one.
    partial = file.with_name(f"{file.name}.partial")
    try:
        check_database()
        partial.touch(mode=0o600)
        with partial.open("wb") as target:
            contents = archive.write(target)
        partial.replace(file)
    except (archive.ArchiveError, OSError) as error:
        raise click.ClickException(f"No backup was written. {error}") from None
    finally:
        partial.unlink(missing_ok=True)
    click.echo(f"Wrote {contents.rows:,} rows and {contents.files:,} files to {file}")
