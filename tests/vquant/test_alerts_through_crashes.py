"""Two workers on PostgreSQL, and the one that fires a price alert killed before it can record that."""

import contextlib

import psycopg
import pytest

from tests.support.processes import python
from tests.support.services import Worker, query
from tests.support.site import wait_until
from tests.support.watching import serve_price

pytestmark = pytest.mark.timeout(300)
SET_UP = """
from vquant.startup import migrate, setup_django
setup_django(); migrate()
from django.contrib.auth.models import User
from agent.monitoring import alerts
from agent.runs import engine
engine.migrate()
user = User.objects.create_user("ada")
alerts.create(user.id, symbol="ACME", kind="price", level=110)
alerts.create(user.id, symbol="ACME", kind="move", percent=5)
"""
HALT = """CREATE FUNCTION halt() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN PERFORM pg_advisory_xact_lock_shared(1, 1); RETURN NULL; END $$;
CREATE TRIGGER halt AFTER INSERT ON agent_inboxentry FOR EACH ROW EXECUTE FUNCTION halt();
SELECT pg_advisory_lock(1, 1)"""
HALTED = """SELECT usename FROM pg_locks JOIN pg_stat_activity USING (pid)
WHERE locktype = 'advisory' AND classid = 1 AND NOT granted"""


def test_an_alert_fires_once_though_its_worker_is_killed(postgres, mirror, tmp_path):
    url = postgres.new_database()
    serve_price(mirror, "ACME", 100, 101)
    python("-c", SET_UP, DATABASE_URL=url)
    serve_price(mirror, "ACME", 100, 112)
    shared = {"VQUANT_TICK_SECONDS": "1", "VQUANT_CHECK_SECONDS": "1", "VQUANT_SANDBOX": "off"}
    with psycopg.connect(url, autocommit=True) as gate, contextlib.ExitStack() as stack:
        gate.execute(HALT)
        workers = {}
        for name in ("alerts_one", "alerts_two"):
            gate.execute(f"CREATE ROLE {name} LOGIN SUPERUSER")
            own = {"DATABASE_URL": url.replace("vquant@", f"{name}@"), "VQUANT_HOME": str(tmp_path / name)}
            workers[name] = stack.enter_context(Worker(**shared, **own, VQUANT_STORAGE=str(tmp_path)))
        [(halted,)] = wait_until(lambda: gate.execute(HALTED).fetchall(), 120)
        workers[halted].stop()
        gate.execute("SELECT pg_advisory_unlock(1, 1)")
        [(fired,), *_] = wait_until(lambda: query(url, "SELECT now() FROM agent_inboxentry"), 120)
        wait_until(lambda: query(url, "SELECT 1 FROM agent_marketcheck WHERE checked_at > %s", fired), 120)
    assert query(url, "SELECT count(*) FROM agent_inboxentry") == [(2,)]
    assert query(url, "SELECT firings FROM agent_alert") == [(1,), (1,)]
