"""The dashboard on a thousand ledger rows and on a million, on SQLite and on PostgreSQL.

All rows fall in the 30 days shown, from 100 users and three models. For every ten model calls there is a run with a
report and a tool call. Each page is asked for once to load its templates, and then timed once at each size, through
Django's test client. The target is that a page makes no more queries on the large ledger than on the small one.
"""

import os
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta

from benchmarks.reporting import report
from vquant.startup import migrate, setup_django

SIZES = (1_000, 1_000_000)
START, DAYS, USERS = date(2025, 6, 1), 30, 100
PERIOD = f"?start={START}&end={START + timedelta(DAYS - 1)}"
PAGES = ("/admin/", "/admin/calls/", "/admin/runs/", "/admin/spending/run/", "/accounts/spending/")


def copy(template, numbers: range, **columns: str) -> None:
    """One copy of a row for each number `n`, with the given columns as SQL."""
    from django.db import connection

    table, quote = template._meta.db_table, connection.ops.quote_name
    names = [f.column for f in template._meta.concrete_fields if not f.primary_key or f.column in columns]
    values = ", ".join(columns.get(name, quote(name)) for name in names).replace("%", "%%")
    with connection.cursor() as cursor:
        cursor.execute(
            "WITH RECURSIVE numbers(n) AS (SELECT CAST(%s AS bigint) UNION ALL SELECT n + 1 FROM numbers WHERE n < %s) "
            f"INSERT INTO {table} ({', '.join(map(quote, names))}) SELECT {values} "
            f"FROM numbers, (SELECT * FROM {table} WHERE id = %s) AS template",
            [numbers[0], numbers[-1], template._meta.pk.get_db_prep_value(template.pk, connection)],
        )


def grow(templates, first: int, last: int) -> None:
    from django.db import connection, transaction

    sqlite = connection.vendor == "sqlite"

    def uuid(number: str) -> str:
        return f"printf('%032d', {number})" if sqlite else f"CAST(lpad(CAST({number} AS text), 32, '0') AS uuid)"

    def moment(share: str, extra: str = "0") -> str:
        seconds = f"(({share}) - {first}) * {(DAYS - 1) * 86_400} / {last - first} + {extra}"
        if sqlite:
            return f"datetime('{START}', ({seconds}) || ' seconds')"
        return f"TIMESTAMPTZ '{START} 00:00Z' + ({seconds}) * INTERVAL '1 second'"

    session, run, call, entry = templates
    runs = range(first // 10, last // 10)
    with transaction.atomic():
        with connection.cursor() as cursor:  # Only the loading is hurried: no page is timed under these.
            cursor.execute("PRAGMA cache_size = -500000" if sqlite else "SET LOCAL session_replication_role = replica")
        copy(session, runs, id=uuid("n"), owner_id=f"1 + n % {USERS}", updated_at=moment("n * 10"))
        status = "CASE WHEN n % 25 = 0 THEN 'failed' ELSE 'done' END"
        times = {"created_at": moment("n * 10"), "finished_at": moment("n * 10", "20 + n % 90")}
        copy(run, runs, id=uuid("n"), session_id=uuid("n"), status=status, **times)
        tool = {"name": "'tool_' || n % 40", "seconds": "n % 47 / 10.0", "failed": "n % 31 = 0"}
        copy(call, runs, run_id=uuid("n"), created_at=moment("n * 10"), **tool)
        copy(
            entry,
            range(first, last),
            run_id=uuid("n / 10"),
            attempt="n % 10",
            user_id=f"1 + n / 10 % {USERS}",
            model="'model-' || n / 10 % 3",
            purpose="CASE n % 10 WHEN 8 THEN 'summary' WHEN 9 THEN 'slides' ELSE 'answer' END",
            cost_usd="0.01000001 * (n % 10)",
            created_at=moment("n"),
            day=f"date({moment('n')})",
        )
    if not sqlite:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")
    connection.close()
    connection.connect()


def make_templates():
    from django.contrib.auth.models import User

    from agent.models import LedgerEntry, Session

    User.objects.bulk_create(User(id=n, username=f"analyst{n}", is_staff=n == 1) for n in range(1, USERS + 1))
    session = Session.objects.create(title="Template")
    run = session.runs.create(status="done", answer="x" * 1_000, claims_total=40, claims_verified=38)
    message = session.messages.create(run=run, step="1", role="assistant", content=[])
    call = run.calls.create(message=message, arguments={}, reply="x" * 300)
    tokens = {"input_tokens": 900, "output_tokens": 700, "cache_read_tokens": 9_000, "cache_write_tokens": 1_200}
    return session, run, call, LedgerEntry.objects.create(run_id=run.id, step="1", attempt=1, **tokens)


def visit(client, path: str, rows: int) -> tuple[float, int]:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    with CaptureQueriesContext(connection) as queries:
        started = time.perf_counter()
        response = client.get(path + PERIOD, headers={"host": "localhost"})
        seconds = time.perf_counter() - started
    assert response.status_code == 200
    assert path != "/admin/" or f"{rows:,} model calls" in response.text
    return seconds, len(queries)


def measure() -> None:
    setup_django()
    migrate()
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client

    name, templates, client, visits = connection.display_name, make_templates(), Client(), []
    client.force_login(User.objects.get(id=1))
    for path in PAGES:
        visit(client, path, 0)
    for first, last in zip((0, *SIZES), SIZES, strict=False):
        grow(templates, first, last)
        visits.append({path: visit(client, path, last) for path in PAGES})
    few, many = visits
    for path in PAGES:
        times = f"{few[path][0]:.3f} s on {SIZES[0]:,} rows, {many[path][0]:.3f} s on {SIZES[1]:,}"
        report(
            f"{name} {path} ({times}; {few[path][1]} queries): extra queries", many[path][1] - few[path][1], at_most=0
        )


def main() -> None:
    from tests.support.services import Postgres

    with tempfile.TemporaryDirectory() as home, Postgres() as postgres:
        for url in ("", postgres.new_database()):
            settings = {"VQUANT_HOME": home, "VQUANT_PROVIDERS": "sample", "DATABASE_URL": url, "REDIS_URL": ""}
            command = [sys.executable, "-m", "benchmarks.dashboard", "--measure-one"]
            subprocess.run(command, env=os.environ | settings, check=True)


if __name__ == "__main__":
    (measure if sys.argv[1:] == ["--measure-one"] else main)()
