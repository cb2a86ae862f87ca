"""Database work for runs and sockets. A few shared threads do it all, so a hundred runs need few connections."""

from __future__ import annotations

import asyncio
import contextvars
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

from django.db import Error, InterfaceError, OperationalError, connection
from django.db.backends.signals import connection_created
from django.dispatch import receiver

from agent import disk

logger = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")

THREADS = 6
RETRY_SECONDS = 0.5
# PostgreSQL's codes for a lost connection, a deadlock, a lack of resources, a shutdown, and a failover in progress.
PASSING_STATES = ("08", "40", "53", "57", "25P03", "25006")

# Where this is set, work waits out an outage and is then repeated, so it must be safe to repeat.
waits_out_outages = contextvars.ContextVar("patient", default=False)
_threads = ThreadPoolExecutor(THREADS, thread_name_prefix="database")
_sqlite_writer = ThreadPoolExecutor(1, thread_name_prefix="database-writer")
_writers: set[Callable[..., Any]] = set()


def writes(function: Callable[P, T]) -> Callable[P, T]:
    """On SQLite such work queues for one thread. Left to wait for the lock, it would keep every thread asleep."""
    _writers.add(function)
    return function


async def db(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    while True:
        try:
            return await asyncio.wrap_future(_submit(function, args, kwargs))
        except Error as error:
            if not (waits_out_outages.get() and will_pass(error)):
                raise
        await asyncio.sleep(RETRY_SECONDS)


def db_blocking(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    if _in_database_thread():
        return function(*args, **kwargs)
    while True:
        try:
            return _submit(function, args, kwargs).result()
        except Error as error:
            if not (waits_out_outages.get() and will_pass(error)):
                raise
        time.sleep(RETRY_SECONDS)


def will_pass(error: Error) -> bool:
    if connection.vendor == "sqlite":
        return "database is locked" in str(error) or disk.caused(error)
    if state := getattr(error.__cause__, "sqlstate", None):
        return state.startswith(PASSING_STATES)
    return isinstance(error, InterfaceError | OperationalError)


def _submit(function: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Future[T]:
    def work() -> T:
        try:
            return function(*args, **kwargs)
        except Error as error:
            if will_pass(error):
                logger.warning("The database is unavailable: %s", " ".join(str(error).split()))
                connection.close()
            raise

    threads = _sqlite_writer if connection.vendor == "sqlite" and function in _writers else _threads
    return threads.submit(contextvars.copy_context().run, work)


def _in_database_thread() -> bool:
    return threading.current_thread().name.startswith("database")


@receiver(connection_created)
def _let_locks_lapse(connection: Any, **unused: Any) -> None:
    """A process that freezes inside a transaction must not keep its runs, or the budgets, locked."""
    if connection.vendor == "postgresql" and _in_database_thread():
        with connection.cursor() as cursor:
            cursor.execute("SET idle_in_transaction_session_timeout = '15s'")
