"""A backup: every table and every stored file in one zip, in a form that either database can read.

`manifest.json` gives the format, the last migration of each app, and each table's columns and row count.
`tables/TABLE.jsonl` has one JSON list for each row, and `files/` mirrors the storage. A restore rebuilds the schema as
it was, so a later release can read an earlier backup, and then migrates.
"""

from __future__ import annotations

import base64
import contextlib
import itertools
import json
import shutil
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from agent.models.fields import storable

FORMAT = 1
BATCH_ROWS = 500
# A row in one of these shows that an installation has been used.
SIGNS_OF_USE = ("auth_user", "agent_session", "agent_ledgerentry")
Migrations = list[tuple[str, str]]


class ArchiveError(Exception):
    pass


@dataclass(frozen=True)
class Contents:
    rows: int
    files: int


def write(target: IO[bytes]) -> Contents:
    """Safe while the site is in use. The tables are one moment's, and a file is always stored before its row."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with _snapshot():
            executor = MigrationExecutor(connection)
            migrations = _last_applied(executor)
            tables = {model._meta.db_table: _write_table(archive, model) for model in _models(executor, migrations)}
        files = sum(_write_file(archive, name) for name in _stored_files())
        archive.writestr("manifest.json", json.dumps({"format": FORMAT, "migrations": migrations, "tables": tables}))
    return Contents(sum(table["rows"] for table in tables.values()), files)


def restore(archive: zipfile.ZipFile) -> Contents:
    """Into an installation that was never used. If it fails, the database is as it was."""
    manifest = json.loads(archive.read("manifest.json"))
    migrations = [(app, name) for app, name in manifest["migrations"]]
    loader = MigrationExecutor(connection).loader
    if manifest["format"] > FORMAT or not set(migrations) <= set(loader.graph.nodes):
        raise ArchiveError("This backup was made by a newer VQuant. Upgrade, then restore it.")
    _refuse_if_used()
    with connection.constraint_checks_disabled(), transaction.atomic():
        _drop_tables()
        executor = MigrationExecutor(connection)
        executor.migrate(migrations)
        if connection.vendor == "postgresql":
            # Migrations make some foreign keys immediate, and tables are loaded in no particular order.
            connection.cursor().execute("SET CONSTRAINTS ALL DEFERRED")
        tables = _models(executor, migrations)
        rows = sum(_read_table(archive, model, **manifest["tables"][model._meta.db_table]) for model in tables)
        connection.check_constraints()
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), tables):
                cursor.execute(statement)
        files = [name for name in archive.namelist() if name.startswith("files/") and not name.endswith("/")]
        for name in files:
            default_storage.delete(name.removeprefix("files/"))
            with archive.open(name) as file:
                default_storage.save(name.removeprefix("files/"), File(file))
    return Contents(rows, len(files))


@contextlib.contextmanager
def _snapshot() -> Iterator[None]:
    """By hand, since on SQLite an atomic block would take the write lock."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _last_applied(executor: MigrationExecutor) -> Migrations:
    applied, nodes = executor.loader.applied_migrations, executor.loader.graph.node_map
    if not applied:
        raise ArchiveError("There is nothing to back up: this database is empty. Check VQUANT_HOME and DATABASE_URL.")
    if not set(applied) <= {*nodes, *(key for m in executor.loader.replacements.values() for key in m.replaces)}:
        raise ArchiveError("This database belongs to a newer VQuant. Back it up with that one.")
    known = [key for key in applied if key in nodes]
    return sorted(key for key in known if not any(c.key in applied and c.key[0] == key[0] for c in nodes[key].children))


def _models(executor: MigrationExecutor, migrations: Migrations) -> list[type[models.Model]]:
    state: Any = executor.loader.graph.make_state(migrations)
    return [model for model in state.apps.get_models(include_auto_created=True) if not model._meta.proxy]


def _write_table(archive: zipfile.ZipFile, model: type[models.Model]) -> dict[str, Any]:
    columns, count = [field.attname for field in model._meta.concrete_fields], 0
    with archive.open(f"tables/{model._meta.db_table}.jsonl", "w", force_zip64=True) as lines:
        rest = everything = model._base_manager.order_by("pk").values_list("pk", *columns)
        while rows := list(rest[:BATCH_ROWS]):
            lines.write("".join(json.dumps(row[1:], default=_as_text) + "\n" for row in rows).encode())
            count += len(rows)
            rest = everything.filter(pk__gt=rows[-1][0])
    return {"columns": columns, "rows": count}


def _as_text(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _stored_files(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files)
    for name in folders:
        yield from _stored_files(f"{folder}{name}/")


def _write_file(archive: zipfile.ZipFile, name: str) -> bool:
    """False where its session was deleted meanwhile."""
    try:
        with default_storage.open(name) as file, archive.open(f"files/{name}", "w", force_zip64=True) as copy:
            shutil.copyfileobj(file, copy)
    except FileNotFoundError:
        return False
    return True


def _refuse_if_used() -> None:
    with connection.cursor() as cursor:
        for table in set(SIGNS_OF_USE) & set(connection.introspection.table_names()):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                raise ArchiveError(
                    "This installation already holds data, and a restore never overwrites any. "
                    "Point DATABASE_URL at an empty database, or VQUANT_HOME at a new folder."
                )


def _drop_tables() -> None:
    ours = {*connection.introspection.django_table_names(), "django_migrations"}
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in ours & set(connection.introspection.table_names()):
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def _read_table(archive: zipfile.ZipFile, model: type[models.Model], columns: list[str], rows: int) -> int:
    """In plain SQL, since saving a model would renew its timestamps."""
    by_name, quote = {field.attname: field for field in model._meta.concrete_fields}, connection.ops.quote_name
    fields, table, count = [by_name[name] for name in columns], model._meta.db_table, 0
    names = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(table)} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    with archive.open(f"tables/{table}.jsonl") as lines, connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {quote(table)}")
        while batch := [json.loads(line) for line in itertools.islice(lines, BATCH_ROWS)]:
            cursor.executemany(insert, [[_for_database(*pair) for pair in zip(fields, r, strict=True)] for r in batch])
            count += len(batch)
    if count != rows:
        raise ArchiveError(f"The backup is damaged: {table} has {count:,} rows, and should have {rows:,}.")
    return count


def _for_database(field: models.Field, value: Any) -> Any:
    if isinstance(value, str) and isinstance(field, models.CharField | models.TextField):
        value = storable(value)
    return field.get_db_prep_save(field.to_python(value), connection)
