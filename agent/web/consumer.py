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
from agent.web.access import grounds_of_access, user_of_login
from agent.web.run_view import RunView

logger = logging.getLogger(__name__)
RECHECK_SECONDS = 2
# A busy process sends each page fewer, larger updates, so that drawing them cannot crowd out the runs.
FRAMES_PER_SECOND = 40
LONGEST_PAUSE_SECONDS = 2
# With longer pauses than this, a paragraph that has only just begun waits for the next update.
WHOLE_BLOCKS_AFTER_SECONDS = 0.4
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
        async for batch in events.follow(self.run_id, _pause):
            if time.monotonic() - checked > RECHECK_SECONDS + 2 * _pause():
                if not await db(self._is_still_allowed):
                    return NOT_ALLOWED
                checked = time.monotonic()
            if html := await asyncio.to_thread(view.changes, batch, _pause() > WHOLE_BLOCKS_AFTER_SECONDS):
                await self.send(html)
        return FINISHED

    def _own_run(self) -> Run | None:
        login = self.scope["session"].session_key
        # Read first, so that a change made meanwhile is noticed at the next check.
        self._grounds = grounds_of_access(login, self.run_id)
        user = user_of_login(login)
        return Run.objects.filter(id=self.run_id, session__owner=user).first() if user else None

    def _is_still_allowed(self) -> bool:
        """Logging out, a new password, being deactivated and deleting the session all close the socket."""
        grounds = grounds_of_access(self.scope["session"].session_key, self.run_id)
        return bool(grounds and (grounds == self._grounds or self._own_run()))


def _pause() -> float:
    return min((len(_senders) - 1) / FRAMES_PER_SECOND, LONGEST_PAUSE_SECONDS)


async def refuse(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    await send({"type": "websocket.close"})
