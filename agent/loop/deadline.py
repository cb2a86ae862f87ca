"""The time limits on a model call. The HTTP client's own cannot serve, since every ping restarts it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable

from agent.ledger.budgets import LONGEST_CALL
from agent.loop.endpoint import Endpoint
from agent.loop.model import ModelError
from agent.loop.stream import Response

NOTICE_SECONDS = 10.0


async def within_deadline(reading: Awaitable[None], response: Response, endpoint: Endpoint) -> None:
    """Await `reading`, which fills `response`, and show the user any long silence.

    Raises ModelError when the silence or the whole call lasts too long. Another attempt could take as long again, and
    be paid for again, so none is asked for.
    """
    task, started = asyncio.ensure_future(reading), time.monotonic()
    longest = max(LONGEST_CALL.total_seconds(), endpoint.timeout)
    try:
        while not (await asyncio.wait([task], timeout=min(NOTICE_SECONDS, endpoint.timeout) / 2))[0]:
            silence = time.monotonic() - response.progressed_at
            if silence >= endpoint.timeout:
                raise ModelError(
                    f"The model at {endpoint.host} wrote nothing for {endpoint.timeout:g} seconds. "
                    "Try again, or raise VQUANT_MODEL_TIMEOUT."
                )
            if time.monotonic() - started >= longest:
                raise ModelError(f"The model had not finished after {longest / 60:.0f} minutes. Ask for less at once.")
            if silence >= NOTICE_SECONDS:
                response.show_waiting(silence)
    finally:
        task.cancel()
        await asyncio.wait([task])
    task.result()
