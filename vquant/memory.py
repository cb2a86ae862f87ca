"""Keep the garbage collector out of a server's start, and give memory back to the system when the server is quiet."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import sys
import time
from collections.abc import Iterator

from sandbox.config import SandboxConfig

# A process that uses less than this share of a core can spare the pause of a full collection.
QUIET_SHARE = 0.2
SHORTEST_PERIOD_SECONDS = 2


@contextlib.contextmanager
def loading() -> Iterator[None]:
    """What is loaded here mostly lasts as long as the process, so only `release` looks for garbage in it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def release_when_quiet() -> None:
    period = max(SandboxConfig().idle_seconds / 2, SHORTEST_PERIOD_SECONDS)
    while True:
        used = time.process_time()
        time.sleep(period)
        if time.process_time() - used < period * QUIET_SHARE:
            release()


def release() -> None:
    """glibc keeps what was freed, in an arena for each thread, until it is asked. Other C libraries lack the call."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
