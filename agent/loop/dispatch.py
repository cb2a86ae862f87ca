"""Run one tool call, in a thread of its own, and store what the model is to be told, whatever happens."""

from __future__ import annotations

import asyncio
import contextvars
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import TypeVar

from agent import disk
from agent.database import sql
from agent.database.lease import Superseded, db_under_lease
from agent.evidence.digest import clip
from agent.evidence.result import Evidence, ToolError
from agent.models import ToolCall
from agent.models.fields import storable
from agent.progress import events
from agent.tools.context import ToolContext
from agent.tools.toolbox import all_tools

logger = logging.getLogger(__name__)
T = TypeVar("T")


async def dispatch(call: ToolCall, shared: ToolContext, *, is_new: bool) -> None:
    """A call that is not new may have stored its evidence before a crash."""
    card = str(call.id)
    events.emit(call.run_id, "tool_start", id=card)
    if call.name == "run_python" and isinstance(call.arguments, dict):
        events.emit(call.run_id, "python_code", id=card, code=call.arguments.get("code"))
    context = replace(shared, cancelled=threading.Event())
    started = time.monotonic()
    try:
        evidence, reply = await _execute(call, context, is_new)
    except ToolError as error:
        call.failed, reply = True, _shorten(str(error) or "The tool failed.", call.name)
    except Superseded:
        raise
    except Exception as error:
        logger.exception("The tool %s crashed", call.name, extra={"run_id": call.run_id})
        # The text of an unforeseen error could hold anything, a key included.
        internal = f"{call.name} failed with an internal error ({type(error).__name__})."
        call.failed, reply = True, disk.FULL if disk.caused(error) else internal
    finally:
        context.cancelled.set()
    call.reply, call.seconds = storable(reply), time.monotonic() - started

    if call.failed:
        events.emit(call.run_id, "tool_error", id=card, summary=call.reply, seconds=call.seconds)
    else:
        _announce(call, evidence)
    await events.flush()
    saving = "UPDATE agent_toolcall SET reply = %s, failed = %s, seconds = %s WHERE id = %s"
    await db_under_lease(sql.execute, saving, call.reply, call.failed, call.seconds, call.id)


async def _execute(call: ToolCall, context: ToolContext, is_new: bool) -> tuple[Evidence, str]:
    declared = context.tools.get(call.name) or context.find(call.name)

    def work() -> tuple[Evidence, str]:
        stored = None if is_new else context.store.get(call.evidence_id)
        evidence = stored or context.run(call.name, call.arguments, call.evidence_id)
        return evidence, declared.digest(evidence)

    try:
        async with asyncio.timeout(declared.timeout) as limit:
            return await in_thread(work)
    except TimeoutError:
        if not limit.expired():
            raise
        raise ToolError(f"{call.name} took more than {declared.timeout:g} seconds and was stopped.") from None


async def in_thread(work: Callable[[], T]) -> T:
    """A thread that nothing waits for: a tool that hangs can hold up neither a pool nor the process's exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)
        except BaseException as error:
            outcome.set_exception(RuntimeError(repr(error)))

    threading.Thread(target=contextvars.copy_context().run, args=[run], name="tool", daemon=True).start()
    return await asyncio.wrap_future(outcome)


def _shorten(message: str, name: str) -> str:
    """A traceback says the most at its end."""
    tools = all_tools()
    limit = tools[name].digest_limit if name in tools else 3_000
    return message if len(message) <= limit else f"{clip(message, limit // 2 - 1)}\n{message[-(limit // 2) :]}"


def _announce(call: ToolCall, evidence: Evidence) -> None:
    card, result = str(call.id), evidence.result
    events.emit(
        call.run_id,
        "tool_complete",
        id=card,
        evidence_id=evidence.id,
        summary=result.title,
        seconds=call.seconds,
        sample=result.source.sample,
    )
    if result.figures:
        events.emit(call.run_id, "figures", id=card, figures=[figure.model_dump() for figure in result.figures])
    if result.files:
        events.emit(call.run_id, "files", id=card, files=[file.model_dump() for file in result.files])
