"""Helper processes hold hundreds of megabytes, so they are ended when nobody has used them for a while."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class IdleTimer:
    """Calls `rest` once nothing has been `busy` for some seconds. Work that arrives meanwhile waits for it."""

    def __init__(self, rest: Callable[[], None]) -> None:
        self._rest = rest
        self._lock = threading.Lock()
        self._users = 0
        self._timer: threading.Timer | None = None

    @contextmanager
    def busy(self, idle_seconds: float) -> Iterator[None]:
        with self._lock:
            self._users += 1
            if self._timer:
                self._timer.cancel()
                self._timer = None
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._timer = threading.Timer(idle_seconds, self._expire)
                    self._timer.daemon = True
                    self._timer.start()

    def _expire(self) -> None:
        with self._lock:
            # A timer that was cancelled just as it fired is no longer the current one.
            if self._timer is threading.current_thread():
                self._rest()
