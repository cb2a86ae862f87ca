"""The built-in analyst, behind the same interface as a model."""

from __future__ import annotations

import asyncio
import itertools
import uuid
from dataclasses import replace

from django.utils import timezone

from agent.analyst import next_move
from agent.analyst.planning import Call, Move, Outcome, Situation
from agent.database.threads import db
from agent.evidence.session_store import SessionStore
from agent.loop.model import Block, Reply, Turn
from agent.loop.portfolios import portfolios_asked_about
from agent.market.routing import Market
from agent.models import Attachment, ReportVersion, Run, ToolCall
from agent.tools.toolbox import offered_tools
from sandbox.forecast import FORECASTING_TOOLS


class BuiltInAnalyst:
    name = "Built-in analyst"

    async def respond(self, turn: Turn) -> Reply:
        version = await db(ReportVersion.objects.filter(run__session_id=turn.run.session_id).first)
        recalled = await db(_recall, turn.run)
        questions = [*(version.earlier_questions if version else []), *recalled[1].values(), turn.run.question]
        portfolios = await db(portfolios_asked_about, turn.run.session, questions)
        move = await asyncio.to_thread(_decide, turn.run, version, portfolios, *recalled)
        content: list[Block] = []
        if move.reasoning:
            turn.emit("thinking", text=move.reasoning)
        if move.text:
            turn.emit("text", text=move.text)
            content.append({"type": "text", "text": move.text})
        for call in move.calls:
            use_id = f"toolu_{uuid.uuid4().hex}"
            content.append({"type": "tool_use", "id": use_id, "name": call.name, "input": call.arguments})
        return Reply(content, "tool_use" if move.calls else "end_turn")


def _recall(run: Run) -> tuple[list[ToolCall], dict[uuid.UUID, str], list[Attachment], list[str]]:
    earlier = run.session.runs.filter(created_at__lt=run.created_at).values_list("id", "question")
    attached = Attachment.objects.filter(run__session_id=run.session_id)
    modelled = ToolCall.objects.filter(run__session_id=run.session_id, name__in=FORECASTING_TOOLS).exclude(run=run)
    forecasts = modelled.values_list("evidence_id", flat=True)
    return list(run.calls.all()), dict(earlier), list(attached), list(forecasts)


def _decide(
    run: Run,
    version: ReportVersion | None,
    portfolios: list[list[str]],
    calls: list[ToolCall],
    earlier: dict[uuid.UUID, str],
    attached: list[Attachment],
    forecasts: list[str],
) -> Move:
    store, as_of = SessionStore(run.session_id), run.session.as_of

    def outcome(call: ToolCall) -> Outcome:
        asked = Call(call.name, call.arguments)
        return Outcome(asked, error=call.reply) if call.failed else Outcome(asked, store.get(call.evidence_id))

    rounds = [list(map(outcome, group)) for _, group in itertools.groupby(calls, lambda call: call.message_id)]
    # With those that a date withholds, since calling one gives the report the reason.
    tools = frozenset(offered_tools(Market()))
    today = as_of or timezone.localdate()
    latest = {each.result.values["symbol"]: each.id for each in map(store.get, forecasts) if each}
    # The session of an updated report carries on from the questions of the session that it came from.
    inherited = version.earlier_questions if version else []
    questions = [*inherited, *earlier.values()]
    turns = {run_id: turn for turn, run_id in enumerate(earlier, len(inherited))}
    files = {each.name: turns.get(each.run_id, len(questions)) for each in attached if not each.image_type}
    files |= version.attached_at if version else {}
    # A saved portfolio counts as a file that came with the first question about it.
    files |= {name: turn for turn, names in reversed(list(enumerate(portfolios))) for name in names}
    images = [each.name for each in attached if each.image_type and each.run_id == run.id]
    move = next_move(Situation(run.question, today, tools, rounds, questions, list(files), latest, files, images))
    if version and version.run_id == run.id and move.text:
        title, _, rest = move.text.partition("\n\n")
        return replace(move, text=f"{title}\n\n{version.lead}\n\n## The report as it now stands\n\n{rest}")
    return move
