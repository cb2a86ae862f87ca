"""Bring Django up for a command."""

import atexit
import contextlib
import gc
import os
import time
import weakref
from collections.abc import Iterator
from typing import Any

import click
import django
import filelock
from django.conf import settings
from django.core.management import call_command
from django.db import Error, connection
from django.db.backends.signals import connection_created
from django.db.migrations.executor import MigrationExecutor

# Any number will do, so long as every process uses the same.
SCHEMA_LOCK = 0x5651


def setup_django() -> None:
    if not settings.configured:
        os.environ["DJANGO_SETTINGS_MODULE"] = "vquant.settings"
    django.setup()


def collect_little_garbage() -> None:
    """For a command that ends soon. Taking its objects apart at exit would add a fifth to its time."""
    opened: weakref.WeakSet[Any] = weakref.WeakSet()
    connection_created.connect(lambda connection, **unused: opened.add(connection), weak=False)
    gc.set_threshold(500_000)

    @atexit.register
    def leave_objects_to_the_system() -> None:
        # SQLite moves its log into the database's own file when the last connection closes.
        for each in opened:
            if each.vendor == "sqlite" and each.connection:
                each.connection.close()
        gc.freeze()


def read_saved_settings() -> list[str]:
    """Returns what could not be read. It migrates nothing, and a database from before the Settings page has none."""
    setup_django()
    from agent.database.settings import load
    from agent.models import SavedSetting

    try:
        check_database()
        return list(load().values()) if SavedSetting._meta.db_table in connection.introspection.table_names() else []
    except (Error, click.ClickException) as error:
        return [f"What was saved on the Settings page is not used. {' '.join(str(error).split())}"]


def migrate() -> None:
    with schema_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        _share_secret_key()


@contextlib.contextmanager
def schema_lock() -> Iterator[None]:
    """Processes that start together, on this machine or on others, take turns."""
    with filelock.FileLock(settings.HOME / "locks" / "migrate"), contextlib.ExitStack() as held:
        if connection.vendor == "postgresql":
            direct = held.enter_context(_connect_directly())
            # Waiting inside a query would deadlock with a CREATE INDEX CONCURRENTLY, which waits for all queries.
            while direct.execute("SELECT pg_try_advisory_lock(%s)", [SCHEMA_LOCK]).fetchone() != (True,):
                time.sleep(0.1)
        yield


def check_database() -> None:
    if connection.vendor == "postgresql":
        _connect_directly().close()


def _connect_directly() -> Any:
    """Outside the pool, which would hide the cause of a failure behind a timeout."""
    import psycopg

    try:
        return psycopg.connect(**connection.get_connection_params(), autocommit=True)
    except psycopg.Error as error:
        cause = " ".join(str(error).split())
        raise click.ClickException(f"PostgreSQL cannot be used. Check DATABASE_URL. {cause}") from None


def _share_secret_key() -> None:
    """A generated key is the first process's. The others take it from the database."""
    from agent.models import Installation

    if settings.SECRET_KEY_FILE:
        shared = Installation.objects.get_or_create(id=1, defaults={"secret_key": settings.SECRET_KEY})[0].secret_key
        if shared != settings.SECRET_KEY:
            settings.SECRET_KEY = shared
            with filelock.FileLock(settings.HOME / "locks" / "secret-key"):
                settings.SECRET_KEY_FILE.write_text(shared)
