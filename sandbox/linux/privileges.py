"""What a confined process gives up: root, its capabilities, and unlimited resources."""

from __future__ import annotations

import ctypes
import os
import resource
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sandbox import limits
from sandbox.linux import libc

CAPABILITIES_V3 = 0x20080522
CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH = 1, 2
KEEP_CAPABILITIES_ON_SETUID = 4
AMBIENT_RAISE = 2
FIRST_JOB_USER = 1_900_000_000
NOBODY = 65534


def leave_root(job_number: int, folders: Iterable[Path]) -> bool:
    """Root ignores the process limit, so take a user id that nothing else has. Says whether that was possible."""
    if os.geteuid() != 0:
        return False
    for user in (FIRST_JOB_USER + job_number, NOBODY):
        with suppress(OSError):  # A container may map few ids, or withhold the right to change them.
            libc.prctl(libc.PR_SET_SECUREBITS, KEEP_CAPABILITIES_ON_SETUID)
            os.setgroups([])
            os.setresgid(user, user, user)
            os.setresuid(user, user, user)
            for folder in folders:
                os.chown(folder, user, user)
            return user != NOBODY
    return False


def drop_capabilities(*, was_root: bool) -> None:
    """Root's libraries may lie in a private home, so its jobs keep the right to reach what Landlock allows."""
    header = (ctypes.c_uint32 * 2)(CAPABILITIES_V3, 0)
    held = (ctypes.c_uint32 * 6)()
    libc.call("capget", header, held)
    kept = [c for c in (CAP_DAC_READ_SEARCH, CAP_DAC_OVERRIDE) if was_root and held[0] >> c & 1][:1]
    mask = sum(1 << capability for capability in kept)
    libc.call("capset", header, (ctypes.c_uint32 * 6)(mask, mask, mask))
    for capability in kept:
        libc.prctl(libc.PR_CAP_AMBIENT, AMBIENT_RAISE, capability)


def threads_on_this_machine() -> int:
    return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])


def cap_resources(memory_mb: int, threads: int) -> None:
    # RLIMIT_DATA, because under RLIMIT_AS some BLAS builds retry a failed reservation for ever.
    for kind, wanted in (
        (resource.RLIMIT_DATA, memory_mb * limits.MB),
        (resource.RLIMIT_NPROC, threads),
        (resource.RLIMIT_FSIZE, limits.SCRATCH_BYTES),
        (resource.RLIMIT_NOFILE, limits.OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))
