"""Plain SQL, for the few statements that every round of a run, or every open page, repeats.

The ORM takes several times as long to build such a statement as the database takes to run it.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, TypeVar
from uuid import UUID

from django.db import connection
from django.db.models import Model

M = TypeVar("M", bound=Model)


def execute(statement: str, *parameters: Any) -> list[tuple[Any, ...]]:
    """Returns the rows, as the driver gives them. SQLite gives a UUID as its 32 digits."""
    with connection.cursor() as cursor:
        cursor.execute(statement, _adapted(parameters))
        return cursor.fetchall() if cursor.description else []


def instances(model: type[M], clauses: str, *parameters: Any, columns: str = "*") -> list[M]:
    query = f"SELECT {columns} FROM {model._meta.db_table} {clauses}"
    return list(model._default_manager.raw(query, _adapted(parameters)))


def placeholders(values: Collection[Any]) -> str:
    return ", ".join(["%s"] * len(values))


def locking() -> str:
    """Ends a SELECT whose rows stay locked. On SQLite a transaction has the whole database to itself."""
    return "FOR NO KEY UPDATE" if connection.vendor == "postgresql" else ""


def _adapted(parameters: Collection[Any]) -> list[Any]:
    native = connection.features.has_native_uuid_field
    return [each.hex if isinstance(each, UUID) and not native else each for each in parameters]
