"""SQLite lets one writer in at a time. On PostgreSQL only the ledger's own locks keep racers apart."""

import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

from tests.support.messages import say
from tests.support.services import query

COMMAND = [sys.executable, "-P", Path(__file__).with_name("racer.py")]


def test_runs_and_slides_in_two_processes_racing_for_the_last_dollar_spend_no_more_than_it(claude, postgres):
    url = postgres.new_database()
    environment = os.environ | {"DATABASE_URL": url, "VQUANT_WEB_SEARCH": "off"}
    claude.script = lambda request: say("Yes.", usage={"output_tokens": 12_000})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    racers = [subprocess.Popen(COMMAND, env=environment, **pipes) for _ in range(2)]

    def race(name, scope=None):
        """What the race cost, with a dollar in the budget of that scope."""
        if scope:
            query(url, "TRUNCATE agent_ledgerentry, agent_budget")
            query(url, "INSERT INTO agent_budget (scope, limit_usd) VALUES (%s, 1)", scope)
        for racer in racers:
            racer.stdin.write(f"{name} {scope}\n".encode())
        assert [racer.stdout.readline() for racer in racers] == [b"over\n"] * 2
        return query(url, "SELECT sum(cost_usd) FROM agent_ledgerentry")[0][0]

    def endings(scope):
        statuses = query(url, "SELECT status FROM agent_run WHERE question = %s", str(scope))
        assert len(statuses) == 20
        return {status for (status,) in statuses}

    try:
        race("questions")
        assert endings(None) == {"done"}
        for scope in ("user", "site"):
            assert Decimal("0.9") < race("questions", scope) <= 1
            assert endings(scope) == {"done", "over_budget"}

        assert Decimal("0.9") < race("slides", "site") <= 1
        assert query(url, "SELECT DISTINCT purpose, count(*) FROM agent_ledgerentry GROUP BY purpose, run_id") == [
            ("slides", 1)
        ]
        # A run's budget waits for no call in flight, and each reserves $0.32 to spend $0.24.
        assert Decimal("0.7") < race("slides_of_one_report", "run") <= 1
    finally:
        for racer in racers:
            racer.kill()
            racer.communicate()
