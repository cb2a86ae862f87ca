"""One process at a time may write to a run: the one that claimed it last.

A claim raises the run's lease number, and each write locks the run and checks that number. So a worker that was taken
for dead, and wakes up after its run was adopted, changes nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple, ParamSpec, TypeVar
from uuid import UUID

from django.db import transaction
from django.db.models import F

from agent.database import sql
from agent.database.threads import db, writes
from agent.models import Run

P = ParamSpec("P")
T = TypeVar("T")


class Lease(NamedTuple):
    run_id: UUID
    number: int


class Superseded(Exception):
    """The run was adopted, closed or deleted by another process."""


current: ContextVar[Lease | None] = ContextVar("lease", default=None)


@writes
@transaction.atomic
def claim(run_id: UUID) -> Lease | None:
    run = Run.objects.filter(id=run_id, status__in=Run.ACTIVE)
    if not run.update(lease=F("lease") + 1, heartbeats=F("heartbeats") + 1):
        return None
    return Lease(run_id, run.values_list("lease", flat=True).get())


def lock_held(leases: set[Lease]) -> set[Lease]:
    """The leases that have not been superseded. Their runs stay locked until the transaction ends."""
    return _held(leases, f"ORDER BY id {sql.locking()}")


def held_and_not_stopped(leases: set[Lease]) -> set[Lease]:
    return _held(leases, "AND NOT stop_requested")


def _held(leases: set[Lease], clause: str) -> set[Lease]:
    if not leases:
        return set()
    query = f"SELECT id, lease, status FROM agent_run WHERE id IN ({sql.placeholders(leases)}) {clause}"
    rows = sql.execute(query, *(lease.run_id for lease in leases))
    return leases & {Lease(UUID(str(run_id)), number) for run_id, number, status in rows if status in Run.ACTIVE}


@writes
def under_lease(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Do database work in one transaction, or raise Superseded. Outside a run there is no lease to check."""
    with transaction.atomic():
        if (lease := current.get()) and not lock_held({lease}):
            raise Superseded
        return function(*args, **kwargs)


async def db_under_lease(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    return await db(under_lease, function, *args, **kwargs)
