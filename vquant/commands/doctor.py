from __future__ import annotations

import asyncio
import uuid
from collections.abc import Iterator

import click

from vquant.startup import check_database, migrate, setup_django

# Whether it works (None where it is merely a choice), what it is, and what was found.
Finding = tuple[bool | None, str, str]


@click.command("doctor")
@click.option("--try-model", is_flag=True, help="Make one real, tiny call to the model. It costs a cent or so.")
def command(try_model: bool) -> None:
    """Show what works here, and how to mend the rest. Unless asked, it makes no request to a model or a provider."""
    setup_django()
    marks = {True: click.style("ok", fg="green"), False: click.style("!!", fg="red"), None: "--"}
    for check in (_storage, lambda: _model(try_model), _providers, _sandbox, _exports):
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


def _model(try_model: bool) -> Iterator[Finding]:
    from agent.config import Config

    config = Config()
    if not config.has_model:
        yield None, "Model", "None, so the built-in analyst answers. Put ANTHROPIC_API_KEY in .env for Claude."
        return
    yield True, "Model", f"{config.model}, with a budget of ${config.run_budget_usd} a run"
    if try_model:
        check_database()
        migrate()
        yield asyncio.run(_trial_call())
    else:
        yield None, "Model call", "Not tried. `vquant doctor --try-model` makes one real call, for a cent or so."


async def _trial_call() -> Finding:
    """It goes the way of every call, so it is in the ledger and its errors name the setting to mend."""
    from agent.config import Config
    from agent.ledger.entries import Charge, OverBudget
    from agent.loop import calls
    from agent.loop.endpoint import find_endpoint
    from agent.loop.model import ModelError
    from agent.models import LedgerEntry

    config = Config()
    endpoint = await find_endpoint(config)
    charge = Charge(uuid.uuid4(), None, "doctor", LedgerEntry.Purpose.ANSWER, config.model, endpoint.local)
    try:
        await calls.complete(endpoint, charge, "This is a test of the connection.", "Reply with the word OK.", 200)
    except (ModelError, OverBudget) as error:
        return False, "Model call", str(error)
    return True, "Model call", f"{config.model} answered at {endpoint.host}"


def _providers() -> Iterator[Finding]:
    from agent.market.routing import Market
    from agent.tools.toolbox import all_tools, offered_tools

    market = Market()
    names = [provider.name for provider in market.providers]
    yield bool(names), "Providers", f"{', '.join(names)}: {len(offered_tools(market))} of {len(all_tools())} tools"
    if not market.config.fmp_api_key:
        yield None, "FMP", "No key. FMP_API_KEY adds estimates, transcripts, calendars and more."
    if "sec" in names and not market.config.contact:
        yield False, "SEC", "It asks callers for a contact address, and may refuse without. Set VQUANT_CONTACT."


def _sandbox() -> Iterator[Finding]:
    from sandbox.guide import installed_names
    from sandbox.host import isolation

    found = isolation()
    yield (
        found.isolated,
        "Sandbox",
        " ".join(filter(None, [f"{found.level}.", found.reason, found.warning, found.remedy])),
    )
    if found.on:
        yield True, "Python", ", ".join(installed_names())


def _exports() -> Iterator[Finding]:
    from reports.exports import programs

    for program in programs():
        yield bool(program.path), program.name, program.path or f"Needed for {program.needed_for}. {program.remedy}"
