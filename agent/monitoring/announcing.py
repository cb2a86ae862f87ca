"""An alert fires: its inbox entry and its new state are stored in the transaction of the check that found the cause."""

from __future__ import annotations

from django.db.models import F
from django.utils import timezone

from agent.models import Alert
from agent.monitoring import inbox

# A value that hovers at a level would otherwise cross it at every check.
REARMING_MARGIN = 0.005
VERBS = {"above": "rises", "below": "falls", "either": "moves"}


def announce(alert: Alert, key: str, title: str, text: str, link: str) -> None:
    """`key` names the occasion, and the owner hears of each once."""
    if inbox.deliver(alert.owner_id, key, title, text, link=link, run=alert.run, mail=alert.mail):
        Alert.objects.filter(id=alert.id).update(firings=F("firings") + 1, fired_at=timezone.now())


def crossing_key(alert: Alert) -> str:
    return f"alert:{alert.id}:{alert.firings}"


def is_past(value: float, direction: str, level: float) -> bool:
    """Reaching the level counts. The rounding keeps 110 from 100 a move of exactly 10%."""
    gap = round((value - level) / (abs(level) or 1), 9)
    return gap >= 0 if direction == Alert.Direction.ABOVE else gap <= 0


def follow(alert: Alert, value: float, direction: str, level: float) -> bool:
    """Update `armed` for a new value, and say whether that value has crossed the level."""
    if is_past(value, direction, level):
        crossed, alert.armed = bool(alert.armed), False
        return crossed
    if alert.armed is None or abs(value - level) >= REARMING_MARGIN * abs(level):
        alert.armed = True
    return False
