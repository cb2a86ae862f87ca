"""Work that waits on data providers, kept off the server's request threads, and its recent outcomes."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from agent.evidence.result import ToolError
from agent.market.errors import Unavailable

T = TypeVar("T")
logger = logging.getLogger(__name__)

MOST_AT_ONCE = 8
MOST_KEPT = 24
# Long enough for the page that is waiting to collect the reason.
FAILURE_SECONDS = 10


class Job(Generic[T]):
    """Its thread is a daemon, so that a provider that hangs does not hold up the server's exit."""

    def __init__(self, work: Callable[[], T], lifetime: float) -> None:
        self.outcome: Future[T] = Future()
        self.started = time.monotonic()
        self.expires = float("inf")
        threading.Thread(target=self._run, args=(work, lifetime), daemon=True).start()

    @property
    def age(self) -> float:
        return time.monotonic() - self.started

    def wait(self, seconds: float) -> bool:
        """Whether it has ended by then."""
        return self.outcome.done() or bool(wait([self.outcome], max(seconds, 0)).done)

    def _run(self, work: Callable[[], T], lifetime: float) -> None:
        try:
            self.outcome.set_result(work())
        except ToolError as failure:
            self.outcome.set_exception(failure)
        except Exception:
            logger.exception("A panel of a page failed")
            self.outcome.set_exception(ToolError("This could not be shown. The server's log has the cause."))
        self.expires = time.monotonic() + (FAILURE_SECONDS if self.outcome.exception() else lifetime)


class Jobs(Generic[T]):
    """Each kind of work has its own, so that a provider that hangs uses up the threads of that kind alone."""

    def __init__(self, lifetime: float) -> None:
        self.lifetime = lifetime
        self._jobs: dict[Hashable, Job[T]] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, work: Callable[[], T], retry: bool = False) -> Job[T]:
        """The job under way or lately ended for this key, or else a new one. `retry` passes over a failed one."""
        with self._lock:
            now = time.monotonic()
            self._jobs = {name: job for name, job in self._jobs.items() if job.expires > now}
            job = self._jobs.get(key)
            if job and not (retry and job.outcome.done() and job.outcome.exception()):
                return job
            ended = [name for name, job in self._jobs.items() if job.outcome.done()]
            if len(self._jobs) - len(ended) >= MOST_AT_ONCE:
                raise Unavailable("Too many requests are waiting for this data provider. Try again shortly.")
            for name in ended[:-MOST_KEPT]:
                del self._jobs[name]
            job = self._jobs[key] = Job(work, self.lifetime)
            return job
