from __future__ import annotations

import json

import click


@click.command("tools")
@click.option("--search", "query", metavar="TEXT", help="List the tools that match, best first.")
@click.option("--json", "as_json", is_flag=True, help="Print each tool's name, category, description and schema.")
def command(query: str | None, as_json: bool) -> None:
    """List the catalogue of tools."""
    from agent.tools.registry import all_tools
    from agent.tools.schema import definition

    tools = sorted(all_tools().values(), key=lambda tool: tool.category)
    if as_json:
        click.echo(json.dumps([{"name": tool.name, "category": tool.category} | definition(tool) for tool in tools]))
        return
    for tool in tools:
        click.echo(f"{tool.name}  {tool.description}")
