"""System calls that Python 3.11 does not wrap."""

from __future__ import annotations

import ctypes
import os
import signal
from pathlib import Path

from seccompy.syscalls import syscall_nr

PR_SET_PDEATHSIG = 1
PR_SET_SECUREBITS = 28
PR_SET_CHILD_SUBREAPER = 36
PR_CAP_AMBIENT = 47

_libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: object) -> None:
    if _libc.syscall(ctypes.c_long(syscall_nr(name)), *map(_as_c, arguments)) == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")


def _as_c(argument: object) -> object:
    if isinstance(argument, int):
        return ctypes.c_long(argument)
    return os.fsencode(argument) if isinstance(argument, str | Path) else argument


def prctl(option: int, first: int, second: int = 0) -> None:
    call("prctl", option, first, second, 0, 0)


def die_with_parent() -> None:
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
