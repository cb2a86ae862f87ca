"""One store on disk, shared by every process with the same data folder."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import diskcache
from filelock import FileLock

T = TypeVar("T")

SIZE_LIMIT = 2**30
_opening = threading.Lock()
_in_flight: dict[tuple[Path, str], Future[Any]] = {}


def folder(home: Path) -> Path:
    """Its name holds the version of what is stored."""
    return home / "cache" / "market-1"


def store(home: Path) -> diskcache.Cache:
    with _opening:
        return _open(home)


@lru_cache(maxsize=4)
def _open(home: Path) -> diskcache.Cache:
    return diskcache.Cache(folder(home), size_limit=SIZE_LIMIT)


def merged(home: Path, digest: str, work: Callable[[], T]) -> T:
    """Threads that ask at once share one outcome. Processes take turns, so that the later finds the earlier's reply."""
    mine: Future[T] = Future()
    outcome = _in_flight.setdefault((home, digest), mine)
    if outcome is mine:
        try:
            # Three digits keep the lock files few, and it is rare for two different requests to share one.
            with FileLock(folder(home) / "locks" / digest[:3]).acquire(poll_interval=0.01):
                mine.set_result(work())
        except BaseException as error:
            mine.set_exception(error)
        finally:
            del _in_flight[home, digest]
    return outcome.result()
