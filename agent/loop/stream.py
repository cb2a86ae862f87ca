"""Read one streamed response of the Messages API, passing on what the user should see as it comes."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from urllib.parse import quote, urlsplit

from agent.ledger.prices import Usage
from agent.loop.model import Block, Emit
from agent.loop.streamed_message import WRITTEN, StreamedMessage

CHARACTERS_PER_TOKEN = 4
# If the process is killed, the ledger lacks at most this much of what had streamed.
CHARACTERS_BETWEEN_RECORDS = 1_000
# Waking for a few words costs more than reading them. So with many replies at once, each lets its words gather.
PAUSE_SECONDS_PER_REPLY = 0.006
LONGEST_PAUSE_SECONDS = 0.6
# An event that takes longer than this to come had not arrived yet, so the reader has caught up with the model.
CAUGHT_UP_SECONDS = 0.01

_being_read: set[Response] = set()


class Response(StreamedMessage):
    """What has arrived so far. It stays readable when the stream fails or is stopped."""

    def __init__(self, emit: Emit) -> None:
        super().__init__()
        self.emit = emit
        self._characters = 0
        self._waiting = False
        self.progressed_at = time.monotonic()

    async def read(self, events: AsyncIterator[Block], record_usage: Callable[[], Awaitable[None]]) -> None:
        recorded, asked_at = 0, time.monotonic()
        _being_read.add(self)
        try:
            async for event in events:
                caught_up = time.monotonic() - asked_at > CAUGHT_UP_SECONDS
                self._take(event)
                if event.get("type") == "message_start" or self._characters - recorded >= CHARACTERS_BETWEEN_RECORDS:
                    recorded = self._characters
                    await record_usage()
                elif caught_up and event.get("type") == "content_block_delta" and (others := len(_being_read) - 1):
                    await asyncio.sleep(min(others * PAUSE_SECONDS_PER_REPLY, LONGEST_PAUSE_SECONDS))
                asked_at = time.monotonic()
        finally:
            _being_read.discard(self)

    def show_waiting(self, seconds: float) -> None:
        self._waiting = True
        self.emit("status", text=f"Waiting for the model, which has written nothing for {seconds:.0f} seconds")

    def _progress(self, written: str = "") -> None:
        self.progressed_at = time.monotonic()
        self._characters += len(written)
        if self._waiting:
            self._waiting = False
            self.emit("status", text="Thinking")

    def _take(self, event: Block) -> None:
        """An empty delta is no progress: it only keeps the connection open."""
        if written := self.add(event):
            self._progress(written)
            if kind := WRITTEN.get(event["delta"]["type"]):
                self.emit(kind, text=written)
        elif event.get("type") == "message_start":
            self._progress()
        elif event.get("type") == "content_block_stop":
            self._progress()
            self._finished(self.message["content"][event["index"]])

    def _finished(self, block: Block) -> None:
        if block["type"] == "server_tool_use":
            self.emit("tools", calls=[{"id": block["id"], "name": block["name"], "arguments": block["input"]}])
            self.emit("tool_start", id=block["id"])
        elif block["type"].endswith("_tool_result"):
            found = block["content"]
            if isinstance(found, dict) and "error_code" in found:
                self.emit("tool_error", id=block["tool_use_id"], summary=f"The search failed: {found['error_code']}.")
            else:
                summary = f"{len(found)} results" if isinstance(found, list) else ""
                self.emit("tool_complete", id=block["tool_use_id"], summary=summary)
        elif block["type"] == "text":
            self._cited(block.get("citations") or [])

    def _cited(self, citations: list[Block]) -> None:
        titles = {c["url"]: c.get("title") for c in citations if c.get("url", "").startswith(("https://", "http://"))}
        if titles:
            links = (f"[{quote(urlsplit(url).hostname or 'web')}]({quote(url, safe=':/?&=#%')})" for url in titles)
            self.emit("text", text=f" ({', '.join(links)})")
            self.emit("sources", sources=[{"url": url, "title": title or url} for url, title in titles.items()])

    @property
    def estimated(self) -> bool:
        """The API counts output only at the end, and some gateways leave it at the 0 or 1 that it starts from."""
        message = self.message
        uncounted = Usage.from_api(message.get("usage") or {}).output_tokens <= 1
        written = self._characters // CHARACTERS_PER_TOKEN > 1
        return bool(message) and (not message.get("stop_reason") or (uncounted and written))

    @property
    def usage(self) -> Usage:
        """As the API counted it, or else estimated from what has streamed."""
        message = self.message
        usage = Usage.from_api(message.get("usage") or {})
        if not self.estimated:
            return usage
        results = [block for block in message["content"] if block["type"] == "web_search_tool_result"]
        return replace(
            usage,
            output_tokens=max(usage.output_tokens, self._characters // CHARACTERS_PER_TOKEN),
            searches=max(usage.searches, sum(isinstance(result["content"], list) for result in results)),
        )
