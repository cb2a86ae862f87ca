"""Runs, tools, sessions and providers, as figures. No question, title, argument or answer is read here."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

from django.db.models import (
    Avg,
    Count,
    DateField,
    FloatField,
    Func,
    Max,
    OuterRef,
    Q,
    Subquery,
    Sum,
)
from django.urls import reverse
from django.utils import timezone

from agent.ledger.sums import SUMS, Amount
from agent.market.allowance import usage_today
from agent.market.routing import Market
from agent.models import LedgerEntry, Run
from agent.web.dashboard.selection import NOBODY, NOBODYS_NAME, Selection
from agent.web.dashboard.tables import Action, AdminTable, Column
from agent.web.tags import duration


# On SQLite, Django's own date arithmetic calls back into Python for each row.
class Day(Func):
    template = "CAST(%(expressions)s AT TIME ZONE 'UTC' AS date)"
    output_field = DateField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="substr(%(expressions)s, 1, 10)", **extra)


class SecondsBetween(Func):
    template, arg_joiner = "CAST(EXTRACT(EPOCH FROM %(expressions)s) AS double precision)", " - "
    output_field = FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "round((julianday(%(expressions)s)) * 86400, 3)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") - julianday(", **extra)


RUN_SECONDS = SecondsBetween("finished_at", "created_at")


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


class Activity:
    def __init__(self, selection: Selection) -> None:
        runs = selection.runs()
        sums = runs.values_list(Day("created_at"), "status").annotate(
            count=Count("*"), numbers=Sum("claims_total"), verified=Sum("claims_verified")
        )
        self.by_day_and_status = {(day, status): count for day, status, count, _, _ in sums}
        self.by_status: Counter[str] = Counter()
        for (_, status), count in self.by_day_and_status.items():
            self.by_status[status] += count
        self.runs = self.by_status.total()
        self.finished = self.runs - sum(self.by_status[status] for status in Run.ACTIVE)
        self.error_rate = _share(self.by_status[Run.Status.FAILED], self.finished)
        self.numbers, self.verified = sum(row[3] for row in sums), sum(row[4] for row in sums)
        self.verified_share = _share(self.verified, self.numbers)
        self.users = runs.aggregate(users=Count("session__owner", distinct=True))["users"]
        done = runs.filter(status=Run.Status.DONE, finished_at__isnull=False)
        self._seconds = sorted(done.values_list(RUN_SECONDS, flat=True))

    def seconds(self, percentile: int) -> float | None:
        """Of the runs that ended in an answer, by nearest rank."""
        return self._seconds[math.ceil(len(self._seconds) * percentile / 100) - 1] if self._seconds else None


def runs(selection: Selection) -> AdminTable:
    def cost(run: Any) -> Amount:
        return Amount.of(run.known_cost, run.model_calls or 0, run.priced_calls or 0)

    def whole_run(route: str, run: Any) -> str:
        return Selection(run.created_at.date(), timezone.localdate(), run=run.id).url(route)

    def stop(run: Any) -> Action | None:
        return Action("Stop", reverse("admin_stop_run", args=[run.id])) if run.status in Run.ACTIVE else None

    columns = [
        Column("started_utc", "Started (UTC)", "created_at", text=True),
        Column("user", "User", lambda run: run.session__owner__username or NOBODYS_NAME, text=True),
        Column("status", "Status", show=lambda status: Run.Status(status).label, text=True),
        Column("cost_usd", "Cost", cost, lambda run: whole_run("admin_calls", run)),
        Column("unpriced_calls", value=lambda run: (run.model_calls or 0) - (run.priced_calls or 0)),
        Column("seconds", "Time", "elapsed", lambda run: whole_run("admin_tool_calls", run), duration),
        Column("verified_numbers", "Verified", "claims_verified"),
        Column("numbers", "Numbers", "claims_total"),
        Column("run", "Run", "id", text=True),
        Column("session", "Session", "session_id", text=True),
        Column("error", "Error", text=True),
    ]
    ledger = LedgerEntry.objects.filter(run_id=OuterRef("id")).values("run_id")
    wanted = {"model_calls": "calls", "priced_calls": "priced_calls", "known_cost": "known_cost"}
    sums = {name: Subquery(ledger.annotate(total=SUMS[total]).values("total")) for name, total in wanted.items()}
    fields = ("id", "session_id", "created_at", "status", "error", "claims_verified", "claims_total", "elapsed")
    rows = selection.runs().annotate(elapsed=RUN_SECONDS, **sums).order_by("-created_at", "id")
    title = "Running now" if selection.status == "active" else "Runs"
    return AdminTable(
        title, columns, rows.values_list(*fields, "session__owner__username", *sums, named=True), action=stop
    )


def active_users(selection: Selection) -> AdminTable:
    columns = [
        Column("user", "User", "session__owner__username", text=True),
        Column("runs", "Runs", link=lambda row: selection.url("admin_runs", user=row.session__owner)),
        Column("failed_runs", "Failed"),
        Column("last_run_utc", "Last run (UTC)"),
    ]
    owned = selection.runs().filter(session__owner__isnull=False)
    rows = owned.values("session__owner", "session__owner__username").annotate(
        runs=Count("*"), failed_runs=Count("id", filter=Q(status=Run.Status.FAILED)), last_run_utc=Max("created_at")
    )
    fields = ("session__owner", "session__owner__username", "runs", "failed_runs", "last_run_utc")
    return AdminTable(
        "Active users", columns, rows.order_by("-runs", "session__owner").values_list(*fields, named=True)
    )


def tools(selection: Selection) -> dict[str, AdminTable]:
    """The slowest and the most failing, from one query."""
    columns = [
        Column("tool", "Tool", "name", text=True),
        Column("calls", "Calls", link=lambda row: selection.url("admin_tool_calls", tool=row.name)),
        Column("mean_seconds", "Mean", show=duration),
        Column("longest_seconds", "Longest", show=duration),
        Column("failures", "Failures", link=lambda row: selection.url("admin_tool_calls", tool=row.name, failed=True)),
        Column("failure_rate", "Rate", lambda row: row.failures / row.calls),
    ]
    sums = {
        "calls": Count("*"),
        "mean_seconds": Avg("seconds"),
        "longest_seconds": Max("seconds"),
        "failures": Count("failed", filter=Q(failed=True)),
    }
    rows = list(selection.tool_calls().values("name").annotate(**sums).values_list("name", *sums, named=True))
    failing = sorted((row for row in rows if row.failures), key=lambda row: (-row.failures, row.calls, row.name))
    return {
        "slowest": AdminTable("Slowest tools", columns, sorted(rows, key=lambda row: (-row.mean_seconds, row.name))),
        "failing": AdminTable("Most failing tools", columns, failing),
    }


def tool_calls(selection: Selection) -> AdminTable:
    columns = [
        Column("time_utc", "Time (UTC)", "created_at", text=True),
        Column("tool", "Tool", "name", text=True),
        Column("seconds", "Time", show=duration),
        Column("failed", "Failed"),
        Column("user", "User", lambda call: call.run__session__owner__username or NOBODYS_NAME, text=True),
        Column("run", "Run", "run_id", text=True),
    ]
    fields = ("created_at", "name", "seconds", "failed", "run__session__owner__username", "run_id")
    rows = selection.tool_calls().order_by("-created_at", "-id").values_list(*fields, named=True)
    return AdminTable("Tool calls", columns, rows)


def sessions(selection: Selection) -> AdminTable:
    def owner(session: Any) -> str:
        return session.owner__username or NOBODYS_NAME

    def remove(session: Any) -> Action:
        warning = f"Remove session {session.id.hex[:8]} of {owner(session)}, with its reports, files and share links?"
        return Action("Remove", reverse("admin_remove_session", args=[session.id]), f"{warning} Its cost stays.")

    columns = [
        Column("session", "Session", "id", text=True),
        Column("user", "User", owner, lambda row: selection.url("admin_sessions", user=row.owner or NOBODY), text=True),
        Column("runs", "Runs", "run_count"),
        Column("started_utc", "Started (UTC)", "created_at"),
        Column("last_used_utc", "Last used (UTC)", "updated_at"),
    ]
    counted = Run.objects.filter(session=OuterRef("id")).order_by().values("session").annotate(count=Count("*"))
    rows = selection.sessions().annotate(run_count=Subquery(counted.values("count"))).order_by("-updated_at", "id")
    fields = ("id", "owner", "owner__username", "run_count", "created_at", "updated_at")
    return AdminTable("Sessions", columns, rows.values_list(*fields, named=True), action=remove)


def providers() -> AdminTable:
    columns = [
        Column("provider", "Provider", text=True),
        Column("allowance", "Allowance", show=lambda rate: rate or "no limit", text=True),
        Column("requests", "Requests"),
        Column("cache_hits", "Cache hits"),
    ]
    return AdminTable("Data providers today", columns, usage_today(Market().providers))
