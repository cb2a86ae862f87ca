"""Making an alert, and saying how it stands. The page and the agent's proposals pass through the same form."""

from __future__ import annotations

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from pydantic import TypeAdapter, ValidationError

from agent.evidence.result import ToolError
from agent.market.errors import NotFound
from agent.market.symbols import Symbol
from agent.models import Alert, MarketCheck, Run
from agent.models.fields import storable
from agent.monitoring import number_alerts, periodic, price_alerts
from agent.monitoring.announcing import is_past
from agent.monitoring.filing_checks import FORMS, FilingChecks
from agent.monitoring.price_alerts import PriceChecks, price_text
from agent.monitoring.thresholds import NumberField, is_rate
from reports.claims import Claim
from sandbox.vocabulary.companies import dashed_class
from sandbox.vocabulary.formatting import as_given, show

Kind, Direction = Alert.Kind, Alert.Direction
MOST_ALERTS = 500
CHOSEN = ("kind", "symbol", "direction", "threshold", "forms", "run_id", "claim")


class BadAlert(Exception):
    pass


class AlertForm(forms.Form):
    """An alert on a company. `level` is a price, and `percent` a day's move: 5 for 5%.

    A level with no direction gets the one that leads to it from the present price.
    """

    symbol = forms.CharField(label="Ticker", max_length=40)
    kind = forms.ChoiceField(label="Alert on", choices=[each for each in Kind.choices if each[0] != Kind.NUMBER])
    direction = forms.ChoiceField(
        label="When the price",
        required=False,
        choices=[(Direction.EITHER, "Rises or falls"), (Direction.ABOVE, "Rises"), (Direction.BELOW, "Falls")],
    )
    level = NumberField(label="To this level", required=False)
    percent = NumberField(label="By this much in a day, in percent", required=False, unit="percent")
    filings = forms.MultipleChoiceField(
        required=False,
        choices=[(form, f"{name.capitalize()} ({form})") for form, name in FORMS.items()],
        initial=list(FORMS),
        widget=forms.CheckboxSelectMultiple,
    )
    mail = forms.BooleanField(label="Mail me too", required=False)

    def clean_symbol(self) -> str:
        try:
            return dashed_class(TypeAdapter(Symbol).validate_python(self.cleaned_data["symbol"].removeprefix("$")))
        except ValidationError:
            raise forms.ValidationError("That is not a ticker. Write it like NVDA or SHEL.L.") from None

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        if given["kind"] == Kind.PRICE:
            if not (given["level"] or 0) > 0:
                self.add_error("level", "Give a price above zero.")
        elif given["kind"] == Kind.MOVE:
            if not 0 < (given["percent"] or 0) <= 1_000:
                self.add_error("percent", "Give a move above 0%, and no more than 1,000%.")
            elif given["direction"] == Direction.BELOW and given["percent"] >= 100:
                self.add_error("percent", "A price cannot fall by 100% or more.")
        elif not given["filings"]:
            self.add_error("filings", "Choose at least one kind of filing.")

    def alert(self, owner_id: int) -> Alert:
        """Unsaved, and without what was typed in fields that its kind does not use."""
        given = self.cleaned_data
        alert = Alert(owner_id=owner_id, kind=given["kind"], symbol=given["symbol"], mail=given["mail"])
        if alert.kind == Kind.FILING:
            alert.forms = [form for form in FORMS if form in given["filings"]]
        else:
            alert.direction = given["direction"] or Direction.EITHER
            alert.threshold = given["level"] if alert.kind == Kind.PRICE else given["percent"] / 100
        return alert


class NumberAlertForm(forms.Form):
    """An alert on one claim of a report. A rate's level is typed in percent, and any other in the claim's own unit."""

    direction = forms.ChoiceField(label="Alert me when it", initial=Direction.EITHER)
    mail = forms.BooleanField(label="Mail me too", required=False)

    def __init__(self, run: Run, claim: Claim, data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.run, self.claim, self.cited = run, claim, claim.value or 0
        measure = "many percentage points" if is_rate(claim.unit) else "percentage"
        self.fields["direction"].choices = [  # type: ignore[attr-defined]
            (Direction.EITHER, f"Moves by this {measure}, either way"),
            (Direction.ABOVE, "Rises to this level"),
            (Direction.BELOW, "Falls to this level"),
        ]
        self.fields["threshold"] = NumberField(
            unit="fraction" if self.data.get("direction") == Direction.EITHER else claim.unit,
            help_text=f"Write a move like 5, and a level like {show(self.cited, claim.unit)}.",
        )

    def clean(self) -> None:
        if self.errors:
            return
        direction, threshold = self.cleaned_data["direction"], self.cleaned_data["threshold"]
        if direction == Direction.EITHER:
            if threshold <= 0:
                self.add_error("threshold", "Give a move above zero.")
            elif not self.cited and not is_rate(self.claim.unit):
                self.add_error("direction", "A move from zero has no percentage. Choose a level.")
        elif is_past(self.cited, direction, threshold):
            level, cited = as_given(threshold, self.claim.unit), show(self.cited, self.claim.unit)
            self.add_error("threshold", f"That reads as {level}. Give a level {direction} the report's {cited}.")

    def alert(self, owner_id: int) -> Alert:
        return Alert(
            owner_id=owner_id,
            kind=Kind.NUMBER,
            run=self.run,
            claim=self.claim.id,
            label=number_alerts.label_of(self.claim),
            cited=self.cited,
            unit=(self.claim.unit or "")[:40],
            direction=self.cleaned_data["direction"],
            threshold=self.cleaned_data["threshold"],
            armed=True,
            mail=self.cleaned_data["mail"],
        )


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
        *others, last = [f"{FORMS[form]} ({form})" for form in alert.forms]
        return f"{alert.symbol} files its {' or '.join(filter(None, [', '.join(others), last]))}"
    if alert.kind == Kind.MOVE:
        verb = {"above": "rises", "below": "falls"}.get(alert.direction, "moves")
        return f"{alert.symbol} {verb} {as_given(threshold, 'fraction')} or more in a day"
    if alert.direction == Direction.EITHER:
        return f"{alert.symbol} reaches {price_text(threshold, alert.unit)}"
    verb = "rises" if alert.direction == Direction.ABOVE else "falls"
    return f"{alert.symbol} {verb} to {price_text(threshold, alert.unit)} or {alert.direction}"
