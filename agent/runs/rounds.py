"""The loop. Only ids and plain values pass between its steps; all else is in the database."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar
from uuid import UUID

from agent import disk, logs
from agent.database import lease
from agent.database.threads import db, waits_out_outages
from agent.loop import stopping
from agent.loop.steps import Ending, Steps
from agent.runs.ending import finish
from agent.runs.memory import memory_of

logger = logging.getLogger(__name__)
T = TypeVar("T")

# Runs one step. A durable engine remembers its outcome, and after a crash returns that without running it again.
Checkpoint = Callable[..., Awaitable[Any]]


def directly(step: Callable[..., Awaitable[Any]], *arguments: Any) -> Awaitable[Any]:
    return step(*arguments)


async def play_round(steps: Steps, checkpoint: Checkpoint, number: int = 1) -> Ending:
    async def ask_model() -> tuple[Ending | None, list[int]]:
        """One step asks the model and runs its tools. Its name and the shape of its outcome are stored."""
        ending, call_ids = await steps.ask_model(number)
        await steps.run_tools(call_ids)
        return ending, []

    ending, calls_left = await checkpoint(ask_model)
    if calls_left:
        await _resume_earlier_release(steps, checkpoint, calls_left)
    return ending or await play_round(steps, checkpoint, number + 1)


async def _resume_earlier_release(steps: Steps, checkpoint: Checkpoint, call_ids: list[int]) -> None:
    """Earlier releases ended the model's step before its tools ran, and followed it with a step for each call.

    A run resumes by the order and names of its steps. It is the call's own row that says whether it is done.
    """

    async def run_tool() -> None:
        pass

    await steps.run_tools(call_ids)
    for _ in call_ids:
        await checkpoint(run_tool)


async def play(run_id: UUID, checkpoint: Checkpoint = directly) -> str | None:
    """Take a run from where it stands to its final status. None where it is over already, or another has taken it."""
    with _setting(logs.run_id, run_id), _setting(waits_out_outages, True):
        held = await db(lease.claim, run_id)
        if held is None:
            return None
        with _setting(lease.current, held), stopping.watching(held) as stop:
            try:
                status, error = await _play_rounds(Steps(run_id, stop, memory_of), checkpoint)
                await checkpoint(finish, run_id, status, error, stop)
            except lease.Superseded:
                return None
        return status


async def _play_rounds(steps: Steps, checkpoint: Checkpoint) -> Ending:
    try:
        return await play_round(steps, checkpoint)
    except lease.Superseded:
        raise
    except Exception as crash:
        logger.exception("The run crashed")
        if disk.caused(crash):
            return "failed", disk.FULL
        return "failed", f"The run failed with an internal error ({type(crash).__name__})."


@contextlib.contextmanager
def _setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
