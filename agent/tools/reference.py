"""The reference of all tools, in Markdown, from the registry."""

from __future__ import annotations

import json
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from agent.market.fmp.declarations import endpoints
from agent.tools.registry import Tool
from agent.tools.schema import definition

INTRODUCTION = """# Tools

`vquant tools --markdown > docs/tools.md` writes this page from the registry.

There are {total} tools, of which {fmp} need an FMP key. The model is offered only those that the configured providers
can answer. Find one with `vquant tools --search TEXT`, and run one with `vquant tool NAME --args JSON`.

Arguments in **bold** are required. Dates are `YYYY-MM-DD`. The last column says:

| Mark | Meaning |
|---|---|
| core | Declared to the model on every call. The rest are reached through `find_tools` and `call_tool` |
| FMP | Needs `FMP_API_KEY`; the path follows. See [FMP](data.md#financial-modeling-prep) |
| present only | Withheld in a run that is pinned to a past date |
| web app only | Needs a logged-in user, for their [watchlist and earlier work](asking.md#what-the-agent-remembers) |
"""


def reference(tools: Mapping[str, Tool]) -> str:
    lines = [INTRODUCTION.format(total=len(tools), fmp=sum(map(_needs_fmp, tools)))]
    ordered = sorted(tools.values(), key=lambda tool: (tool.category.lower(), tool.name))
    for category, members in groupby(ordered, key=lambda tool: tool.category.lower()):
        heading = category.upper() if category == "esg" else category.capitalize()
        lines += [
            f"## {heading}\n",
            "| Tool | Gives | Arguments | Marks |",
            "|---|---|---|---|",
            *map(_line, members),
            "",
        ]
    return "\n".join(lines).rstrip()


def _needs_fmp(name: str) -> bool:
    return name in endpoints() and not endpoints()[name].capability


def _line(tool: Tool) -> str:
    schema = definition(tool)["input_schema"]
    arguments = [
        _argument(name, inner, name in schema.get("required", ())) for name, inner in schema["properties"].items()
    ]
    marks = ["core"] * tool.core + ["present only"] * (not tool.honours_as_of) + ["web app only"] * tool.personal
    if _needs_fmp(tool.name):
        marks.insert(0, f"FMP `{endpoints()[tool.name].path}`")
    cells = [f"`{tool.name}`", tool.description, ", ".join(arguments), ", ".join(marks)]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _argument(name: str, schema: dict[str, Any], required: bool) -> str:
    text = f"**`{name}`**" if required else f"`{name}`"
    if "default" in schema:
        text = f"`{name}={json.dumps(schema['default'])}`"
    return f"{text} ({' / '.join(map(str, schema['enum']))})" if "enum" in schema else text
