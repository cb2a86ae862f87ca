"""The forms that make an alert. The page and the agent's proposals both pass through them."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from django import forms

from agent.evidence.result import ToolError
from agent.market.symbols import as_symbol
from agent.models import Alert, Run
from agent.monitoring import number_alerts
from agent.monitoring.announcing import is_past
from agent.monitoring.filing_checks import FORMS
from agent.monitoring.price_alerts import PriceChecks
from agent.monitoring.thresholds import NumberField, is_rate
from reports.claims import Claim
from sandbox.vocabulary.companies import dashed_class
from sandbox.vocabulary.formatting import as_given, show

Kind, Direction = Alert.Kind, Alert.Direction
FIELD_OF_KIND = {"price": "level", "move": "percent", "filing": "filings"}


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
    level = forms.CharField(label="To this level", required=False)
    percent = NumberField(label="By this much in a day, in percent", required=False, unit="percent")
    filings = forms.MultipleChoiceField(
        required=False,
        choices=[(form, f"{name.capitalize()} ({form})") for form, name in FORMS.items()],
        initial=list(FORMS),
        widget=forms.CheckboxSelectMultiple,
    )
    mail = forms.BooleanField(label="Mail me too", required=False)

    def clean_symbol(self) -> str:
        if symbol := as_symbol(self.cleaned_data["symbol"].removeprefix("$")):
            return dashed_class(symbol)
        raise forms.ValidationError("That is not a ticker. Write it like NVDA or SHEL.L.")

    def clean_level(self) -> float | None:
        """A level with a currency is read in that of the quote: £12.50 is 1,250 in London's pence."""
        given, unit = self.cleaned_data, None
        if given.get("kind") == Kind.PRICE and "symbol" in given and re.search(r"[^\d.,e+-]", given["level"]):
            with suppress(ToolError):
                unit = PriceChecks().read(given["symbol"]).unit
        return NumberField(unit=unit, required=False).clean(given["level"])

    def clean(self) -> None:
        given = self.cleaned_data
        # The page hides the other kinds' fields, so their errors could not be seen.
        for kind, name in FIELD_OF_KIND.items():
            if kind != given.get("kind"):
                self.errors.pop(name, None)
        if self.errors:
            return
        if given["kind"] == Kind.PRICE:
            if not (given["level"] or 0) > 0:
                self.add_error("level", "Give a price above zero.")
        elif given["kind"] == Kind.MOVE:
            if (given["percent"] or 0) < 0 and given["direction"] != Direction.ABOVE:
                given |= {"percent": -given["percent"], "direction": Direction.BELOW}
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
        level, cited = as_given(threshold, self.claim.unit), show(self.cited, self.claim.unit)
        if direction == Direction.EITHER:
            if threshold <= 0:
                self.add_error("threshold", "Give a move above zero.")
            elif not self.cited and not is_rate(self.claim.unit):
                self.add_error("direction", "A move from zero has no percentage. Choose a level.")
        elif is_past(self.cited, direction, threshold):
            self.add_error("threshold", f"That reads as {level}. Give a level {direction} the report's {cited}.")
        elif abs(self.cited) >= 1e6 and 0 < abs(threshold) < abs(self.cited) / 1_000:
            self.add_error("threshold", f"That reads as {level}. Give it with its scale, like the report's {cited}.")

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
