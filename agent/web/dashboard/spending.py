"""What the selected model calls cost: in all, in groups, and one by one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F, Max

from agent.ledger.sums import SUMS, Amount, DollarSum, Spend
from agent.models.ledger import COUNTS
from agent.web.dashboard.selection import NOBODY, NOBODYS_NAME, Selection
from agent.web.dashboard.tables import AdminTable, Column

GROUPS = ("day", "model", "purpose", "user")
COUNT_TITLES = dict(zip(COUNTS, ("Input", "Output", "Cache read", "Cache write", "Searches"), strict=True))


@dataclass(frozen=True)
class Group:
    key: Any
    label: Any
    spend: Spend


class Spending:
    """One pass over the ledger, from which every total and breakdown is added up, so that they all agree."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self._sums = list(selection.entries().values_list(*GROUPS).annotate(**SUMS))
        self.total = Spend.adding([row[len(GROUPS) :] for row in self._sums])

    def by(self, *groups: str) -> dict[Any, Spend]:
        key, sums = itemgetter(*map(GROUPS.index, groups)), defaultdict(list)
        for row in self._sums:
            sums[key(row)].append(row[len(GROUPS) :])
        return {name: Spend.adding(rows) for name, rows in sums.items()}

    def table(self, group: str) -> AdminTable:
        spends = self.by(group)
        if group == "user":
            names = usernames()
            rows = [Group(key or NOBODY, names.get(key, NOBODYS_NAME), spend) for key, spend in spends.items()]
        else:
            rows = [Group(key, key, spend) for key, spend in spends.items()]
        if group == "day":
            rows.sort(key=lambda row: row.key, reverse=True)
        else:
            rows.sort(key=lambda row: (-row.spend.known_cost, -row.spend.tokens, row.label))

        def link(row: Group) -> str:
            narrowed = {"start": row.key, "end": row.key} if group == "day" else {group: row.key}
            return self.selection.url("admin_calls", **narrowed)

        return AdminTable(f"Cost by {group}", [Column(group, group.title(), "label", text=True), *_sums(link)], rows)


def usernames() -> dict[int | None, str]:
    return dict(User.objects.values_list("id", "username"))


def _sums(link: Callable[[Group], str]) -> list[Column]:
    return [
        Column("cost_usd", "Cost", "spend.cost", link),
        Column("calls", "Calls", "spend.calls"),
        Column("unpriced_calls", value="spend.unpriced_calls"),
        Column("tokens", "Tokens", "spend.tokens"),
        *(Column(name, title, f"spend.{name}") for name, title in COUNT_TITLES.items()),
        Column("cache_hit_rate", "Cache hits", "spend.cache_hit_rate"),
        Column("cache_saving_usd", "Saved", "spend.cache_saving"),
    ]


def dearest_runs(selection: Selection, only: int | None = None) -> AdminTable:
    """With `only`, the dearest few are found by cost alone, which is much quicker than summing all of every run."""
    entries, names = selection.entries(), usernames()
    dearest_first = (F("known_cost").desc(nulls_last=True), "run_id")
    if only:
        ranked = entries.values("run_id").annotate(known_cost=DollarSum("cost_usd")).order_by(*dearest_first)
        entries = entries.filter(run_id__in=[row["run_id"] for row in ranked[:only]])
    columns = [
        Column("run", "Run", "key", text=True),
        Column("user", "User", "label", text=True),
        *_sums(lambda row: selection.url("admin_calls", run=row.key)),
    ]
    rows = entries.values_list("run_id").annotate(payer=Max("user"), **SUMS).order_by(*dearest_first)
    return AdminTable(
        "Dearest runs",
        columns,
        rows,
        lambda row: Group(row[0], names.get(row[1], NOBODYS_NAME), Spend.adding([row[2:]])),
    )


def calls(selection: Selection, run_link: Callable[[Any], str] | None = None) -> AdminTable:
    def saving(call: Any) -> Amount:
        return Amount(None if call.cost_usd is None else call.cache_saving_usd)

    columns = [
        Column("time_utc", "Time (UTC)", "created_at", text=True),
        Column("user", "User" if selection.user is None else "", lambda c: c.user__username or NOBODYS_NAME, text=True),
        Column("cost_usd", "Cost", lambda call: Amount(call.cost_usd)),
        Column("run", "Run", "run_id", run_link, text=True),
        Column("model", "Model", text=True),
        Column("purpose", "Purpose", text=True),
        Column("outcome", "Outcome", text=True),
        *(Column(name, title) for name, title in COUNT_TITLES.items()),
        Column("estimated", "Estimated"),
        Column("cache_saving_usd", value=saving),
        Column("counted_usd"),
        Column("step"),
        Column("attempt"),
    ]
    fields = ("created_at", "user__username", "run_id", "model", "purpose", "outcome", "step", "attempt", "estimated")
    money = ("cost_usd", "cache_saving_usd", "counted_usd")
    rows = selection.entries().order_by("-day", "-id").values_list(*fields, *money, *COUNTS, named=True)
    return AdminTable("Model calls", columns, rows)
