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
from agent.evidence.result import Evidence, ToolError
from agent.evidence.store import MemoryStore
from agent.market.routing import Market
from agent.tools.registry import Tool
from agent.tools.schema import definition
from agent.tools.toolbox import new_context, offered_tools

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


def build_server(market: Market, attachments: Mapping[str, bytes], digests: bool = False) -> Server[Any]:
    """With `digests`, a long result is shortened as it is for VQuant's own model."""
    store = RecentResults()

    async def list_tools(request: Any, params: Any) -> types.ListToolsResult:
        offered = offered_tools(market, has_user=False).values()
        return types.ListToolsResult(tools=[types.Tool(**definition(tool)) for tool in offered])

    async def call_tool(request: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        context = new_context(market, store, attachments)
        try:
            tool = context.find(params.name)
            with anyio.move_on_after(tool.timeout):
                return await anyio.to_thread.run_sync(
                    lambda: _reply(tool, context.run(params.name, params.arguments or {}), digests),
                    abandon_on_cancel=True,
                )
            return _failure(f"{params.name} took more than {tool.timeout:g} seconds and was stopped.")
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


async def serve(market: Market, attachments: Mapping[str, bytes], digests: bool = False) -> None:
    server = build_server(market, attachments, digests)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def _reply(tool: Tool, evidence: Evidence, digests: bool) -> types.CallToolResult:
    """Some clients give their model the text and others the structured content, so each must stand alone."""
    result = evidence.result
    structured = {"id": evidence.id} | json.loads(result.public_json())
    text = json.dumps(structured, ensure_ascii=False, separators=(",", ":"))
    if digests and len(text) > tool.digest_limit:
        text = tool.digest(evidence)
        structured = {key: structured[key] for key in ("id", "title", "source")} | {"digest": text}
    elif len(text) > LONGEST_TEXT:
        text = digest(evidence, LONGEST_TEXT // 4)
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
    for figure in result.figures:
        content.append(types.ImageContent(type="image", data=_base64(figure.data), mime_type=figure.media_type))
    for number, file in enumerate(result.files, 1):
        uri = f"vquant://{evidence.id}/{number}/{quote(file.name)}"
        blob = types.BlobResourceContents(uri=uri, mime_type=file.media_type, blob=_base64(file.data))
        content.append(types.EmbeddedResource(type="resource", resource=blob))
    return types.CallToolResult(content=content, structured_content=structured)


def _failure(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=message)], is_error=True)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
