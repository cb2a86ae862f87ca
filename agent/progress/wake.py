"""Tell the readers of a run's log that there is more. A wake-up carries no data, so a lost one only delays.

Readers in this process are woken directly, and those in others through the channel layer, where there is one.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
import threading
import uuid
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import Any
from uuid import UUID

from channels.layers import channel_layers

logger = logging.getLogger(__name__)
GROUP = "runs"
RETRY_SECONDS = 1
SEND_SECONDS = 2
# A subscription can die without a word, so a silent one is renewed.
SILENCE_SECONDS = 15

_readers: dict[UUID, set[tuple[asyncio.AbstractEventLoop, asyncio.Event]]] = {}
_starting = threading.Lock()


@contextlib.contextmanager
def listening(run_id: UUID) -> Iterator[asyncio.Event]:
    if relay := _relay():
        relay.subscribe()
    reader = (asyncio.get_running_loop(), asyncio.Event())
    _readers.setdefault(run_id, set()).add(reader)
    try:
        yield reader[1]
    finally:
        _readers[run_id].discard(reader)
        if not _readers[run_id]:
            del _readers[run_id]


def wake(run_ids: Collection[UUID]) -> None:
    """Safe from any thread, and never waits."""
    _wake_here(run_ids)
    if run_ids and (relay := _relay()):
        relay.publish(run_ids)


def _wake_here(run_ids: Iterable[UUID]) -> None:
    for run_id in run_ids:
        for loop, woken in tuple(_readers.get(run_id, ())):
            if not woken.is_set():
                with contextlib.suppress(RuntimeError):
                    loop.call_soon_threadsafe(woken.set)


class Relay:
    """Carries wake-ups between processes, on a thread of its own. While the layer is down they are dropped."""

    def __init__(self) -> None:
        self._name = uuid.uuid4().hex
        self._unsent: set[UUID] = set()
        self._to_send, self._wanted = asyncio.Event(), asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._tasks = [self._loop.create_task(self._send()), self._loop.create_task(self._receive())]
        threading.Thread(target=self._loop.run_forever, name="wake-ups", daemon=True).start()

    def subscribe(self) -> None:
        self._loop.call_soon_threadsafe(self._wanted.set)

    def publish(self, run_ids: Collection[UUID]) -> None:
        self._loop.call_soon_threadsafe(self._unsent.update, run_ids)
        self._loop.call_soon_threadsafe(self._to_send.set)

    async def _send(self) -> None:
        layer = channel_layers.make_backend("default")
        while await self._to_send.wait():
            self._to_send.clear()
            message = {"from": self._name, "runs": [run_id.hex for run_id in self._unsent]}
            self._unsent.clear()
            try:
                async with asyncio.timeout(SEND_SECONDS):
                    await layer.group_send(GROUP, message)
            except Exception as error:
                await _recover(error)

    async def _receive(self) -> None:
        while await self._wanted.wait():
            layer = channel_layers.make_backend("default")
            try:
                await self._listen(layer)
            except TimeoutError:
                pass
            except Exception as error:
                await _recover(error)
            with contextlib.suppress(Exception):
                await asyncio.wait_for(layer.flush(), SEND_SECONDS)

    async def _listen(self, layer: Any) -> None:
        async with asyncio.timeout(SILENCE_SECONDS) as silence:
            channel = await layer.new_channel()
            await layer.group_add(GROUP, channel)
            while message := await layer.receive(channel):
                silence.reschedule(self._loop.time() + SILENCE_SECONDS)
                if message["from"] != self._name:
                    _wake_here(map(UUID, message["runs"]))


async def _recover(error: Exception) -> None:
    logger.warning("Redis is unavailable, so pages update once a second: %r", error)
    await asyncio.sleep(RETRY_SECONDS)


def _relay() -> Relay | None:
    with _starting:
        return _start_relay()


@cache
def _start_relay() -> Relay | None:
    return Relay() if "default" in channel_layers else None
