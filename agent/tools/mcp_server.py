"""The registry as a Model Context Protocol server."""

from __future__ import annotations

import base64
import json
import logging
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from agent.evidence.digest import digest
from agent.evidence.store import MemoryStore
from agent.market.routing import Market
from agent.result import Evidence, ToolError
from agent.tools.context import ToolContext
from agent.tools.registry import offered_tools
from agent.tools.schema import definition

logger = logging.getLogger(__name__)

LONGEST_TEXT = 40_000
RESULTS_KEPT = 500
INSTRUCTIONS = (
    "Market data, SEC filings and quantitative routines. Money is in whole units, rates are fractions, and a missing "
    "value is null. Each result has an id, such as E3, which later calls can name, and says where it came from."
)


class RecentResults(MemoryStore):
    """A server may run for weeks."""

    def put(self, evidence: Evidence) -> None:
        super().put(evidence)
        for old in list(self.items)[:-RESULTS_KEPT]:
            self.items.pop(old, None)


def build_server(market: Market, attachments: Mapping[str, bytes]) -> Server[Any]:
    store = RecentResults()

    async def list_tools(request: Any, params: Any) -> types.ListToolsResult:
        usable = (tool for tool in offered_tools(market).values() if tool.honours_as_of or not market.as_of)
        return types.ListToolsResult(tools=[types.Tool(**definition(tool)) for tool in usable])

    async def call_tool(request: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        context = ToolContext(market, store, attachments)
        try:
            seconds = context.find(params.name).timeout
            with anyio.move_on_after(seconds):
                return await anyio.to_thread.run_sync(
                    lambda: _reply(context.run(params.name, params.arguments or {})), abandon_on_cancel=True
                )
            return _failure(f"{params.name} took more than {seconds:g} seconds and was stopped.")
        except ToolError as error:
            return _failure(str(error))
        except Exception:
            logger.exception("The tool %s failed", params.name)
            return _failure(f"{params.name} failed unexpectedly; the server's log has the details.")
        finally:
            context.cancelled.set()

    return Server(
        "vquant",
        version=version("vquant-research"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve(market: Market, attachments: Mapping[str, bytes]) -> None:
    server = build_server(market, attachments)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def _reply(evidence: Evidence) -> types.CallToolResult:
    """The structured content is the whole result. Its text is the same, or a digest where that would flood a model."""
    result = evidence.result
    whole = {"id": evidence.id} | json.loads(result.model_dump_json())
    text = json.dumps(whole, ensure_ascii=False, separators=(",", ":"))
    content: list[types.ContentBlock] = [
        types.TextContent(type="text", text=text if len(text) <= LONGEST_TEXT else digest(evidence, LONGEST_TEXT // 4))
    ]
    for figure in result.figures:
        content.append(types.ImageContent(type="image", data=_base64(figure.data), mime_type=figure.media_type))
    for number, file in enumerate(result.files, 1):
        uri = f"vquant://{evidence.id}/{number}/{quote(file.name)}"
        blob = types.BlobResourceContents(uri=uri, mime_type=file.media_type, blob=_base64(file.data))
        content.append(types.EmbeddedResource(type="resource", resource=blob))
    return types.CallToolResult(content=content, structured_content=whole)


def _failure(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=message)], is_error=True)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
