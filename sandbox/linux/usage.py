"""Limits on a job as a whole, which the kernel would hold only for each process or file."""

from __future__ import annotations

import mmap
import os
from contextlib import suppress
from pathlib import Path

from sandbox import limits


def excess(group: int, memory_mb: int, scratch: Path | None) -> str | None:
    """The limit that this process group has passed, if any."""
    processes = members(group)
    if len(processes) > limits.PROCESSES:
        return limits.TOO_MANY_PROCESSES
    # Resident size counts a shared page once for each process, but is far cheaper to read than the fair share.
    if all(sum(map(size, processes)) > memory_mb * limits.MB for size in (_resident, _share)):
        return limits.out_of_memory(memory_mb)
    if scratch and _overfull(scratch):
        return limits.SCRATCH_FULL
    return None


def members(group: int) -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        try:
            if os.getpgid(int(name)) == group:
                found.append(int(name))
        except OSError:
            continue
    return found


def _resident(pid: int) -> int:
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * mmap.PAGESIZE
    except (OSError, IndexError):
        return 0


def _share(pid: int) -> int:
    try:
        return int(Path(f"/proc/{pid}/smaps_rollup").read_text().partition("\nPss:")[2].split()[0]) * 1024
    except (OSError, IndexError):
        return _resident(pid)


def _overfull(scratch: Path) -> bool:
    entries = size = 0
    folders = [str(scratch)]
    while folders:
        try:
            with os.scandir(folders.pop()) as listing:
                for entry in listing:
                    entries += 1
                    with suppress(FileNotFoundError):
                        size += entry.stat(follow_symlinks=False).st_size
                    if entries > limits.SCRATCH_ENTRIES or size > limits.SCRATCH_BYTES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # A folder that cannot be measured could hide any amount.
            return True
    return False
