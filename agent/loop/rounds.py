"""The loop. Only ids and plain values pass between its steps; all else is in the database."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any
from uuid import UUID

from agent.loop import stopping
from agent.loop.ending import finish
from agent.loop.steps import Ending, Steps

logger = logging.getLogger(__name__)

# Runs one step. A durable engine remembers its outcome, and after a crash returns that without running it again.
Checkpoint = Callable[..., Awaitable[Any]]


def directly(step: Callable[..., Awaitable[Any]], *arguments: Any) -> Awaitable[Any]:
    return step(*arguments)


async def play_round(steps: Steps, checkpoint: Checkpoint, number: int = 1) -> Ending:
    ending, call_ids = await checkpoint(steps.ask_model, number)
    if ending:
        return ending
    await asyncio.gather(*[checkpoint(steps.run_tool, call_id) for call_id in call_ids])
    return await play_round(steps, checkpoint, number + 1)


async def play(run_id: UUID, checkpoint: Checkpoint = directly) -> None:
    """Take a run from its question to its final state."""
    with stopping.watching(run_id) as stop:
        try:
            status, error = await play_round(Steps(run_id, stop), checkpoint)
        except Exception as crash:
            logger.exception("The run crashed", extra={"run_id": run_id})
            status, error = "failed", f"The run failed with an internal error ({type(crash).__name__})."
    await checkpoint(finish, run_id, status, error)
