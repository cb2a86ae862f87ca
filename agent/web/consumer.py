"""A run's socket: the run as it stands, then what changes, as fragments for HTMX to swap in."""

from __future__ import annotations

import asyncio
import logging
import time
from typing import Any
from uuid import UUID

from channels.generic.websocket import AsyncWebsocketConsumer

from agent.database.threads import db
from agent.models import Run
from agent.progress import events
from agent.web.access import user_of_login
from agent.web.run_view import RunView

logger = logging.getLogger(__name__)
RECHECK_SECONDS = 2
# A busy process sends each page fewer, larger updates, so that drawing them cannot crowd out the runs.
FRAMES_PER_SECOND = 60
LONGEST_PAUSE_SECONDS = 1.5
NOT_ALLOWED = 4403
FINISHED = 1000

_senders: set[asyncio.Task[None]] = set()


class RunConsumer(AsyncWebsocketConsumer):
    channel_layer_alias = "none"
    sender: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        self.run_id: UUID = self.scope["url_route"]["kwargs"]["run_id"]
        run = await db(self._own_run)
        if run is None:
            await self.close()
            return
        await self.accept()
        self.sender = asyncio.create_task(self._send_until_done(run))
        _senders.add(self.sender)
        self.sender.add_done_callback(_senders.discard)

    async def disconnect(self, code: int) -> None:
        if self.sender:
            self.sender.cancel()

    async def _send_until_done(self, run: Run) -> None:
        while True:
            try:
                await self.close(await self._send_changes(RunView(run)))
                return
            except Exception:
                logger.exception("A run's page could not be updated; starting afresh", extra={"run_id": run.id})
                await asyncio.sleep(RECHECK_SECONDS)

    async def _send_changes(self, view: RunView) -> int:
        checked = time.monotonic()
        async for batch in events.follow(self.run_id):
            if time.monotonic() - checked > RECHECK_SECONDS + 2 * _pause():
                if await db(self._own_run) is None:
                    return NOT_ALLOWED
                checked = time.monotonic()
            if html := await asyncio.to_thread(view.changes, batch):
                await self.send(html)
            if batch and not view.transcript.done:
                await asyncio.sleep(_pause())
        return FINISHED

    def _own_run(self) -> Run | None:
        """Read afresh each time, so that logging out or being deactivated closes the socket."""
        user = user_of_login(self.scope["session"].session_key)
        return Run.objects.filter(id=self.run_id, session__owner=user).first() if user else None


def _pause() -> float:
    return min((len(_senders) - 1) / FRAMES_PER_SECOND, LONGEST_PAUSE_SECONDS)


async def refuse(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    await send({"type": "websocket.close"})
