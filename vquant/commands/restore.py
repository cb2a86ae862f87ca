from __future__ import annotations

import zipfile
import zlib
from pathlib import Path

import click

from vquant.startup import migrate, schema_lock, setup_django


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Load a backup into a new installation, on SQLite or PostgreSQL. Run it before starting the site."""
    setup_django()
    from django.core.exceptions import SuspiciousOperation, ValidationError
    from django.db import Error

    from agent.monitoring.schedules import skip_what_a_backup_missed
    from vquant import archive

    try:
        with schema_lock(), zipfile.ZipFile(file) as opened:
            contents = archive.restore(opened)
    except (zipfile.BadZipFile, zlib.error, LookupError, TypeError, ValueError, ValidationError, SuspiciousOperation):
        raise click.ClickException(f"Nothing was restored. {file} is damaged, or is not a VQuant backup.") from None
    except (archive.ArchiveError, OSError, Error) as error:
        raise click.ClickException(f"Nothing was restored. {error}") from None
    migrate()
    skip_what_a_backup_missed()
    click.echo(f"Restored {contents.rows:,} rows and {contents.files:,} files.")
