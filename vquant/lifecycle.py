"""What `vquant serve` and `vquant worker` share: starting, answering questions, and stopping on a signal."""

from __future__ import annotations

import contextlib
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from django.db import connection

from agent import disk
from agent.config import Config
from agent.database import settings
from agent.monitoring import jobs, periodic
from agent.runs import engine
from agent.runs.preloading import load_code
from agent.runs.sweeping import Sweeper
from reports.exports import scratch
from vquant import memory
from vquant.startup import migrate, schema_lock

logger = logging.getLogger(__name__)
POOL_CHECK_SECONDS = 3
DISK_CHECK_SECONDS = 1
# After the time for shutting down, what is left for handing runs back.
HANDOVER_SECONDS = 4


def prepare() -> None:
    scratch.remove_abandoned()
    disk.tend_reserve()
    migrate()
    settings.follow()
    with schema_lock():
        engine.migrate()
        disk.let_database_shrink()
    threading.Thread(target=_watch_disk, name="disk-check", daemon=True).start()
    threading.Thread(target=memory.release_when_quiet, name="memory-release", daemon=True).start()
    if connection.vendor == "postgresql":
        threading.Thread(target=_drop_dead_connections, name="pool-check", daemon=True).start()


def start_worker() -> Callable[[int], None]:
    """Returns what stops it, given the seconds that runs in progress may still take."""
    sweeper = Sweeper()
    engine.launch()
    jobs.start()
    sweeper.start()
    load_code()

    def stop(seconds: int) -> None:
        periodic.stopping.set()
        sweeper.stop()
        engine.retire(seconds)

    return stop


def stop_on_signal(*stoppers: Callable[[int], None]) -> None:
    """SIGTERM allows time for work in progress, and Ctrl-C allows none. A second signal ends the process at once."""

    def stop(seconds: int) -> None:
        logger.info("Shutting down, within %d seconds", seconds + HANDOVER_SECONDS)
        deadline = time.monotonic() + seconds + HANDOVER_SECONDS
        threads = [threading.Thread(target=stopper, args=[seconds], daemon=True) for stopper in stoppers]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
        leave(0)

    def handle(number: int, frame: object) -> None:
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, lambda *_: leave(0))
        seconds = Config().shutdown_seconds if number == signal.SIGTERM else 0
        threading.Thread(target=stop, args=[seconds], name="shutdown").start()

    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, handle)


def leave(status: int) -> NoReturn:
    """Whatever is still running can be resumed, so its threads are not waited for."""
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


def _watch_disk() -> None:
    """The log gets one warning when room runs low, and one when it runs out."""
    last = (False, False)
    while True:
        with contextlib.suppress(OSError):
            disk.tend_reserve()
            warning = disk.warning()
            state = (bool(warning), warning == disk.FULL)
            if warning and state != last:
                logger.warning(warning)
            last = state
        time.sleep(DISK_CHECK_SECONDS)


def _drop_dead_connections() -> None:
    """After PostgreSQL restarts, a request would otherwise try the pool's dead connections in turn, with pauses."""
    while True:
        time.sleep(POOL_CHECK_SECONDS)
        connection.pool.check()  # type: ignore[attr-defined]
