"""Tools as a model or an MCP client reads them: compact definitions, and an index of names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from agent.tools.registry import Tool

Schema = dict[str, Any]

# Some models refuse unknown keywords. Lengths and patterns are left out for size; `Tool.parse` still enforces them.
PLAIN_KEYWORDS = frozenset(
    {"type", "description", "enum", "const", "default", "format", "required"}
    | {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems"}
)
LISTED_CHOICES = 5


def definition(tool: Tool) -> dict[str, Any]:
    schema = _compact(tool.input_schema, tool.input_schema.get("$defs", {}))
    schema.pop("description", None)
    return {"name": tool.name, "description": tool.description, "input_schema": schema}


def index(tools: Mapping[str, Tool] | Iterable[Tool]) -> str:
    """The tools that are not core, each with the arguments that it requires, one line a category."""
    names: dict[str, list[str]] = defaultdict(list)
    for tool in tools.values() if isinstance(tools, Mapping) else tools:
        if not tool.core:
            names[tool.category].append(_signature(tool))
    return "\n".join(f"{category}: {' '.join(sorted(names[category]))}" for category in sorted(names))


def _signature(tool: Tool) -> str:
    schema, required = tool.input_schema, []
    for name in schema.get("required", []):
        shape = _compact(schema["properties"][name], schema.get("$defs", {}))
        choices = f"={'|'.join(map(str, shape['enum']))}" if 0 < len(shape.get("enum", [])) <= LISTED_CHOICES else ""
        required.append(name + ("[]" if shape.get("type") == "array" else choices))
    return f"{tool.name}({','.join(required)})"


def _compact(schema: Schema, named: Mapping[str, Schema]) -> Schema:
    rest = {keyword: value for keyword, value in schema.items() if keyword not in ("$ref", "anyOf", "oneOf")}
    if "$ref" in schema:
        return _compact(named[schema["$ref"].rpartition("/")[2]] | rest, named)
    choices = [choice for choice in schema.get("anyOf") or schema.get("oneOf") or [] if choice.get("type") != "null"]
    if len(choices) == 1:
        return _compact(choices[0] | rest, named)

    compact = {keyword: value for keyword, value in rest.items() if keyword in PLAIN_KEYWORDS and value is not None}
    if choices:
        compact["anyOf"] = [_compact(choice, named) for choice in choices]
    if "properties" in schema:
        compact["properties"] = {name: _compact(inner, named) for name, inner in schema["properties"].items()}
    if "prefixItems" in schema:
        kinds = [_compact(inner, named) for inner in schema["prefixItems"]]
        compact["items"] = kinds[0] if all(kind == kinds[0] for kind in kinds) else {"anyOf": kinds}
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            compact[keyword] = _compact(schema[keyword], named)
    return compact
