from __future__ import annotations

import asyncio
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from agent.saved_settings import WHERE
from vquant.startup import check_database, migrate, read_saved_settings, setup_django

if TYPE_CHECKING:
    from vquant.trials import Finding


@click.command("doctor")
@click.option("--try-model", is_flag=True, help="Make one real, tiny call to the model. It costs a cent or so.")
@click.option("--try-data", is_flag=True, help="Make one real request each to the SEC, FMP and FRED, where set up.")
def command(try_model: bool, try_data: bool) -> None:
    """Show what works here, and how to mend the rest. Unless asked, it makes no request to a model or a provider."""
    setup_django()
    marks = {True: click.style("ok", fg="green"), False: click.style("!!", fg="red"), None: "--"}
    for check in (_storage, lambda: _model(try_model), lambda: _providers(try_data), _sandbox, _exports):
        for works, subject, found in check():
            click.echo(f"{marks[works]}  {subject:<12} {found}")


def _storage() -> Iterator[Finding]:
    from django.conf import settings
    from django.db import Error, connection

    from agent import disk

    yield True, "Data folder", str(settings.HOME)
    warning = disk.warning()
    yield not warning, "Disk", warning or f"{disk.free_bytes() / 2**30:,.1f} GB free"
    try:
        connection.ensure_connection()
    except Error as error:
        yield False, "Database", f"{' '.join(str(error).split())} Check DATABASE_URL."
    else:
        yield True, "Database", connection.display_name
        for fault in read_saved_settings():
            yield False, "Settings", fault


def _model(try_model: bool) -> Iterator[Finding]:
    from agent.config import Config

    config = Config()
    if not config.has_model:
        yield None, "Model", f"None, so the built-in analyst answers. Claude needs ANTHROPIC_API_KEY. {WHERE}"
        return
    from agent.loop.endpoint import find_endpoint

    endpoint = asyncio.run(find_endpoint(config))
    paid = f"{config.model}, with a budget of ${config.run_budget_usd} a run"
    yield True, "Model", f"A local model at {endpoint.host}, at no charge" if endpoint.local else paid
    if try_model:
        from vquant import trials

        check_database()
        migrate()
        yield asyncio.run(trials.try_model())
    else:
        yield None, "Model call", "Not tried. `vquant doctor --try-model` makes one real call, for a cent or so."


def _providers(try_data: bool) -> Iterator[Finding]:
    from agent.market.routing import Market
    from agent.tools.toolbox import all_tools, offered_tools

    market = Market()
    names = [provider.name for provider in market.providers]
    yield bool(names), "Providers", f"{', '.join(names)}: {len(offered_tools(market))} of {len(all_tools())} tools"
    if not market.config.fmp_api_key:
        yield None, "FMP", f"No key. FMP_API_KEY adds estimates, transcripts, calendars and more. {WHERE}"
    if "sec" in names and not market.config.contact:
        yield False, "SEC", f"It may refuse callers with no contact address. Set VQUANT_CONTACT. {WHERE}"
    if try_data:
        from vquant import trials

        yield from (trials.try_sec(), trials.try_fmp(), trials.try_fred())


def _sandbox() -> Iterator[Finding]:
    from sandbox.guide import installed_names
    from sandbox.levels import WHAT_IS_OFF, isolation

    found = isolation()
    yield (
        found.isolated,
        "Sandbox",
        " ".join(filter(None, [f"{found.level}.", found.reason, found.warning, found.remedy])),
    )
    if found.on:
        yield True, "Python", ", ".join(installed_names())
    else:
        yield None, "Python", WHAT_IS_OFF


def _exports() -> Iterator[Finding]:
    from reports.exports import programs

    for program in programs():
        yield bool(program.path), program.name, program.path or f"Needed for {program.needed_for}. {program.remedy}"
