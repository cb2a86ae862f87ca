"""Alerts on a number that a report cites. A check fetches what the number rests on again, as a refresh does."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from django.utils import timezone

from agent import runs
from agent.bundles.refresh.changes import CitedNumber
from agent.evidence.result import ToolError
from agent.models import Alert, MarketCheck, Run
from agent.monitoring import refreshing
from agent.monitoring.announcing import VERBS, announce, crossing_key, follow
from agent.monitoring.checks import Checks, live_alerts
from agent.monitoring.thresholds import is_rate
from reports.claims import Claim
from reports.summary import describe
from sandbox.vocabulary.formatting import as_given, show
from sandbox.vocabulary.units import unit_of

Direction = Alert.Direction
JOB = "number-checks"
STATE = ("armed", "value", "note", "problem", "checked_at")
# The number of each claim that was asked about, or None where nothing that it cites can be fetched again.
Numbers = dict[int, CitedNumber | None]


def watchable_claims(run: Run) -> list[Claim]:
    """A shared report's copy holds its values, and not how to fetch them."""
    return [] if run.shared_by else runs.answer_of(run).on_page.watchable_claims


def label_of(claim: Claim) -> str:
    return (claim.about or describe(claim.cited[0]))[:200]


def condition(alert: Alert) -> str:
    threshold = alert.threshold or 0
    if alert.direction != Direction.EITHER:
        return f"{VERBS[alert.direction]} to {as_given(threshold, alert.unit)} or {alert.direction}"
    points = f"{threshold * 100:g} percentage point{'' if threshold == 0.01 else 's'}"
    size = points if is_rate(alert.unit) else as_given(threshold, "fraction")
    return f"moves {size} or more from {show(alert.cited or 0, alert.unit)}"


class NumberChecks(Checks[Numbers]):
    kind = MarketCheck.Kind.REPORT
    spacing = 12
    hold_seconds = 360
    at_once = 1

    def subjects(self) -> set[str]:
        return set(map(str, live_alerts(Alert.Kind.NUMBER).order_by().values_list("run_id", flat=True).distinct()))

    def reader(self, subject: str) -> Callable[[], Numbers]:
        run = Run.objects.select_related("session").filter(id=subject).first()
        claims = Alert.objects.filter(run_id=subject).values_list("claim", flat=True)
        return partial(_read, run, {claim for claim in claims if claim is not None})

    def apply(self, check: MarketCheck, numbers: Numbers) -> None:
        for alert in live_alerts(Alert.Kind.NUMBER).filter(run_id=check.subject).select_related("run__session"):
            if alert.claim in numbers:
                _check(alert, numbers[alert.claim])
                Alert.objects.filter(id=alert.id).update(**{name: getattr(alert, name) for name in STATE})

    def seconds_to_next(self, check: MarketCheck) -> float:
        made_meanwhile = live_alerts(Alert.Kind.NUMBER).filter(run_id=check.subject, checked_at=None, problem="")
        return 0 if made_meanwhile.exists() else super().seconds_to_next(check)


def _read(run: Run | None, claims: set[int]) -> Numbers:
    if run is None:
        return {}
    try:
        found = refreshing.check(run, claims=claims)
    except refreshing.CannotRefresh as refusal:
        raise ToolError(str(refusal)) from None
    return dict.fromkeys(claims) | {number.claim: number for number in found.cited}


def _problem(number: CitedNumber | None) -> str:
    if number is None:
        return "Nothing that this number rests on can be fetched again."
    if number.sample:
        return "The number rests on sample data, which never fires an alert."
    if number.status == "gone":
        return "Its source no longer gives this number."
    if number.status == "unchecked" or number.now is None or number.was is None:
        return number.reason or "The number could not be read again."
    doubt = number.doubt if number.successor is None else number.successor_doubt
    return f"The latest figure failed a check. {doubt}" if doubt else ""


def _check(alert: Alert, number: CitedNumber | None) -> None:
    alert.problem = _problem(number)
    if alert.problem or number is None or number.was is None or number.now is None:
        return
    assert alert.run and alert.threshold is not None and alert.cited is not None
    now, when = (number.now, number.when_now) if number.successor is None else (number.successor, number.successor_when)
    # The threshold is on the report's share basis, and after a split `was` and `now` are on today's.
    is_rebased = alert.cited and number.was and not math.isclose(alert.cited, number.was, rel_tol=1e-3)
    divisor = alert.cited / number.was if is_rebased else 1
    alert.value, alert.checked_at = now, timezone.now()
    restated = number.status == "restated" and number.successor is None
    remarks = [
        f"That is for {when}." if when else "",
        "The company has restated it." if restated else "",
        f"On today's share basis, the report's figure is {show(number.was, alert.unit)}." if is_rebased else "",
    ]
    alert.note = " ".join(filter(None, remarks))
    if alert.direction == Direction.EITHER:
        # A rate moves by percentage points, and any other number by a share of itself.
        size = abs(now - number.was) * (unit_of(alert.unit).factor if is_rate(alert.unit) else 1 / abs(number.was))
        crossed = follow(alert, size, Direction.ABOVE, alert.threshold)
    else:
        crossed = follow(alert, now * divisor, alert.direction, alert.threshold)
    if crossed:
        report, latest = f"“{alert.run.session.title}”", f"{show(now, alert.unit)}{when and f' for {when}'}"
        text = (
            f"{report} cites {show(alert.cited, alert.unit)} for {alert.label}. "
            f"The latest figure is {show(now, alert.unit)}. {alert.note}".strip()
        )
        text += f"\n\nYou asked to be told when it {condition(alert)}."
        title = f"A number in {report[:120]} is now {latest}"
        announce(alert, crossing_key(alert), title, text, alert.run.get_absolute_url())
