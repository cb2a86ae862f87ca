"""Room on the disks that hold the data: a warning before it runs out, and a way back once it has.

Deleting a session has to write to the database first. So a server keeps a reserve file, and gives it up when the disk
fills. New questions are refused by then, which leaves that room for logging in, deleting, and runs in progress.
"""

from __future__ import annotations

import contextlib
import errno
import logging
import os
import shutil
import tempfile
from pathlib import Path

from django.conf import settings
from django.db import connection

logger = logging.getLogger(__name__)
MB = 2**20
LOW_BYTES = 500 * MB
FULL_BYTES = 30 * MB
RESERVE_BYTES = 20 * MB
FULL = "The server's disk is full. Delete sessions that you no longer need, or free some space on the server."
POSTGRESQL_DISK_FULL = "53100"


def free_bytes() -> int:
    """On the fuller of the disks that hold the data folder and the stored files."""
    return min(shutil.disk_usage(folder).free for folder in (settings.HOME, settings.MEDIA_ROOT) if folder.exists())


def is_full() -> bool:
    """Uploads, exports and Python also need the temporary folder, which may be on another disk."""
    return min(free_bytes(), shutil.disk_usage(tempfile.gettempdir()).free) < FULL_BYTES


def warning() -> str:
    """A sentence for users, or nothing while there is room."""
    if is_full():
        return FULL
    if (free := free_bytes()) < LOW_BYTES:
        return f"The server's disk is nearly full: {free // MB} MB are left. Deleting old sessions frees space."
    return ""


def caused(error: BaseException | None) -> bool:
    """Whether this error, or one behind it, came of a lack of space."""
    while error:
        sqlite_name = getattr(error, "sqlite_errorname", "")
        if (
            getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            or getattr(error, "sqlstate", None) == POSTGRESQL_DISK_FULL
            or sqlite_name == "SQLITE_FULL"
            # SQLite says only this much when it has no room to open its log.
            or (sqlite_name.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")) and is_full())
        ):
            return True
        error = error.__cause__
    return False


def tend_reserve() -> None:
    """Make the reserve while there is room for it, and give it up when there is next to none."""
    reserve, free = _reserve(), shutil.disk_usage(settings.HOME).free
    if free < MB:
        release_reserve()
    elif free > 2 * FULL_BYTES + RESERVE_BYTES and not reserve.exists():
        # Zeros would take no room on a disk that compresses.
        with contextlib.suppress(OSError), reserve.open("wb") as file:
            file.writelines(os.urandom(MB) for _ in range(RESERVE_BYTES // MB))


def release_reserve() -> None:
    _reserve().unlink(missing_ok=True)


def let_database_shrink() -> None:
    """By default SQLite keeps the room of deleted rows. Changing that rewrites the file, once, so it needs room."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        shrinks = cursor.execute("PRAGMA auto_vacuum").fetchone()[0]
        size = Path(connection.settings_dict["NAME"]).stat().st_size
        if not shrinks and min(free_bytes(), shutil.disk_usage(tempfile.gettempdir()).free) > 3 * size + FULL_BYTES:
            if size > 100 * MB:
                logger.info("Rewriting the database, once, so that deleting frees space")
            cursor.execute("PRAGMA auto_vacuum=FULL")
            cursor.execute("VACUUM")
            shrink_database()


def shrink_database() -> None:
    """SQLite's file shrinks only when its log is written into it."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _reserve() -> Path:
    return settings.HOME / "reserve"
