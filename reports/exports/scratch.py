"""The folders that export workers write in. Each is locked while in use, so one that a crash left can be told."""

from __future__ import annotations

import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import filelock

PREFIX = "vquant-export-"
# A folder is made a moment before it is locked.
YOUNG_SECONDS = 60


class Scratch:
    def __init__(self) -> None:
        remove_abandoned()
        self.path = tempfile.mkdtemp(prefix=PREFIX)
        self._lock = _lock_of(Path(self.path))
        self._lock.acquire()

    def remove(self) -> None:
        self._lock.release()
        shutil.rmtree(self.path, ignore_errors=True)


def remove_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        # A lock that is held, and another user's folder, both raise this.
        with suppress(OSError):
            if not folder.is_symlink() and time.time() - folder.stat().st_mtime > YOUNG_SECONDS:
                with _lock_of(folder).acquire(blocking=False):
                    pass
                shutil.rmtree(folder)


def _lock_of(folder: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(folder / "in-use", thread_local=False)
