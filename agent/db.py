"""Database work for runs and sockets. A few shared threads do it all, so a hundred runs need few connections."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

from django.db import InterfaceError, OperationalError, connection

P = ParamSpec("P")
T = TypeVar("T")

_threads = ThreadPoolExecutor(6, thread_name_prefix="database")


def _work(function: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> T:
    try:
        return function(*args, **kwargs)
    except (InterfaceError, OperationalError):
        connection.close()
        raise


async def db(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.wrap_future(_threads.submit(_work, function, args, kwargs))


def db_blocking(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    if threading.current_thread().name.startswith("database"):
        return function(*args, **kwargs)
    return _threads.submit(_work, function, args, kwargs).result()
