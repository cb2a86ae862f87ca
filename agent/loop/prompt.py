"""The system prompt and the tools that are declared to the model. A session keeps the ones that it started with."""

from __future__ import annotations

from importlib import resources
from string import Template
from typing import Any

from agent.market.routing import Market
from agent.tools.schema import definition, index
from agent.tools.toolbox import offered_tools
from sandbox.guide import prompt_text

Prefix = tuple[str, list[dict[str, Any]]]

# For small local models: the tools, each with the only arguments that it is offered.
COMPACT_TOOLS = {
    "get_quote": ("symbol",),
    "get_price_history": ("symbol", "start", "end"),
    "get_income_statement": ("symbol", "period"),
    "get_balance_sheet": ("symbol", "period"),
    "get_cash_flow": ("symbol", "period"),
    "risk_metrics": ("symbol", "start", "end"),
    "price_option": ("kind", "spot", "strike", "years", "rate", "volatility"),
}


def load_prompt(name: str) -> str:
    return (resources.files(__package__) / "prompts" / f"{name}.md").read_text(encoding="utf-8")


def frozen_prefix(market: Market, has_user: bool = False) -> Prefix:
    tools = offered_tools(market, has_user=has_user)
    python = Template(load_prompt("python")).substitute(namespace=prompt_text()) if "run_python" in tools else ""
    memory = load_prompt("memory") if has_user else ""
    system = Template(load_prompt("system")).substitute(index=index(tools), python=python, memory=memory)
    return system, [definition(tool) for tool in tools.values() if tool.core]


def compact_prefix(market: Market) -> Prefix:
    offered = offered_tools(market)
    definitions = [definition(offered[name]) for name in COMPACT_TOOLS if name in offered]
    for declared in definitions:
        schema = declared["input_schema"]
        kept = {name: shape for name, shape in schema["properties"].items() if name in COMPACT_TOOLS[declared["name"]]}
        declared["input_schema"] = schema | {"properties": kept}
    return load_prompt("compact"), definitions
