"""Making an alert, and saying what it waits for."""

from __future__ import annotations

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.text import get_text_list

from agent.evidence.result import ToolError
from agent.market.errors import NotFound
from agent.models import Alert, MarketCheck
from agent.models.fields import storable
from agent.monitoring import number_alerts, periodic, price_alerts
from agent.monitoring.alert_forms import AlertForm
from agent.monitoring.announcing import VERBS
from agent.monitoring.filing_checks import FORMS, FilingChecks
from agent.monitoring.price_alerts import PriceChecks, price_text
from sandbox.vocabulary.formatting import as_given

Kind, Direction = Alert.Kind, Alert.Direction
MOST_ALERTS = 500
CHOSEN = ("kind", "symbol", "direction", "threshold", "forms", "run_id", "claim")


class BadAlert(Exception):
    pass


def checked(owner_id: int, **fields: Any) -> Alert:
    """An unsaved alert from AlertForm's fields, as text or as values. Raises BadAlert with every fault in words."""
    form = AlertForm({"filings": list(FORMS)} | fields)
    if not form.is_valid():
        raise BadAlert(" ".join(f"{name}: {' '.join(map(str, faults))}" for name, faults in form.errors.items()))
    return form.alert(owner_id)


def create(owner_id: int, **fields: Any) -> Alert:
    return add(checked(owner_id, **fields))


def add(alert: Alert) -> Alert:
    """Asks the providers how things stand, so that only what happens from now on fires the alert.

    A ticker that they do not know raises BadAlert, but an outage does not. Where the owner has the very same alert, as
    after a double click, that one is returned.
    """
    _begin(alert)
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).get(id=alert.owner_id)
        own = list(Alert.objects.filter(owner_id=alert.owner_id))
        if same := next((other for other in own if _choices(other) == _choices(alert)), None):
            same.mail = alert.mail
            same.save(update_fields=["mail"])
            return same
        if len(own) >= MOST_ALERTS:
            raise BadAlert(f"You have {MOST_ALERTS} alerts, which is the limit. Delete one first.")
        alert.save()
        if alert.kind == Kind.NUMBER:
            MarketCheck.objects.filter(subject=str(alert.run_id)).update(due_at=timezone.now())
            periodic.run_soon(number_alerts.JOB)
    return alert


def _begin(alert: Alert) -> None:
    try:
        if alert.kind == Kind.FILING:
            FilingChecks().record(alert.symbol, FilingChecks().read(alert.symbol))
            alert.checked_at = timezone.now()
        elif alert.kind != Kind.NUMBER:
            alert.basis_day = timezone.now().date()
            price_alerts.begin(alert, PriceChecks().read(alert.symbol))
    except NotFound:
        lack = "The SEC lists no company" if alert.kind == Kind.FILING else "No provider has a price"
        raise BadAlert(f"{lack} with the ticker {alert.symbol}.") from None
    except ToolError as failure:
        if alert.kind == Kind.PRICE and alert.direction == Direction.EITHER:
            raise BadAlert(
                f"Choose whether it rises or falls to this level: its price is not known. {failure}"
            ) from None
        alert.problem = storable(str(failure))[:1_000]


def _choices(alert: Alert) -> list[Any]:
    return [getattr(alert, name) for name in CHOSEN]


def in_words(alert: Alert) -> str:
    threshold = alert.threshold or 0
    if alert.kind == Kind.NUMBER:
        return f"{alert.label} {number_alerts.condition(alert)}"
    if alert.kind == Kind.FILING:
        return f"{alert.symbol} files its {get_text_list([f'{FORMS[form]} ({form})' for form in alert.forms])}"
    if alert.kind == Kind.MOVE:
        return f"{alert.symbol} {VERBS[alert.direction]} {as_given(threshold, 'fraction')} or more in a day"
    if alert.direction == Direction.EITHER:
        return f"{alert.symbol} reaches {price_text(threshold, alert.unit)}"
    return f"{alert.symbol} {VERBS[alert.direction]} to {price_text(threshold, alert.unit)} or {alert.direction}"
