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

from agent.evidence.session_store import reserve_ids
from agent.loop.model import DECLINED, Block, Reply
from agent.loop.portfolios import portfolios_asked_about
from agent.models import Message, Run, ToolCall
from agent.models.fields import storable

NEVER_FINISHED = "The run ended before this tool finished. Call it again if you still need it."


def append(run: Run, step: str, role: str, content: list[Block], **fields: Any) -> Message:
    """A step that is repeated after a crash appends nothing new."""
    defaults = {"session_id": run.session_id, "role": role, "content": content, **fields}
    return Message.objects.get_or_create(run=run, step=step, defaults=defaults)[0]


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
def append_reply(run: Run, step: str, reply: Reply) -> Message:
    fields = {"stop_reason": reply.stop_reason[:60], "context_tokens": reply.context_tokens}
    message = append(run, step, "assistant", reply.content, **fields)
    uses = [block for block in message.content if block["type"] == "tool_use"]
    if uses and not message.calls.exists():
        ids = reserve_ids(run.session_id, len(uses))
        ToolCall.objects.bulk_create(_call(message, use, name) for use, name in zip(uses, ids, strict=True))
    return message


def _call(message: Message, use: Block, evidence_id: str) -> ToolCall:
    name, arguments = _unwrap(use["name"], use["input"])
    return ToolCall(
        message=message,
        run_id=message.run_id,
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
    last = Message.objects.filter(session_id=run.session_id).values_list("id", "run_id", "step").last()
    if last is None:
        return
    message_id, run_id, step = last
    if results := [_result(call) for call in ToolCall.objects.filter(message_id=message_id)]:
        answer = Message(session_id=run.session_id, run_id=run_id, step=f"{step}-results", role="user", content=results)
        Message.objects.bulk_create([answer], ignore_conflicts=True)


def _result(call: ToolCall) -> Block:
    result = {"type": "tool_result", "tool_use_id": call.tool_use_id, "content": call.reply or NEVER_FINISHED}
    return {**result, "is_error": True} if call.failed or not call.reply else result


def in_context(run: Run) -> list[Message]:
    messages = Message.objects.filter(session_id=run.session_id).exclude(run_id__in=_declined_runs(run))
    start = messages.filter(opens_context=True).values_list("id", flat=True).last() or 0
    return list(messages.filter(id__gte=start))


def _declined_runs(run: Run) -> list[UUID]:
    """The API keeps refusing a conversation that holds a turn which it declined, so such runs are not sent again.

    Unanswered questions just before one were part of its turn. All were the end of the history when they were left
    out, so no thinking signature that is still sent depends on them.
    """
    declined, in_declined_turn = [], False
    for earlier in Run.objects.filter(session_id=run.session_id).only("status", "error").reverse():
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
