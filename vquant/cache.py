"""The cache that processes share, which is where login attempts are counted."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import RedisError

logger = logging.getLogger(__name__)


def _or_locally(name: str) -> Callable[..., Any]:
    def operation(self: SharedCache, *arguments: Any, **options: Any) -> Any:
        try:
            return getattr(RedisCache, name)(self, *arguments, **options)
        except RedisError as error:
            logger.warning("Redis is unavailable, so each process throttles logins by itself: %s", error)
            return getattr(LocMemCache("without-redis", {}), name)(*arguments, **options)

    return operation


class SharedCache(RedisCache):
    """Redis, or this process's memory while Redis is down, so that users can still log in and are still throttled."""

    add, get, set, touch, delete, has_key, incr = map(
        _or_locally, ("add", "get", "set", "touch", "delete", "has_key", "incr")
    )
