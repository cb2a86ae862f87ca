"""Read one streamed response of the Messages API, passing on what the user should see as it comes."""

from __future__ import annotations

import json
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urlsplit

from anthropic.lib.streaming import AsyncMessageStream

from agent.ledger.prices import Usage
from agent.loop.model import Block, Emit

CHARACTERS_PER_TOKEN = 4
# If the process is killed, the ledger lacks at most this much of what had streamed.
CHARACTERS_BETWEEN_RECORDS = 1_000


class Response:
    """What has arrived so far. It stays readable when the stream fails or is stopped."""

    def __init__(self, emit: Emit) -> None:
        self.emit = emit
        self._stream: AsyncMessageStream[Any] | None = None
        self._message: Block | None = None
        self._inputs: dict[int, list[str]] = defaultdict(list)
        self._closed: set[int] = set()
        self._characters = 0
        self._waiting = False
        self.progressed_at = time.monotonic()

    async def read(self, stream: AsyncMessageStream[Any], record_usage: Callable[[], Awaitable[None]]) -> None:
        recorded = 0
        async for event in stream:
            self._message = None
            if event.type == "content_block_delta":
                self._delta(event.index, event.delta)
                if self._characters - recorded >= CHARACTERS_BETWEEN_RECORDS:
                    recorded = self._characters
                    await record_usage()
            elif event.type == "content_block_stop":
                self._progress()
                self._closed.add(event.index)
                self._finished(event.content_block.to_dict())
            elif event.type == "message_start":
                self._progress()
                self._stream = stream
                await record_usage()

    def show_waiting(self, seconds: float) -> None:
        self._waiting = True
        self.emit("status", text=f"Waiting for the model, which has written nothing for {seconds:.0f} seconds")

    def _progress(self, written: str = "") -> None:
        self.progressed_at = time.monotonic()
        self._characters += len(written)
        if self._waiting:
            self._waiting = False
            self.emit("status", text="Thinking")

    def _delta(self, index: int, delta: Any) -> None:
        """An empty delta is no progress: it only keeps the connection open."""
        if delta.type == "text_delta" and delta.text:
            self._progress(delta.text)
            self.emit("text", text=delta.text)
        elif delta.type == "thinking_delta" and delta.thinking:
            self._progress(delta.thinking)
            self.emit("thinking", text=delta.thinking)
        elif delta.type == "input_json_delta" and delta.partial_json:
            self._progress(delta.partial_json)
            self._inputs[index].append(delta.partial_json)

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
    def message(self) -> Block:
        if self._stream and self._message is None:
            self._message = self._stream.current_message_snapshot.to_dict(warnings=False)
        return self._message or {}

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

    @property
    def has_broken_call(self) -> bool:
        """The SDK gives a half-written call a plausible input, so the raw JSON decides."""
        calls = [index for index, block in enumerate(self.message["content"]) if block["type"] == "tool_use"]
        return not all(index in self._closed and _is_object("".join(self._inputs[index])) for index in calls)


def _is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text.strip() or "{}"), dict)
    except ValueError:
        return False
