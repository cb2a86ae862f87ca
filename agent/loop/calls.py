"""One model call, whatever it is for: reserved against the budgets, retried where that helps, and in the ledger."""

from __future__ import annotations

import asyncio
import json
import random
from dataclasses import dataclass, field, replace
from typing import Any

import anthropic
import httpx2

from agent.database.lease import db_under_lease
from agent.database.threads import db
from agent.ledger import entries
from agent.ledger.entries import Charge, OverBudget, Reservation
from agent.ledger.prices import Usage
from agent.loop import thinking
from agent.loop.api_errors import explain
from agent.loop.deadline import within_deadline
from agent.loop.endpoint import Endpoint
from agent.loop.model import Block, Declined, Emit, ModelError, Reply
from agent.loop.stream import Response
from agent.loop.streamed_message import events_of
from agent.models import LedgerEntry

ATTEMPTS = 4
BACKOFF_SECONDS = 0.5
HIGHEST_MAX_TOKENS = 64_000
IMAGE_TOKENS = 4_800
# The API adds a prompt of its own, most of it about tools.
HIDDEN_PROMPT_TOKENS = 700
# What one web search is expected to add to the prompt. The API sets no bound on it.
SEARCH_TOKENS = 25_000
CACHE_LOOK_BACK = 20
Outcome = LedgerEntry.Outcome


@dataclass(frozen=True)
class Request:
    """`prompt_tokens` is an estimate from above, for the budget."""

    system: str
    messages: list[Block]
    prompt_tokens: int
    max_tokens: int
    options: dict[str, Any] = field(default_factory=dict)
    search_is_optional: bool = False
    attempts: int = ATTEMPTS

    def most_usage(self) -> Usage:
        searches = sum(tool.get("max_uses", 0) for tool in self.options.get("tools", ()))
        prompt = self.prompt_tokens + HIDDEN_PROMPT_TOKENS
        return Usage(searches * SEARCH_TOKENS, self.max_tokens, 0, prompt, searches=searches)


def estimate_tokens(blocks: list[Block]) -> int:
    """From above: tables of digits run to about two bytes a token, prose to about four."""
    sizes = (
        IMAGE_TOKENS
        if block["type"] == "image"
        else len(json.dumps(block, ensure_ascii=False).encode(errors="replace")) // 2
        for block in blocks
    )
    return sum(sizes)


async def call(endpoint: Endpoint, charge: Charge, request: Request, emit: Emit) -> Reply:
    """Raises OverBudget, NoMoneyForSearch or ModelError. What a failed attempt streamed is taken back."""
    for attempt in range(1, request.attempts + 1):
        reservation = await _reserve(charge, request, emit)
        try:
            response = await _attempt(endpoint, charge, request, reservation, emit)
            reply = _usable_reply(response)
            if reply and not (reply.stop_reason == "max_tokens" and reservation.cut_by):
                return reply
            if reservation.cut_by:
                raise OverBudget(reservation.cut_by)
            if request.max_tokens >= HIGHEST_MAX_TOKENS or attempt == request.attempts:
                raise ModelError("The model ran out of room before it finished a step. Ask for less at once.")
            request = replace(request, max_tokens=min(2 * request.max_tokens, HIGHEST_MAX_TOKENS))
            emit("status", text="The model ran out of room. Trying again with more", restart=True)
        except ModelError as error:
            if error.wait is None or attempt == request.attempts:
                emit("status", text="The model call failed", restart=True)
                raise
            emit("status", text=f"{error} Trying again", restart=True)
            await asyncio.sleep(error.wait or BACKOFF_SECONDS * 2 ** (attempt - 1) * random.uniform(0.75, 1.25))
    raise AssertionError("The last attempt returns or raises.")


async def complete(endpoint: Endpoint, charge: Charge, system: str, text: str, max_tokens: int) -> str:
    """The text of a reply to one message. No tool is offered, and nothing is streamed to the user."""
    return (await call(endpoint, charge, plain_request(endpoint, charge.model, system, text, max_tokens), unheard)).text


def plain_request(endpoint: Endpoint, model: str, system: str, text: str, max_tokens: int) -> Request:
    content = [{"type": "text", "text": text}]
    size = estimate_tokens([{"type": "text", "text": system}, *content])
    options = {} if endpoint.local else thinking.for_a_plain_call(model)
    return Request(system, [{"role": "user", "content": content}], size, max_tokens, options)


def unheard(kind: Any, /, **data: Any) -> None:
    """Takes the events of a call that the user does not watch."""


async def _reserve(charge: Charge, request: Request, emit: Emit) -> Reservation:
    waited = False
    while not (
        reservation := await db_under_lease(entries.reserve, charge, request.most_usage(), request.search_is_optional)
    ):
        if not waited:
            emit("status", text="Waiting for other runs to release the budget")
            waited = True
        await asyncio.sleep(random.uniform(0.2, 0.6))
    return reservation


async def _attempt(
    endpoint: Endpoint, charge: Charge, request: Request, reservation: Reservation, emit: Emit
) -> Response:
    response = Response(emit)

    async def record(outcome: str = Outcome.OPEN) -> None:
        model = response.message.get("model", "")
        await db(entries.record, charge, reservation.entry_id, model, response.usage, outcome, response.estimated)

    async def read() -> None:
        system: Any = [{"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}]
        messages: Any = _marked(request.messages) if "cache_control" in request.options else request.messages
        sent = {"max_tokens": reservation.max_tokens, "system": system, "messages": messages} | request.options
        async with await endpoint.client().messages.create(model=charge.model, stream=True, **sent) as stream:
            await response.read(events_of(stream.response), record)

    outcome = Outcome.FAILED
    try:
        await within_deadline(read(), response, endpoint)
        if not response.message.get("stop_reason"):
            raise ModelError("The model's reply ended before it was complete.", wait=0)
        outcome = Outcome.DONE
        return response
    except anthropic.APIError as error:
        raise explain(error, endpoint, charge) from None
    except (httpx2.HTTPError, RuntimeError, *Response.MALFORMED):
        raise ModelError("The model's reply could not be read.", wait=0) from None
    except asyncio.CancelledError:
        outcome = Outcome.STOPPED
        raise
    finally:
        await asyncio.shield(record(outcome))


def _marked(messages: list[Block]) -> list[Block]:
    """Mark where the last request ended, if the cache would not look back so far from the end of this one."""
    earlier = [number for number, message in enumerate(messages[:-1]) if message["role"] == "user"]
    if not earlier or sum(len(message["content"]) for message in messages[earlier[-1] + 1 :]) < CACHE_LOOK_BACK:
        return messages
    *blocks, last = messages[earlier[-1]]["content"]
    marked = {"role": "user", "content": [*blocks, last | {"cache_control": {"type": "ephemeral"}}]}
    return [marked if number == earlier[-1] else message for number, message in enumerate(messages)]


def _usable_reply(response: Response) -> Reply | None:
    """None where the model ran out of tokens before it wrote anything that can be used."""
    message = response.message
    stop_reason = message["stop_reason"]
    if stop_reason == "refusal":
        details = message.get("stop_details") or {}
        raise Declined(details.get("explanation") or "")
    if stop_reason == "schema_enforcement_failed" or (stop_reason == "tool_use" and response.has_broken_call):
        raise ModelError("The model wrote a malformed tool call.", wait=0)

    blocks = [block for block in message["content"] if block["type"] != "text" or block["text"]]
    kept = blocks if stop_reason == "tool_use" else [block for block in blocks if block["type"] != "tool_use"]
    usage = response.usage
    reply = Reply(kept, stop_reason, usage.prompt_tokens + usage.output_tokens)
    if stop_reason == "max_tokens" and (kept != blocks or not reply.text):
        return None
    return reply
