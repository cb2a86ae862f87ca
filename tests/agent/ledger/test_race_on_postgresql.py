"""SQLite lets one writer in at a time. On PostgreSQL only the ledger's own locks keep racers apart."""

import os
import subprocess
import sys
from decimal import Decimal

from tests.support.messages import say
from tests.support.services import query
from tests.support.site import wait_until

RACER = """
import asyncio, sys
from vquant.startup import migrate, setup_django
setup_django()
migrate()
from django.contrib.auth.models import User
from agent import runs
from agent.loop.rounds import play
from agent.models import Budget

user = User.objects.get_or_create(username="analyst")[0]

async def race(racers):
    await asyncio.gather(*(play(run.id) for run in racers))

for scope in sys.stdin:
    asyncio.run(race([runs.ask(scope, owner_id=user.id) for _ in range(10)]))
"""


def test_twenty_runs_in_two_processes_racing_for_the_last_dollar_spend_no_more_than_it(claude, postgres):
    url = postgres.new_database()
    environment = os.environ | {"DATABASE_URL": url, "VQUANT_WEB_SEARCH": "off"}
    claude.script = lambda request: say("Yes.", usage={"output_tokens": 12_000})
    command = [sys.executable, "-P", "-c", RACER]
    racers = [subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, bufsize=0) for _ in range(2)]

    def race(name):
        for racer in racers:
            racer.stdin.write(f"{name}\n".encode())
        over = "SELECT status FROM agent_run WHERE question = %s AND finished_at IS NOT NULL"
        wait_until(lambda: query(url, "SELECT to_regclass('agent_run')") != [(None,)], 120)
        wait_until(lambda: len(query(url, over, name)) == 20, 200)
        return {status for (status,) in query(url, over, name)}

    try:
        assert race("unlimited") == {"done"}
        for scope in ("user", "site"):
            query(url, "TRUNCATE agent_ledgerentry, agent_budget")
            query(url, "INSERT INTO agent_budget (scope, limit_usd) VALUES (%s, 1)", scope)
            assert race(scope) == {"done", "over_budget"}
            assert Decimal("0.9") < query(url, "SELECT sum(cost_usd) FROM agent_ledgerentry")[0][0] <= 1
    finally:
        for racer in racers:
            racer.kill()
            racer.wait()
