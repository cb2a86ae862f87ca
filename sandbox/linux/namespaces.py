"""A world of its own for a job: no network, no other process, and a file system of libraries and scratch."""

from __future__ import annotations

import os
import signal
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sandbox import limits
from sandbox.linux import libc

NEW_MOUNTS, NEW_HOSTNAME, NEW_IPC = 0x20000, 0x4000000, 0x8000000
NEW_USERS, NEW_PIDS, NEW_NETWORK = 0x10000000, 0x20000000, 0x40000000
READ_ONLY, NO_SUID, NO_DEVICES, NO_EXEC = 1, 2, 4, 8
BIND, RECURSIVE, PRIVATE = 0x1000, 0x4000, 0x40000
AT_FDCWD, AT_RECURSIVE, DETACH = -100, 0x8000, 2

SCRATCH = Path("/scratch")


def begin() -> bool:
    """Make the caller's next child the first process of a new namespace. Says whether that took a user namespace."""
    try:
        libc.call("unshare", NEW_PIDS)
    except PermissionError:
        user, group = os.geteuid(), os.getegid()
        libc.call("unshare", NEW_USERS | NEW_PIDS)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
        return True
    return False


@contextmanager
def first_process() -> Iterator[None]:
    """All of a namespace ends with its first process, which also ignores its own signals, so that cannot be the job.

    `cat` on a silent pipe costs almost nothing, and ends when the caller does, however the caller ends.
    """
    reader, writer = os.pipe()
    streams = [(os.POSIX_SPAWN_DUP2, reader, stream) for stream in range(3)]
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Inherited, so that orphans need no reaping.
    os.posix_spawnp("cat", ["cat"], {}, file_actions=streams)
    signal.signal(signal.SIGCHLD, before)
    try:
        yield
    finally:
        os.close(writer)


def enter(root: Path, readable: Iterable[Path]) -> None:
    """Mount the job's view on the empty folder `root`, and make it all that there is."""
    libc.call("unshare", NEW_MOUNTS | NEW_NETWORK | NEW_IPC | NEW_HOSTNAME)
    libc.call("sethostname", "sandbox", len("sandbox"))
    _mount(None, "/", None, RECURSIVE | PRIVATE)
    _mount("tmpfs", root, "tmpfs", NO_SUID, "size=1m,mode=755")
    os.umask(0o022)
    for path in readable:
        _show(path, f"{root}{path}")
    os.chdir(root)
    for folder in ("proc", "dev/shm", SCRATCH.name):
        Path(folder).mkdir(exist_ok=True)
    attributes = struct.pack("4Q", READ_ONLY | NO_SUID, 0, 0, 0)
    libc.call("mount_setattr", AT_FDCWD, root, AT_RECURSIVE, attributes, len(attributes))
    _mount("proc", "proc", "proc", READ_ONLY | NO_SUID | NO_DEVICES | NO_EXEC, "hidepid=ptraceable")
    size = f"size={limits.SCRATCH_BYTES},nr_inodes={limits.SCRATCH_ENTRIES}"
    _mount("tmpfs", SCRATCH.name, "tmpfs", NO_SUID | NO_DEVICES, size)
    shared_memory = Path(SCRATCH.name, "shm")
    shared_memory.mkdir()
    shared_memory.chmod(0o1777)
    _mount(shared_memory, "dev/shm", None, BIND)
    libc.call("pivot_root", ".", ".")
    libc.call("umount2", ".", DETACH)
    os.chdir("/")


def _show(path: Path, place: str) -> None:
    target = Path(place)
    if path.is_dir():
        target.mkdir(parents=True, exist_ok=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.touch()
    _mount(path, target, None, BIND | RECURSIVE)


def _mount(source: str | Path | None, target: str | Path, kind: str | None, flags: int, options: str = "") -> None:
    libc.call("mount", source, target, kind, flags, options or None)
