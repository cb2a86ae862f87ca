"""How a user's alerts stand: when each was last checked and what was found, or why it cannot be checked."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from agent.models import Alert, MarketCheck
from agent.monitoring import firing
from agent.monitoring.alerts import in_words
from agent.monitoring.filing_checks import FORMS
from agent.monitoring.price_alerts import has_moved, price_text
from agent.monitoring.schedules import filers_of
from sandbox.vocabulary.formatting import show

Kind = Alert.Kind
OVERDUE = timedelta(minutes=30)
NO_WORKER = "Its check is overdue. VQuant's worker is not running, has only just started, or cannot keep up."


@dataclass(frozen=True)
class Status:
    alert: Alert
    words: str
    problem: str
    checked_at: datetime | None
    found: str


def statuses(owner_id: int) -> list[Status]:
    """Those that cannot be checked come first."""
    own = list(
        Alert.objects.filter(owner_id=owner_id)
        .select_related("run")
        .defer("run__answer")
        .order_by("symbol", "created_at")
    )
    checks = MarketCheck.objects.filter(subject__in={_check_key(alert)[1] for alert in own})
    by_key = {(check.kind, check.subject): check for check in checks}
    return sorted((_status(alert, by_key.get(_check_key(alert))) for alert in own), key=lambda each: not each.problem)


def unchecked_filers(owner_id: int) -> dict[str, list[str]]:
    """The companies that the user's schedules wait for and whose filings cannot be checked, by the reason."""
    symbols = filers_of(firing.on_filings().filter(owner_id=owner_id))
    failing = MarketCheck.objects.filter(kind=MarketCheck.Kind.FILINGS, subject__in=symbols).exclude(problem="")
    by_reason: dict[str, list[str]] = {}
    for symbol, problem in failing.order_by("subject").values_list("subject", "problem"):
        by_reason.setdefault(problem, []).append(symbol)
    return by_reason


def _check_key(alert: Alert) -> tuple[str, str]:
    if alert.kind == Kind.NUMBER:
        return MarketCheck.Kind.REPORT, str(alert.run_id)
    return MarketCheck.Kind.FILINGS if alert.kind == Kind.FILING else MarketCheck.Kind.PRICE, alert.symbol


def _status(alert: Alert, check: MarketCheck | None) -> Status:
    overdue = timezone.now() - (check.due_at if check else alert.created_at) > OVERDUE
    problem = NO_WORKER if overdue else (check and check.problem) or alert.problem
    found = " ".join(filter(None, _findings(alert, check)))
    return Status(alert, in_words(alert), problem, alert.checked_at, found)


def _findings(alert: Alert, check: MarketCheck | None) -> list[str]:
    if alert.kind == Kind.FILING:
        filed = check.seen.get("kinds") if check else None
        unused = [FORMS[form] for form in alert.forms if filed is not None and form not in filed]
        return [f"The SEC lists no {' or '.join(unused)} among its recent filings." if unused else ""]
    if alert.value is None:
        return []
    # A new alert has a later price than the shared check, whose trading day may then be another.
    is_shared = check and check.checked_at and alert.checked_at and check.checked_at >= alert.checked_at
    day = check.seen.get("day") if check and is_shared else None
    dated = f"That is for {day}." if day else ""
    if alert.kind == Kind.MOVE:
        move = f"Its latest day's move is {'+' * (alert.value > 0)}{show(alert.value, 'fraction')}."
        return [move, dated, "It waits for the next trading day." if has_moved(alert, alert.value) else ""]
    value = price_text(alert.value, alert.unit) if alert.kind == Kind.PRICE else show(alert.value, alert.unit)
    waits = "It fires when it has gone back and crosses again." if alert.armed is False else ""
    return [f"It stands at {value}.", dated, alert.note, waits]
