"""What the agent proposed: showing it in full, and doing just that, once, when its user confirms it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone

from agent.loop.attachments import SessionFiles
from agent.models import Alert, Proposal, Run, Schedule
from agent.monitoring import alerts, recurrence, schedule_costs, schedules, watchlist
from agent.monitoring.portfolios import changes, limits, previews, typed

Status = Proposal.Status
REFUSALS = (watchlist.Refused, limits.Refused, schedules.BadSchedule, alerts.BadAlert)


@dataclass(frozen=True)
class Plan:
    """`details` are labelled texts, and `page` names the page on which the outcome shows.

    `prepare` does what is slow, such as reading a file, and returns what is to be done in the confirming transaction.
    """

    title: str
    page: str
    prepare: Callable[[], Callable[[], object]]
    details: list[tuple[str, str]] = field(default_factory=list)
    needs_zone: bool = False


def plan_of(proposal: Proposal, zone: str = "") -> Plan:
    """`zone` is the user's, for a schedule that names none. Raises one of REFUSALS where it could never be done."""
    run, terms = proposal.run, proposal.terms
    owner_id = run.session.owner_id
    assert owner_id is not None
    if proposal.kind == "schedule":
        return _schedule(run, owner_id, terms, zone)
    if proposal.kind == "portfolio":
        return _portfolio(run, owner_id, **terms)
    return _watch(owner_id, **terms) if proposal.kind == "watch" else _alert(alerts.checked(owner_id, **terms))


def confirm(proposal: Proposal, zone: str = "") -> None:
    """Of any number of clicks, one does the work. A refusal leaves the proposal open, and nothing saved."""
    if proposal.status != Status.OPEN:
        return
    plan = plan_of(proposal, zone)
    if plan.needs_zone and not zone:
        raise schedules.BadSchedule("Give your time zone, such as America/New_York.")
    carry_out = plan.prepare()
    with transaction.atomic():
        if _decide(proposal, Status.CONFIRMED, terms=proposal.terms | ({"zone": zone} if plan.needs_zone else {})):
            carry_out()


def dismiss(proposal: Proposal) -> None:
    _decide(proposal, Status.DISMISSED)


def _decide(proposal: Proposal, status: str, **fields: Any) -> bool:
    still_open = Proposal.objects.filter(id=proposal.id, status=Status.OPEN)
    return bool(still_open.update(status=status, decided_at=timezone.now(), **fields))


def _watch(owner_id: int, symbol: str, thesis: str, replacing: str) -> Plan:
    def save(name: str) -> None:
        watched, _ = watchlist.watch(owner_id, symbol, name)
        if thesis:
            watchlist.save_thesis(watched, thesis, replacing)

    def look_up() -> Callable[[], object]:
        return partial(save, watchlist.name_of(symbol))

    if not (thesis := watchlist.as_saved(thesis)):
        return Plan(f"Add {symbol} to your watchlist", "watchlist", look_up)
    details = [("Thesis", thesis), *[("It replaces", replacing)] * bool(replacing)]
    return Plan(f"Watch {symbol}, and save this as your thesis", "watchlist", look_up, details)


def _portfolio(run: Run, owner_id: int, name: str, file: str, holdings: str) -> Plan:
    def read() -> Callable[[], object]:
        data = SessionFiles(run.session_id)[file] if file else typed.as_csv(holdings)
        return partial(changes.save, previews.preview(owner_id, file or f"{changes.TYPED}.csv", data), name)

    attached = run.session.runs.filter(attachments__name=file).values_list("attachments__summary", flat=True)
    source = ("From your file", f"{file}: {attached.last() or ''}") if file else ("Holdings", holdings)
    return Plan(f"Save a new portfolio called “{name}”", "portfolios", read, [source])


def _schedule(run: Run, owner_id: int, terms: dict[str, Any], zone: str) -> Plan:
    needs_zone = not terms["zone"] and terms["repeat"] != Schedule.Repeat.FILING
    fields = terms | {"task": "refresh" if terms["report"] else "question", "zone": terms["zone"] or zone or "UTC"}
    if terms["report"] == "last":
        earlier = run.session.runs.filter(status=Run.Status.DONE, created_at__lte=run.created_at, claims_total__gt=0)
        fields["report"] = earlier.values_list("id", flat=True).last()
    schedule = schedules.checked(owner_id, **fields)
    when = recurrence.in_words(schedule)
    cost = schedule_costs.Estimator(owner_id).monthly(schedule)
    amount = "Not known" if cost.dollars is None else f"${cost.dollars:,.2f}"
    details = [
        ("What", schedules.task_in_words(schedule)),
        ("When", when.rpartition(", ")[0] if needs_zone else when),
        ("Results", _goes_to(schedule.mail)),
        ("Cost a month", f"{amount}: {cost.basis}"),
    ]
    return Plan("Add a schedule", "schedules", lambda: partial(schedules.add, schedule), details, needs_zone)


def _alert(alert: Alert) -> Plan:
    def add() -> Callable[[], object]:
        # This waits on providers, so it stays out of the transaction. Adding the same alert again adds nothing.
        saved = alerts.add(alert)
        return lambda: saved

    return Plan("Add an alert", "schedules", add, [("When", alerts.in_words(alert)), ("Notice", _goes_to(alert.mail))])


def _goes_to(mail: bool) -> str:
    return "In your inbox, and by mail" if mail else "In your inbox"
