"""The two halves of a round. Either may be repeated after a crash, and then does only what is still undone."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any
from uuid import UUID

from agent.config import Config
from agent.database import sql
from agent.database.lease import db_under_lease
from agent.database.threads import db
from agent.evidence.session_store import SessionStore
from agent.ledger.entries import OverBudget, settle_abandoned
from agent.loop import history
from agent.loop.attachments import SessionFiles
from agent.loop.dispatch import dispatch, in_thread
from agent.loop.model import Model, ModelError, Reply, Turn
from agent.loop.portfolios import SavedPortfolios
from agent.loop.stopping import Stopped, unless_stopped
from agent.market.routing import Market
from agent.models import Run, Session, ToolCall
from agent.progress import events, wake
from agent.progress.transcript import CUT_SHORT
from agent.tools.context import ToolContext
from agent.tools.memory import Memory
from agent.tools.toolbox import new_context

# A run's final status, and the reason where it is not "done".
Ending = tuple[str, str]

FINAL_ANSWER = (
    "You have reached the limit on rounds of tools. Write the final answer now from the evidence that you have, "
    "and say what you could not establish."
)
EMPTY_REPLY = "Your reply was empty. Please answer the question."
MOST_CALLS_IN_A_ROUND = 64


def choose_model(config: Config) -> Model:
    if config.has_model:
        from agent.loop.claude import Claude

        return Claude(config)
    from agent.loop.builtin import BuiltInAnalyst

    return BuiltInAnalyst()


async def _confirm_lease() -> None:
    """Raises Superseded. A lost lease stops a run too, and must not be remembered as the user's Stop."""
    await db_under_lease(lambda: None)


class Steps:
    def __init__(self, run_id: UUID, stop: asyncio.Event, memory_of: Callable[[Run], Memory | None]) -> None:
        self.run_id = run_id
        self.stop = stop
        self._memory_of = memory_of
        self.config = Config()
        self._slots = asyncio.Semaphore(self.config.tool_concurrency)
        self._context: ToolContext | None = None
        self._model: Model | None = None
        self._new_calls: dict[int, ToolCall] = {}

    async def ask_model(self, number: int) -> tuple[Ending | None, list[int]]:
        """Returns how the run ends, or else the tool calls to make before the next round."""
        step, last = f"round-{number}", number >= self.config.max_rounds
        model = self._model = self._model or await in_thread(lambda: choose_model(self.config))
        run, replied = await db_under_lease(self._prepare, step, model.name, last)
        if run is None:
            return ("cancelled", ""), []
        try:
            reply = replied or await self._stream(model, run, step, last)
        except Stopped:
            await _confirm_lease()
            return ("cancelled", ""), []
        except OverBudget as refusal:
            return ("over_budget", f"{refusal} The work so far is kept."), []
        except ModelError as error:
            return ("failed", str(error)), []
        ending, calls = await db_under_lease(self._judge, run, step, reply, last)
        wake.wake([run.id])
        self._new_calls = {} if replied else {call.id: call for call in calls}
        return ending, [call.id for call in calls]

    async def run_tools(self, call_ids: list[int]) -> None:
        async def run_all() -> None:
            await asyncio.gather(*map(self._run_tool, call_ids))

        if call_ids:
            try:
                await unless_stopped(self.stop, run_all())
            except Stopped:
                await _confirm_lease()

    async def _run_tool(self, call_id: int) -> None:
        async with self._slots:
            new = self._new_calls.pop(call_id, None)
            call = new or await db(ToolCall.objects.select_related("run__session").filter(id=call_id).first)
            if call and not call.reply:
                await dispatch(call, self._tool_context(call.run), is_new=bool(new))

    def _prepare(self, step: str, model: str, last: bool) -> tuple[Run | None, Reply | None]:
        [run] = sql.instances(Run, "WHERE id = %s", self.run_id)
        [run.session] = sql.instances(Session, "WHERE id = %s", run.session_id)
        if run.stop_requested:
            return None, None
        if (run.status, run.model) != (Run.Status.RUNNING, model[:200]):
            run.status, run.model = Run.Status.RUNNING, model[:200]
            run.save(update_fields=["status", "model"])
        if replied := history.message_of(run, step):
            return run, Reply(replied.content, replied.stop_reason)
        if run.lease > 1:
            settle_abandoned(run.id)
        history.answer_open_calls(run)
        if step == "round-1":
            history.append(run, "question", "user", history.question_blocks(run))
        if last:
            history.append_text(run, f"{step}-limit", "user", FINAL_ANSWER)
        return run, None

    async def _stream(self, model: Model, run: Run, step: str, last: bool) -> Reply:
        written: list[str] = []

        def emit(kind: events.EventType, /, **data: Any) -> None:
            if data.get("restart"):
                written.clear()
            elif kind == "text":
                written.append(data["text"])
            events.emit(run.id, kind, step, **data)

        emit("status", text="Thinking", restart=True)
        try:
            reply = await unless_stopped(self.stop, model.respond(Turn(run, step, emit, last)))
        except (Stopped, OverBudget):
            # What the user has read stays in the history, so that a follow-up can carry on from it.
            if text := "".join(written).strip():
                await db_under_lease(history.append_text, run, f"{step}-partial", "assistant", text)
            raise
        if reply.stop_reason in ("max_tokens", "model_context_window_exceeded") and reply.text:
            emit("text", text=CUT_SHORT)
        await events.flush()
        return reply

    def _judge(self, run: Run, step: str, reply: Reply, last: bool) -> tuple[Ending | None, list[ToolCall]]:
        """Store the reply, unless an earlier attempt did, and say what follows from it."""
        if stored := history.message_of(run, step):
            message, calls = stored, list(run.calls.filter(message=stored))
        else:
            message, calls = history.append_reply(run, step, reply)
        wrote = any(block["type"] == "text" and block["text"].strip() for block in message.content)
        if calls or message.stop_reason == "pause_turn":
            if last:
                return ("failed", f"The model still wanted tools after {self.config.max_rounds} rounds."), []
            calls, surplus = calls[:MOST_CALLS_IN_A_ROUND], calls[MOST_CALLS_IN_A_ROUND:]
            if surplus:
                too_many = f"Not run: at most {MOST_CALLS_IN_A_ROUND} tools can be called in one turn."
                message.calls.filter(id__in=[call.id for call in surplus]).update(reply=too_many, failed=True)
            announced = f"{message.step}-tools"
            if calls and not (stored and run.events.filter(step=announced).exists()):
                cards = [{"id": str(call.id), "name": call.name, "arguments": call.arguments} for call in calls]
                run.events.create(type="tools", step=announced, data={"calls": cards})
            return None, calls
        if wrote:
            return ("done", ""), []
        if last or run.messages.filter(step="empty", id__lt=message.id).exists():
            return ("failed", f"The model gave an empty reply (stop reason: {message.stop_reason})."), []
        history.append_text(run, "empty", "user", EMPTY_REPLY)
        return None, []

    def _tool_context(self, run: Run) -> ToolContext:
        if self._context is None:
            session = run.session
            store, files = SessionStore(session.id), SessionFiles(session.id)
            self._context = new_context(
                Market(session.as_of),
                store,
                files,
                str(session.owner_id),
                self._memory_of(run),
                SavedPortfolios(session.owner_id),
            )
        return self._context
