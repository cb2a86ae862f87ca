"""A message of the Messages API, put together from the JSON of its events.

The SDK's own helper builds several pydantic models for every few words, which a hundred runs at once cannot afford.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import AsyncIterator

import anthropic
import httpx2
from pydantic_core import from_json

from agent.loop.model import Block

# The field that each kind of delta adds to. It has the same name in the delta and in its block.
WRITTEN = {"text_delta": "text", "thinking_delta": "thinking"}


async def events_of(response: httpx2.Response) -> AsyncIterator[Block]:
    """Raises the SDK's errors, as its own stream would. Pings are left out."""
    try:
        async for event in anthropic.AsyncStream.raw_events(response):
            if event.event == "error":
                raise anthropic.APIStatusError(event.data, response=response, body=_parsed(event.data))
            if event.data and event.event not in (None, "ping"):
                yield event.json()
    except (httpx2.TransportError, OSError) as error:
        raise anthropic.APIConnectionError(request=response.request) from error


class StreamedMessage:
    """`message` is empty until it has started. An event that makes no sense raises one of MALFORMED."""

    MALFORMED = (ValueError, LookupError, TypeError, AttributeError)

    def __init__(self) -> None:
        self.message: Block = {}
        self._inputs: dict[int, list[str]] = defaultdict(list)
        self._closed: set[int] = set()

    def add(self, event: Block) -> str:
        """Returns what the model wrote in it: text, thinking, or a piece of a call's input."""
        match event.get("type"):
            case "content_block_delta":
                return self._extend(event["index"], event["delta"])
            case "message_start" if not self.message:
                self.message = event["message"] | {"content": event["message"].get("content") or []}
            case "content_block_start":
                self.message["content"].append(event["content_block"])
            case "content_block_stop":
                self._close(event["index"])
            case "message_delta" if self.message:
                # The counts are totals so far. One that is left out or null keeps its value from the start.
                counts = {name: count for name, count in (event.get("usage") or {}).items() if count is not None}
                self.message |= event["delta"] | {"usage": (self.message.get("usage") or {}) | counts}
        return ""

    @property
    def has_broken_call(self) -> bool:
        """A half-written call is given a plausible input, so the raw JSON decides."""
        calls = [index for index, block in enumerate(self.message["content"]) if block["type"] == "tool_use"]
        return not all(
            index in self._closed and isinstance(_parsed(self._input(index) or "{}"), dict) for index in calls
        )

    def _extend(self, index: int, delta: Block) -> str:
        block, kind = self.message["content"][index], delta["type"]
        if field := WRITTEN.get(kind):
            written: str = delta.get(field) or ""
            if block["type"] == field:
                block[field] = (block.get(field) or "") + written
            return written
        if kind == "input_json_delta":
            self._inputs[index].append(delta.get("partial_json") or "")
            return self._inputs[index][-1]
        if kind == "signature_delta":
            block["signature"] = delta["signature"]
        elif kind == "citations_delta":
            block["citations"] = [*(block.get("citations") or []), delta["citation"]]
        return ""

    def _close(self, index: int) -> None:
        self._closed.add(index)
        if written := self._input(index):
            self.message["content"][index]["input"] = from_json(written.encode(), allow_partial=True)

    def _input(self, index: int) -> str:
        return "".join(self._inputs[index]).strip()


def _parsed(text: str) -> object:
    """Text that is not JSON is returned as it is."""
    try:
        return from_json(text.encode())
    except ValueError:
        return text
