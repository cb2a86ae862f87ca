"""A round's reply from the Messages API."""

from __future__ import annotations

import asyncio
import json
from decimal import Decimal
from functools import partial
from typing import Any

from agent.config import Config
from agent.database.lease import db_under_lease
from agent.database.threads import db
from agent.evidence.result import Evidence
from agent.evidence.session_store import SessionStore
from agent.ledger.budgets import money_for_a_run
from agent.ledger.entries import Charge, NoMoneyForSearch
from agent.ledger.prices import context_window
from agent.loop import calls, compact, history, thinking
from agent.loop.api_errors import SearchRefused
from agent.loop.endpoint import Endpoint, find_endpoint
from agent.loop.model import Block, PromptTooLong, Reply, StaleThinking, Turn
from agent.loop.prompt import compact_prefix, frozen_prefix
from agent.loop.summary import summarise
from agent.market.routing import Market
from agent.models import LedgerEntry, Message, Run, Session, ToolCall

MAX_TOKENS = 32_000
LOCAL_MAX_TOKENS = 2_000
LOCAL_CONTEXT_TOKENS = 32_000
# A small model that is still calling tools after this many rounds is repeating itself.
LOCAL_TOOL_ROUNDS = 4
FULL_CONTEXT = 0.75
WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": 3}
# Searches are reserved for on every call. A session that starts with less money than this is never offered them.
LEAST_BUDGET_FOR_SEARCH = Decimal(2)


class Claude:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.name = config.model

    async def respond(self, turn: Turn) -> Reply:
        run, session = turn.run, turn.run.session
        endpoint = await find_endpoint(self.config)
        charge = Charge(run.id, session.owner_id, turn.step, LedgerEntry.Purpose.ANSWER, self.name, endpoint.local)
        # A local server that was down at the first question was taken for a remote one.
        if not session.system or (endpoint.local and any(tool["name"] == "find_tools" for tool in session.tools)):
            await self._freeze_prefix(session, endpoint)
        window = self.config.context_tokens or (LOCAL_CONTEXT_TOKENS if endpoint.local else context_window(self.name))

        summarised = too_long = False
        may_search = self.config.web_search
        while True:
            messages = await db(history.in_context, run)
            size = _prompt_tokens(session, messages)
            can_summarise = not summarised and len(messages) > 1
            if can_summarise and (too_long or size > window * FULL_CONTEXT):
                turn.emit("status", text="Summarising the conversation so far")
                await summarise(endpoint, charge, run, messages, room=window)
                summarised = True
                continue
            try:
                if endpoint.local:
                    return await _ask_local(turn, endpoint, charge, messages, size)
                tools = await _tools(session, messages, may_search)
                return await calls.call(endpoint, charge, self._request(turn, messages, size, tools), turn.emit)
            except NoMoneyForSearch:
                turn.emit("status", text="Going without web search, as little of the budget is left")
                may_search = False
            except PromptTooLong:
                if not can_summarise:
                    raise
                too_long = True
            except SearchRefused:
                if WEB_SEARCH not in session.tools:
                    raise
                session.tools = [tool for tool in session.tools if tool != WEB_SEARCH]
                await db_under_lease(session.save, update_fields=["tools"])
            except StaleThinking:
                if session.drop_stale_thinking:
                    raise
                await _drop_stale_thinking(session)

    async def aside(self, run: Run, text: str, max_tokens: int) -> calls.Request:
        """A request that puts `text` where the run's last reply stands. Neither it nor its reply joins the history.

        All before `text` is as the last round sent it, so the model has its evidence at the price of a cache read.
        Forbidding tools or lowering the effort would lose that cache.
        """
        session, messages = run.session, await db(history.in_context, run)
        while messages[-1].role == "assistant":
            last = messages.pop()
        tools = await _tools(session, messages, self.config.web_search)
        added = {"type": "text", "text": text}
        sent = history.as_request([*messages, Message(id=last.id, role="user", content=[added])])
        blocks = sent[-1]["content"]
        if len(blocks) > 1:
            blocks[-2] = blocks[-2] | {"cache_control": {"type": "ephemeral"}}
        options = {"tools": tools} | thinking.for_a_round(self.name, self.config.effort, session.drop_stale_thinking)
        size = _prompt_tokens(session, messages) + calls.estimate_tokens([added])
        return calls.Request(session.system, sent, size, max_tokens, options)

    async def _freeze_prefix(self, session: Session, endpoint: Endpoint) -> None:
        prefix = compact_prefix if endpoint.local else partial(frozen_prefix, has_user=session.owner_id is not None)
        session.system, session.tools = await asyncio.to_thread(lambda: prefix(Market(session.as_of)))
        may_search = self.config.web_search and not endpoint.local and not session.as_of
        if may_search and await db(money_for_a_run, session.owner_id) >= LEAST_BUDGET_FOR_SEARCH:
            session.tools = [*session.tools, WEB_SEARCH]
        await db_under_lease(session.save, update_fields=["system", "tools"])

    def _request(self, turn: Turn, messages: list[Message], size: int, tools: list[Block]) -> calls.Request:
        session = turn.run.session
        options: dict[str, Any] = {"tools": tools, "cache_control": {"type": "ephemeral"}}
        if turn.last:
            options["tool_choice"] = {"type": "none"}
        options |= thinking.for_a_round(self.name, self.config.effort, session.drop_stale_thinking)
        sent = history.as_request(messages)
        search_is_optional = WEB_SEARCH in tools and not _paused_in_a_search(sent)
        return calls.Request(session.system, sent, size, MAX_TOKENS, options, search_is_optional)


async def _tools(session: Session, messages: list[Message], may_search: bool) -> list[Block]:
    """The session's tools for one call. Leaving out web search breaks the signatures of earlier thinking."""
    if may_search or WEB_SEARCH not in session.tools:
        return session.tools
    if any(block["type"].endswith("thinking") for message in messages for block in message.content):
        await _drop_stale_thinking(session)
    return [tool for tool in session.tools if tool != WEB_SEARCH]


async def _drop_stale_thinking(session: Session) -> None:
    session.drop_stale_thinking = True
    await db_under_lease(session.save, update_fields=["drop_stale_thinking"])


def _paused_in_a_search(sent: list[Block]) -> bool:
    """The API finishes such a search in the next call, which must therefore declare the tool."""
    blocks = [block for message in sent[-2:] for block in message["content"]]
    answered = {block.get("tool_use_id") for block in blocks}
    return any(block["type"] == "server_tool_use" and block["id"] not in answered for block in blocks)


async def _ask_local(turn: Turn, endpoint: Endpoint, charge: Charge, messages: list[Message], size: int) -> Reply:
    run, session = turn.run, turn.run.session
    held = await db(_evidence_by_call, messages)
    sent = history.as_request(messages)
    for message in sent:
        message["content"] = [
            block | {"content": compact.short_digest(held[block["tool_use_id"]])}
            if block.get("tool_use_id") in held
            else block
            for block in message["content"]
        ]
    rounds = sum(message.run_id == run.id and message.role == "assistant" for message in messages)
    # Local servers ignore tool_choice, so the tools are taken away.
    options = {"tools": session.tools} if not turn.last and rounds < LOCAL_TOOL_ROUNDS else {}
    request = calls.Request(session.system, sent, size, LOCAL_MAX_TOKENS, options)
    reply = await calls.call(endpoint, charge, request, turn.emit)
    if (linked := compact.cited(reply.text, list(held.values()))) != reply.text:
        turn.emit("status", text="Linking figures to their sources", restart=True)
        turn.emit("text", text=linked)
    await db_under_lease(_name_the_model, run)
    return reply


def _evidence_by_call(messages: list[Message]) -> dict[str, Evidence]:
    store = SessionStore(messages[0].session_id)
    made = ToolCall.objects.filter(message__in=messages, failed=False).exclude(reply="")
    return {call.tool_use_id: evidence for call in made if (evidence := store.get(call.evidence_id))}


def _name_the_model(run: Run) -> None:
    """llama.cpp answers with the model that it has loaded, whatever name it is asked for."""
    Run.objects.filter(id=run.id).update(model=LedgerEntry.objects.filter(run_id=run.id).latest("id").model)


def _prompt_tokens(session: Session, messages: list[Message]) -> int:
    """What the API last counted, and an estimate of what came since."""
    size = 0
    for message in reversed(messages):
        if message.context_tokens:
            return size + message.context_tokens
        size += calls.estimate_tokens(message.content)
    return size + (len(session.system) + len(json.dumps(session.tools))) // 3
