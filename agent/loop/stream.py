"""Read one streamed response of the Messages API, passing on what the user should see as it comes."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urlsplit

from anthropic.lib.streaming import AsyncMessageStream

from agent.ledger.prices import Usage
from agent.loop.model import Block, Emit

CHARACTERS_PER_TOKEN = 4


class Response:
    """What has arrived so far. It stays readable when the stream fails or is stopped."""

    def __init__(self, emit: Emit) -> None:
        self.emit = emit
        self._stream: AsyncMessageStream[Any] | None = None
        self._inputs: dict[int, list[str]] = defaultdict(list)
        self._closed: set[int] = set()
        self._characters = 0

    async def read(self, stream: AsyncMessageStream[Any], started: Callable[[], Awaitable[None]]) -> None:
        async for event in stream:
            if event.type == "content_block_delta":
                self._delta(event.index, event.delta)
            elif event.type == "content_block_stop":
                self._closed.add(event.index)
                self._finished(event.content_block.to_dict())
            elif event.type == "message_start":
                self._stream = stream
                await started()

    def _delta(self, index: int, delta: Any) -> None:
        if delta.type == "text_delta":
            self._characters += len(delta.text)
            self.emit("text", text=delta.text)
        elif delta.type == "thinking_delta":
            self._characters += len(delta.thinking)
            self.emit("thinking", text=delta.thinking)
        elif delta.type == "input_json_delta":
            self._characters += len(delta.partial_json)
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
        return self._stream.current_message_snapshot.to_dict(warnings=False) if self._stream else {}

    @property
    def usage(self) -> Usage:
        """The API reports output tokens only at the end, so a response that was cut off gets an estimate."""
        message = self.message
        usage = Usage.from_api(message.get("usage", {}))
        if message.get("stop_reason"):
            return usage
        return replace(usage, output_tokens=max(usage.output_tokens, self._characters // CHARACTERS_PER_TOKEN))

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
