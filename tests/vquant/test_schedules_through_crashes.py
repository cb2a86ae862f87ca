"""Two workers on PostgreSQL, a real mail server, and a worker killed at each step from a new filing to its mail."""

import contextlib
import time

import psycopg
import pytest

from tests.support.mail import mail_server
from tests.support.processes import python
from tests.support.services import Worker, query
from tests.support.site import wait_until
from tests.support.watching import filing, serve_filed

pytestmark = pytest.mark.timeout(600)
SET_UP = """
from vquant.startup import migrate, setup_django
setup_django(); migrate()
from django.contrib.auth.models import User
from agent.monitoring import schedules
from agent.runs import engine
engine.migrate()
user = User.objects.create_user("ada", "ada@example.com")
schedules.create(user.id, task="recipe", recipe="fundamentals", repeat="filing", symbols="AAPL", mail=True)
"""
# Each is a write, in the order in which they happen. A trigger halts whoever makes it, until that worker is dead.
STEPS = {
    "the firing is stored": ("INSERT", "agent_firing", "true"),
    "the filing is marked as seen": ("UPDATE", "agent_marketcheck", "NEW.seen LIKE '%-000002%'"),
    "the run is enqueued": ("INSERT", "dbos.workflow_status", "NEW.name = 'run'"),
    "a tool's result is stored": ("INSERT", "agent_storedevidence", "true"),
    "the report is stored": ("INSERT", "agent_storedreport", "true"),
    "the inbox entry is made": ("INSERT", "agent_inboxentry", "true"),
    "the mail is claimed": ("UPDATE", "agent_inboxentry", "NEW.mail_attempts = 1"),
    "the mail is recorded as sent": ("UPDATE", "agent_inboxentry", "NEW.mail = 'sent'"),
}
HALT = """CREATE FUNCTION halt() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN PERFORM pg_advisory_xact_lock_shared(1, TG_ARGV[0]::int); RETURN NULL; END $$"""
HALTED = """SELECT pid, usename FROM pg_locks JOIN pg_stat_activity USING (pid)
WHERE locktype = 'advisory' AND classid = 1 AND objid = %s AND NOT granted"""


def test_a_new_filing_gives_one_run_and_one_inbox_entry_through_a_kill_at_every_step(postgres, mirror, tmp_path):
    url, old = postgres.new_database(), filing(1) | {"filingDate": "2025-01-31", "acceptanceDateTime": ""}
    serve_filed(mirror, old)
    python("-c", SET_UP, DATABASE_URL=url)
    with mail_server() as mail, psycopg.connect(url, autocommit=True) as gates, contextlib.ExitStack() as stack:
        gates.execute(HALT)
        for number, (event, table, condition) in enumerate(STEPS.values()):
            trigger = f"TRIGGER halt_{number} AFTER {event} ON {table} FOR EACH ROW WHEN ({condition})"
            gates.execute(f"CREATE {trigger} EXECUTE FUNCTION public.halt({number})")
            gates.execute(f"SELECT pg_advisory_lock(1, {number})")
        shared = dict.fromkeys(("VQUANT_TICK_SECONDS", "VQUANT_CHECK_SECONDS"), "1") | {
            "VQUANT_EMAIL_URL": mail.url,
            "VQUANT_ADOPT_AFTER": "3",
            "VQUANT_SANDBOX": "off",
            "VQUANT_STORAGE": str(tmp_path),
        }
        workers = {}
        for name in ("first", "second"):
            # A role of its own tells which worker a halted connection belongs to.
            gates.execute(f"CREATE ROLE {name} LOGIN SUPERUSER")
            own = {"DATABASE_URL": url.replace("vquant@", f"{name}@"), "VQUANT_HOME": str(tmp_path / name)}
            workers[name] = stack.enter_context(Worker(**shared, **own))
        for worker in workers.values():
            worker.wait()
        wait_until(lambda: query(url, "SELECT 1 FROM agent_marketcheck WHERE seen LIKE '%-000001%'"), 120)

        serve_filed(mirror, filing(2), old)
        for number, step in enumerate(STEPS):
            halted = wait_until(lambda number=number: gates.execute(HALTED, [number]).fetchall(), 120)
            killed = [workers[name] for name in {name for _, name in halted}]
            for worker in killed:
                worker.stop()
            for connection, _ in halted:
                gates.execute("SELECT pg_terminate_backend(%s, 10000)", [connection])
            assert len(mail.inbox) == (step == "the mail is recorded as sent"), step
            gates.execute(f"SELECT pg_advisory_unlock(1, {number})")
            for worker in killed:
                worker.start()
        # The dead worker's claim on the mail would lapse in five minutes.
        query(url, "UPDATE agent_inboxentry SET mail_at = now()")
        wait_until(lambda: query(url, "SELECT 1 FROM agent_inboxentry WHERE mail = 'sent'"), 120)
        finished = query(url, "SELECT now()")[0][0]
        wait_until(lambda: query(url, "SELECT 1 FROM agent_marketcheck WHERE checked_at > %s", finished), 120)
        time.sleep(1)

    assert query(url, "SELECT status, lease >= 3 FROM agent_run") == [("done", True)]
    assert query(url, "SELECT outcome FROM agent_firing") == [("done",)]
    [(title, text)] = query(url, "SELECT title, text FROM agent_inboxentry")
    assert title == "Show the financial statements of AAPL" and text.startswith("AAPL filed a 10-Q on ")
    # Only the last kill, between the server's acceptance and its record, repeats the mail.
    first, copy = mail.inbox
    assert (first["Message-ID"], first["To"]) == (copy["Message-ID"], "ada@example.com")
