"""Tell the readers of a run's log that there is more. A wake-up carries no events, so a lost one only delays.

Readers in this process are woken directly, and those in others through the channel layer, where there is one.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
import threading
import uuid
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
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


@dataclass(frozen=True)
class Reader:
    """`more` is set when the log has grown, and `ended` as well when the run is over."""

    loop: asyncio.AbstractEventLoop
    more: asyncio.Event = field(default_factory=asyncio.Event)
    ended: asyncio.Event = field(default_factory=asyncio.Event)


_readers: dict[UUID, set[Reader]] = {}
_starting = threading.Lock()


@contextlib.contextmanager
def listening(run_id: UUID) -> Iterator[Reader]:
    if relay := _relay():
        relay.subscribe()
    reader = Reader(asyncio.get_running_loop())
    _readers.setdefault(run_id, set()).add(reader)
    try:
        yield reader
    finally:
        _readers[run_id].discard(reader)
        if not _readers[run_id]:
            del _readers[run_id]


def wake(run_ids: Collection[UUID], *, ended: bool = False) -> None:
    """Safe from any thread, and never waits."""
    _wake_here(run_ids, ended)
    if run_ids and (relay := _relay()):
        relay.publish(run_ids, ended)


def _wake_here(run_ids: Iterable[UUID], ended: bool) -> None:
    for run_id in run_ids:
        for reader in tuple(_readers.get(run_id, ())):
            for event in (reader.more, reader.ended) if ended else (reader.more,):
                if not event.is_set():
                    with contextlib.suppress(RuntimeError):
                        reader.loop.call_soon_threadsafe(event.set)


class Relay:
    """Carries wake-ups between processes, on a thread of its own. While the layer is down they are dropped."""

    def __init__(self) -> None:
        self._name = uuid.uuid4().hex
        self._unsent: set[UUID] = set()
        self._ended: set[UUID] = set()
        self._to_send, self._wanted = asyncio.Event(), asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._tasks = [self._loop.create_task(self._send()), self._loop.create_task(self._receive())]
        threading.Thread(target=self._loop.run_forever, name="wake-ups", daemon=True).start()

    def subscribe(self) -> None:
        self._loop.call_soon_threadsafe(self._wanted.set)

    def publish(self, run_ids: Collection[UUID], ended: bool) -> None:
        def note() -> None:
            self._unsent.update(run_ids)
            self._ended.update(run_ids if ended else ())
            self._to_send.set()

        self._loop.call_soon_threadsafe(note)

    async def _send(self) -> None:
        layer = channel_layers.make_backend("default")
        while await self._to_send.wait():
            self._to_send.clear()
            runs, ended = ([run_id.hex for run_id in each] for each in (self._unsent, self._ended))
            message = {"from": self._name, "runs": runs, "ended": ended}
            self._unsent.clear()
            self._ended.clear()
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
                    _wake_here(map(UUID, message["runs"]), ended=False)
                    # A worker of an earlier release does not say which have ended.
                    _wake_here(map(UUID, message.get("ended", ())), ended=True)


async def _recover(error: Exception) -> None:
    logger.warning("Redis is unavailable, so pages update once a second: %r", error)
    await asyncio.sleep(RETRY_SECONDS)


def _relay() -> Relay | None:
    with _starting:
        return _start_relay()


@cache
def _start_relay() -> Relay | None:
    return Relay() if "default" in channel_layers else None
