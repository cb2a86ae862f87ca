from __future__ import annotations

import json
import shutil

import click

from vquant.environment import load_saved_settings


@click.command("tools")
@click.option("--search", "query", metavar="TEXT", help="List the tools that match, best first.")
@click.option("--json", "as_json", is_flag=True, help="Print each tool's name, category, description and schema.")
@click.option("--markdown", is_flag=True, help="Print the reference page of all tools.")
def command(query: str | None, as_json: bool, markdown: bool) -> None:
    """List the catalogue of tools."""
    from agent import saved_settings
    from agent.market.routing import Market
    from agent.tools.reference import reference
    from agent.tools.schema import definition
    from agent.tools.search import search
    from agent.tools.toolbox import all_tools, offered_tools

    if markdown:
        click.echo(reference(all_tools()))
        return
    tools = search(query, all_tools()) if query else sorted(all_tools().values(), key=lambda t: t.category.lower())
    if as_json:
        click.echo(json.dumps([{"name": tool.name, "category": tool.category} | definition(tool) for tool in tools]))
        return

    load_saved_settings()
    offered = offered_tools(Market())
    width = max(shutil.get_terminal_size((160, 0)).columns, 80)
    for tool in tools:
        line = f"{' ' if tool.name in offered else '*'} {tool.name:<33} {tool.category:<12} {tool.description}"
        click.echo(line if len(line) <= width else f"{line[: width - 3]}...")
    withheld = sum(tool.name not in offered for tool in tools)
    lacking = f"a provider or a key that is not set, such as FMP_API_KEY. {saved_settings.WHERE}"
    legend = f" The {withheld} marked * need {lacking}" if withheld else ""
    click.echo(f"Tools: {len(tools)}.{legend}", err=True)
