"""Run a tool as a new run would: with nothing in memory from an earlier one."""

from datetime import date

from agent.market.routing import Market
from agent.tools.toolbox import new_context


def run(tool, /, as_of=None, attachments=None, **arguments):
    market = Market(date.fromisoformat(as_of) if as_of else None)
    return new_context(market, attachments=attachments or {}).run(tool, arguments).result


def by_key(result):
    return {row["key"]: row for row in result.rows}


def asked(mirror, part=""):
    return [address for address, _ in mirror.requests if part in address]
