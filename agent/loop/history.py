"""The model's history: only appended to, and with exactly one result for every tool call."""

from __future__ import annotations

import base64
import json
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from agent.database import sql
from agent.evidence.session_store import reserve_ids
from agent.loop.model import DECLINED, Block, Reply
from agent.loop.portfolios import portfolios_asked_about
from agent.models import Message, Run, ToolCall
from agent.models.fields import storable

NEVER_FINISHED = "The run ended before this tool finished. Call it again if you still need it."


def message_of(run: Run, step: str) -> Message | None:
    return next(iter(sql.instances(Message, "WHERE run_id = %s AND step = %s", run.id, step)), None)


def append(run: Run, step: str, role: str, content: list[Block], **fields: Any) -> Message:
    """A step that is repeated after a crash appends nothing new."""
    return message_of(run, step) or _create(run, step, role, content, **fields)


def _create(run: Run, step: str, role: str, content: list[Block], **fields: Any) -> Message:
    return Message.objects.create(session_id=run.session_id, run=run, step=step, role=role, content=content, **fields)


def append_text(run: Run, step: str, role: str, text: str, **fields: Any) -> Message:
    return append(run, step, role, [{"type": "text", "text": text}], **fields)


def question_blocks(run: Run) -> list[Block]:
    blocks: list[Block] = []
    facts = [f"Today is {timezone.localdate(run.created_at)}."]
    if as_of := run.session.as_of:
        facts = [f"Answer as if today were {as_of}. Tools withhold all that was published later; use none of it."]
    for attachment in run.attachments.all():
        if attachment.image_type:
            with default_storage.open(attachment.path) as file:
                data = base64.b64encode(file.read()).decode()
            source = {"type": "base64", "media_type": attachment.image_type, "data": data}
            blocks.append({"type": "image", "source": source})
        else:
            facts.append(f'The user attached the file "{attachment.name}": {attachment.summary}')
    asked = run.session.runs.filter(created_at__lte=run.created_at).values_list("question", flat=True)
    for name in portfolios_asked_about(run.session, list(asked))[-1]:
        facts.append(f'The user has a saved portfolio "{name}". Tools take that name where they take a positions file.')
    context = "\n".join(facts)
    return [*blocks, {"type": "text", "text": f"<context>\n{context}\n</context>\n\n{run.question}"}]


@transaction.atomic(savepoint=False)
def append_reply(run: Run, step: str, reply: Reply) -> tuple[Message, list[ToolCall]]:
    """For a step that has no message yet."""
    fields = {"stop_reason": reply.stop_reason[:60], "context_tokens": reply.context_tokens}
    message = _create(run, step, "assistant", reply.content, **fields)
    uses = [block for block in message.content if block["type"] == "tool_use"]
    ids = reserve_ids(run.session_id, len(uses)) if uses else []
    calls = [_call(run, message, use, name) for use, name in zip(uses, ids, strict=True)]
    return message, ToolCall.objects.bulk_create(calls)


def _call(run: Run, message: Message, use: Block, evidence_id: str) -> ToolCall:
    name, arguments = _unwrap(use["name"], use["input"])
    return ToolCall(
        message=message,
        run=run,
        tool_use_id=use["id"],
        name=storable(name)[:200],
        arguments=arguments,
        evidence_id=evidence_id,
    )


def _unwrap(name: str, arguments: Any) -> tuple[str, Any]:
    if name == "call_tool" and isinstance(arguments.get("name"), str) and set(arguments) <= {"name", "arguments"}:
        inner: Any = arguments.get("arguments") or {}
        # Given an object with no declared fields, models often write it as a string of JSON.
        with suppress(TypeError, ValueError, RecursionError):
            inner = json.loads(inner)
        return arguments["name"], inner
    return name, arguments


def answer_open_calls(run: Run) -> None:
    """Called before anything else is appended, so results always stand in the very next message."""
    query = "SELECT id, run_id, step FROM agent_message WHERE session_id = %s ORDER BY id DESC LIMIT 1"
    if not (last := sql.execute(query, run.session_id)):
        return
    message_id, run_id, step = last[0]
    if results := [_result(call) for call in sql.instances(ToolCall, "WHERE message_id = %s ORDER BY id", message_id)]:
        answer = Message(session_id=run.session_id, run_id=run_id, step=f"{step}-results", role="user", content=results)
        Message.objects.bulk_create([answer], ignore_conflicts=True)


def _result(call: ToolCall) -> Block:
    result = {"type": "tool_result", "tool_use_id": call.tool_use_id, "content": call.reply or NEVER_FINISHED}
    return {**result, "is_error": True} if call.failed or not call.reply else result


def in_context(run: Run) -> list[Message]:
    declined = _declined_runs(run)
    kept = "session_id = %s" + (f" AND run_id NOT IN ({sql.placeholders(declined)})" if declined else "")
    start = f"SELECT COALESCE(MAX(id), 0) FROM agent_message WHERE {kept} AND opens_context"
    parameters = [run.session_id, *declined]
    return sql.instances(Message, f"WHERE {kept} AND id >= ({start}) ORDER BY id", *parameters, *parameters)


def _declined_runs(run: Run) -> list[UUID]:
    """The API keeps refusing a conversation that holds a turn which it declined, so such runs are not sent again.

    Unanswered questions just before one were part of its turn. All were the end of the history when they were left
    out, so no thinking signature that is still sent depends on them.
    """
    declined, in_declined_turn = [], False
    newest_first = "WHERE session_id = %s ORDER BY created_at DESC"
    for earlier in sql.instances(Run, newest_first, run.session_id, columns="id, status, error"):
        in_declined_turn = earlier.error.startswith(DECLINED) or (in_declined_turn and _unanswered(earlier))
        if in_declined_turn:
            declined.append(earlier.id)
    return declined


def _unanswered(run: Run) -> bool:
    return run.status != Run.Status.DONE and not run.messages.filter(role="assistant").exists()


def as_request(messages: list[Message]) -> list[Block]:
    """Neighbours of one role become one message.

    The API can write what it then refuses to be sent: a server call that a user's text cut short, a text block of
    white space alone, and thinking that nothing follows. Left in, each would fail every later request of the session.
    """
    answered = {block.get("tool_use_id") for message in messages for block in message.content}
    last_text = max(
        (m.id for m in messages if m.role == "user" and any(block["type"] == "text" for block in m.content)), default=0
    )
    request: list[Block] = []
    for message in messages:
        content = [
            block
            for block in message.content
            if block["type"] != "server_tool_use" or block["id"] in answered or message.id > last_text
            if block["type"] != "text" or block["text"].strip()
        ]
        while content and content[-1]["type"] in ("thinking", "redacted_thinking"):
            content.pop()
        if request and request[-1]["role"] == message.role:
            request[-1]["content"] += content
        elif content:
            request.append({"role": message.role, "content": content})
    return request
