"""Landlock: the files that a confined process may read and write."""

from __future__ import annotations

import mimetypes
import os
import sys
import sysconfig
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from landlockpy import AccessFS, Ruleset, Scope

from sandbox import interpreter

# Not /usr or /etc as a whole: applications are deployed to /usr/src, and /etc holds secrets.
SYSTEM: tuple[str, ...] = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/usr/local/share/fonts", "/usr/share/zoneinfo"),
    *("/etc/localtime", "/etc/os-release", *map(str, mimetypes.knownfiles)),
    *("/dev/null", "/dev/urandom", "/sys/devices/system/cpu"),
)
MACHINE_SIZE = ("/proc/cpuinfo", "/proc/meminfo", "/proc/stat")
QUOTAS = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us", "memory.max", "memory.limit_in_bytes")

READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
READ = READ_FILE | AccessFS.READ_DIR
WRITE_FILE = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
MAKE = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.MAKE_SYM | AccessFS.MAKE_FIFO
WRITE = WRITE_FILE | MAKE | AccessFS.READ_DIR | AccessFS.REMOVE_DIR | AccessFS.REMOVE_FILE | AccessFS.REFER


@cache
def libraries() -> tuple[Path, ...]:
    """The interpreter, its packages and this one. Never the folder around them: a checkout holds `.env`."""
    found: list[str | Path] = [
        *SYSTEM,
        *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
        *interpreter.package_folders(),
        interpreter.PACKAGE,
        Path(sys.base_prefix, "lib"),
        Path(sys.prefix, "pyvenv.cfg"),
        sys.executable,
        Path(sys.executable).resolve(),
    ]
    paths = {Path(path) for path in found if Path(path).exists()}
    return tuple(sorted(path for path in paths if paths.isdisjoint(path.parents)))


@cache
def machine_size() -> tuple[Path, ...]:
    """The files from which libraries learn how many threads to start. DuckDB fails if one is there but unreadable."""
    groups = Path("/sys/fs/cgroup")
    membership = Path("/proc/self/cgroup")
    lines = membership.read_text().splitlines() if membership.exists() else []
    own = {"", *(line.split(":", 2)[2].lstrip("/") for line in lines)}
    quotas = {groups / kind / group / name for kind in ("", "cpu", "memory") for group in own for name in QUOTAS}
    return tuple(path for path in (*map(Path, MACHINE_SIZE), *quotas) if os.access(path, os.F_OK))


def restrict(readable: Iterable[str | Path], writable: Iterable[str | Path]) -> None:
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
        for path in map(Path, readable):
            if os.access(path, os.F_OK):
                rules.allow_path(path, READ if path.is_dir() else READ_FILE)
        for path in map(Path, writable):
            rules.allow_path(path, WRITE)
        rules.allow_path(os.devnull, WRITE_FILE)
        rules.restrict()
