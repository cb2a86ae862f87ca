"""A round's reply from the Messages API."""

from __future__ import annotations

import asyncio
import json
from decimal import Decimal
from typing import Any

from agent.config import Config
from agent.db import db
from agent.ledger.budgets import run_limit
from agent.ledger.entries import Charge
from agent.ledger.prices import context_window
from agent.loop import calls, history
from agent.loop.endpoint import Endpoint, find_endpoint
from agent.loop.lease import fenced
from agent.loop.model import PromptTooLong, Reply, StaleThinking, Turn
from agent.loop.prompt import compact_prefix, frozen_prefix
from agent.loop.summary import summarise
from agent.market.routing import Market
from agent.models import LedgerEntry, Message, Session

MAX_TOKENS = 32_000
LOCAL_MAX_TOKENS = 2_000
LOCAL_CONTEXT_TOKENS = 32_000
FULL_CONTEXT = 0.75
WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": 3}
# Searches have to be reserved for on every call, which a smaller budget cannot bear.
LEAST_BUDGET_FOR_SEARCH = Decimal(2)
WITHOUT_ADAPTIVE_THINKING = ("claude-haiku-4", "claude-sonnet-4-5", "claude-opus-4-5", "claude-opus-4-1")


class Claude:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.name = config.model

    async def respond(self, turn: Turn) -> Reply:
        run, session = turn.run, turn.run.session
        endpoint = await find_endpoint(self.config)
        charge = Charge(run.id, session.owner_id, turn.step, LedgerEntry.Purpose.ANSWER, self.name, endpoint.local)
        if not session.system:
            await self._freeze_prefix(session, endpoint)
        window = self.config.context_tokens or (LOCAL_CONTEXT_TOKENS if endpoint.local else context_window(self.name))

        summarised = too_long = False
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
                return await calls.call(endpoint, charge, self._request(turn, endpoint, messages, size), turn.emit)
            except PromptTooLong:
                if not can_summarise:
                    raise
                too_long = True
            except StaleThinking:
                if session.drop_stale_thinking:
                    raise
                session.drop_stale_thinking = True
                await fenced(session.save, update_fields=["drop_stale_thinking"])

    async def _freeze_prefix(self, session: Session, endpoint: Endpoint) -> None:
        prefix = compact_prefix if endpoint.local else frozen_prefix
        session.system, session.tools = await asyncio.to_thread(lambda: prefix(Market(session.as_of)))
        may_search = self.config.web_search and not endpoint.local and not session.as_of
        if may_search and await db(run_limit) >= LEAST_BUDGET_FOR_SEARCH:
            session.tools = [*session.tools, WEB_SEARCH]
        await fenced(session.save, update_fields=["system", "tools"])

    def _request(self, turn: Turn, endpoint: Endpoint, messages: list[Message], size: int) -> calls.Request:
        session = turn.run.session
        options: dict[str, Any] = {"tools": session.tools}
        if turn.last:
            # Local servers ignore tool_choice.
            options = {} if endpoint.local else {**options, "tool_choice": {"type": "none"}}
        if not endpoint.local:
            options["cache_control"] = {"type": "ephemeral"}
        if not endpoint.local and not self.name.startswith(WITHOUT_ADAPTIVE_THINKING):
            options["thinking"] = {"type": "adaptive", "display": "summarized"}
            options["output_config"] = {"effort": self.config.effort}
            if session.drop_stale_thinking:
                options["thinking"]["block_binding"] = {"prefix_mismatch_behavior": "drop_block"}
                options["extra_headers"] = {"anthropic-beta": "thinking-binding-controls-2026-08-01"}
        max_tokens = LOCAL_MAX_TOKENS if endpoint.local else MAX_TOKENS
        return calls.Request(session.system, history.as_request(messages), size, max_tokens, options)


def _prompt_tokens(session: Session, messages: list[Message]) -> int:
    """What the API last counted, and an estimate of what came since."""
    size = 0
    for message in reversed(messages):
        if message.context_tokens:
            return size + message.context_tokens
        size += calls.estimate_tokens(message.content)
    return size + (len(session.system) + len(json.dumps(session.tools))) // 3
