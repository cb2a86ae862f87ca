"""Tools by which the model reaches the rest of the catalogue, and the rest of a result."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field

from agent.evidence.digest import digest
from agent.evidence.printed_tables import LONGEST_TABLE, printed_tables
from agent.evidence.redline import is_redline
from agent.evidence.result import Result, Source, ToolError
from agent.tools.context import ToolContext
from agent.tools.registry import tool

PAGE = 3_000
PAGE_OF_TEXT = 9_000


@tool("utilities", kind="utility", core=True)
def call_tool(context: ToolContext, name: str, arguments: dict[str, Any] | None = None) -> Result:
    """Call any tool of the catalogue that is not declared to you, by name, with its arguments as an object."""
    return context.call(name, **(arguments or {})).result


@tool(
    "utilities",
    kind="utility",
    core=True,
    digest_limit=2 * LONGEST_TABLE,  # It makes its own page, which is long only to keep a printed table whole.
    keywords="more rows next page rest of result",
)
def read_evidence(
    context: ToolContext,
    id: Annotated[str, Field(description="Such as E3")],
    offset: Annotated[int, Field(ge=0, description="First row or line, from 0")] = 0,
    fields: Annotated[list[str] | None, Field(description="Only these values or columns")] = None,
    keys: Annotated[list[str] | None, Field(description="Only rows whose key starts with one of these")] = None,
    part: Literal["all", "text", "notes"] = "all",
) -> Result:
    """Read what a digest left out of an earlier result. Cite the earlier result's id."""
    evidence = context.evidence(id)
    result = evidence.result
    if keys:
        rows = [row for row in result.rows if str(row.get("key", "")).startswith(tuple(keys))]
        if not rows:
            raise ToolError(f"{evidence.id} has no row whose key starts with {' or '.join(keys)}.")
        result = result.model_copy(update={"rows": rows, "values": {}, "notes": [], "passages": [], "output": ""})
    if keys and is_redline(result):
        texts = (f"{row['key']} now: {row['text']}\n{row['key']} was: {row['was'] or ''}" for row in result.rows)
        result = result.model_copy(update={"rows": [], "output": "\n".join(texts)})
    if part == "notes" or (part == "text" and not is_redline(result) and not printed_tables(result)):
        notes = {"output": "\n".join(result.notes), "passages": []} if part == "notes" else {}
        result = result.model_copy(update={"rows": [], "values": {}, "units": {}, "notes": [], **notes})
    limit = PAGE_OF_TEXT if evidence.result.passages else PAGE
    page = digest(evidence.model_copy(update={"result": result}), limit, offset=offset, fields=fields or ())
    return Result(title=f"More of {evidence.id}", output=page, source=Source(provider=result.source.provider))
