"""Making an alert, and saying how it stands. The page and the agent's proposals pass through the same form."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db import transaction
from pydantic import TypeAdapter, ValidationError

from agent.evidence.result import ToolError
from agent.market.errors import NotFound
from agent.market.symbols import Symbol
from agent.models import Alert
from agent.monitoring import price_alerts
from agent.monitoring.filing_checks import FORMS, FilingChecks
from agent.monitoring.price_alerts import PriceChecks, price_text
from agent.monitoring.thresholds import NumberField
from sandbox.vocabulary.companies import dashed_class
from sandbox.vocabulary.formatting import as_given

Kind, Direction = Alert.Kind, Alert.Direction
MOST_ALERTS = 500
CHOSEN = ("kind", "symbol", "direction", "threshold", "forms", "run_id", "claim")


class BadAlert(Exception):
    pass


class AlertForm(forms.Form):
    """An alert on a company. `level` is a price, and `percent` a day's move: 5 for 5%."""

    symbol = forms.CharField(label="Ticker", max_length=40)
    kind = forms.ChoiceField(label="Alert on", choices=[each for each in Kind.choices if each[0] != Kind.NUMBER])
    direction = forms.ChoiceField(
        required=False, choices=[(Direction.ABOVE, "Up"), (Direction.BELOW, "Down"), (Direction.EITHER, "Either way")]
    )
    level = NumberField(label="Price", required=False)
    percent = NumberField(label="Move, in percent", required=False, percent=True)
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
            if given["direction"] not in (Direction.ABOVE, Direction.BELOW):
                self.add_error("direction", "Say whether the price is to go above or below this level.")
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
    if alert.kind in (Kind.PRICE, Kind.MOVE):
        price_alerts.begin(alert, _first_reading(PriceChecks(), alert.symbol))
    elif alert.kind == Kind.FILING and (listing := _first_reading(FilingChecks(), alert.symbol)):
        FilingChecks().record(alert.symbol, listing)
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
    return alert


def _first_reading(checks: PriceChecks | FilingChecks, symbol: str) -> Any:
    with suppress(ToolError):
        try:
            return checks.read(symbol)
        except NotFound:
            lack = "The SEC lists no company" if isinstance(checks, FilingChecks) else "No provider has a price"
            raise BadAlert(f"{lack} with the ticker {symbol}.") from None
    return None


def _choices(alert: Alert) -> list[Any]:
    return [getattr(alert, name) for name in CHOSEN]


def in_words(alert: Alert) -> str:
    threshold = alert.threshold or 0
    if alert.kind == Kind.FILING:
        *others, last = [f"{FORMS[form]} ({form})" for form in alert.forms]
        return f"{alert.symbol} files its {' or '.join(filter(None, [', '.join(others), last]))}"
    if alert.kind == Kind.MOVE:
        verb = {"above": "rises", "below": "falls"}.get(alert.direction, "moves")
        return f"{alert.symbol} {verb} {as_given(threshold, 'fraction')} or more in a day"
    verb = "rises" if alert.direction == Direction.ABOVE else "falls"
    return f"{alert.symbol} {verb} to {price_text(threshold, alert.unit)} or {alert.direction}"
