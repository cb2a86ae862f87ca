"""Gather the files that a job leaves. The job reads them itself, so a link could reveal nothing new."""

from __future__ import annotations

import stat
from collections.abc import Iterator
from pathlib import Path

from sandbox import limits
from sandbox.limits import Refused


def collect(folder: Path) -> Iterator[tuple[str, bytes]]:
    found = {}
    for path in _visible(folder):
        name = path.relative_to(folder).as_posix()
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a symbolic link (symlink)" if stat.S_ISLNK(status.st_mode) else "not an ordinary file"
            raise Refused(f"{name} is {kind}. Only ordinary files can be offered as downloads.")
        found[name] = status.st_size
    if sum(found.values()) >= limits.SCRATCH_BYTES - limits.MB:
        raise Refused(limits.SCRATCH_FULL)
    if len(found) > limits.FILES:
        raise Refused(limits.TOO_MANY_FILES)
    if sum(found.values()) > limits.ATTACHMENT_BYTES:
        raise Refused(limits.ATTACHMENTS_TOO_LARGE)
    for name in found:
        yield name, (folder / name).read_bytes()


def _visible(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.glob("[!.]*")):
        if path.is_dir() and not path.is_symlink():
            yield from _visible(path)
        else:
            yield path
