from __future__ import annotations

import re
from decimal import Decimal
from typing import Any

from django import forms

from agent.models import Budget, Price


class DollarsField(forms.DecimalField):
    """Takes 1500, 1,500.00 or $1,500. It refuses 1,50, which could mean two things."""

    widget = forms.TextInput(attrs={"inputmode": "decimal", "autocomplete": "off"})
    default_error_messages = {"invalid": "Enter dollars, like 1,500 or 2.50."}

    def __init__(self, label: str, **options: Any) -> None:
        super().__init__(label=label, min_value=0, max_value=9_999_999, max_digits=15, decimal_places=8, **options)

    def to_python(self, value: Any) -> Any:
        text = "" if value is None else str(value).strip().removeprefix("$").strip()
        return super().to_python(
            text.replace(",", "") if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text) else text
        )

    def prepare_value(self, value: Any) -> Any:
        return f"{value.normalize():f}" if isinstance(value, Decimal) else value


def set_budget(scope: str, limit: Decimal | None, user_id: int | None = None) -> None:
    which: dict[str, Any] = {"scope": scope, "user_id": user_id}
    if limit is None:
        Budget.objects.filter(**which).delete()
    else:
        Budget.objects.update_or_create(**which, defaults={"limit_usd": limit})


class BudgetsForm(forms.Form):
    """It sends back what it first showed, so that a page left open does not undo another's change."""

    run = DollarsField("Each run", required=False, show_hidden_initial=True)
    user = DollarsField(
        "Each user, per month", required=False, show_hidden_initial=True, help_text="Empty for no limit."
    )
    site = DollarsField(
        "The whole site, per month", required=False, show_hidden_initial=True, help_text="Empty for no limit."
    )


class UserBudgetForm(forms.Form):
    limit = DollarsField("Dollars a month", required=False, help_text="Empty for the budget that every user has.")


class PriceForm(forms.Form):
    model = forms.CharField(max_length=200, help_text="Its name in the API. Saving a name again changes its prices.")
    input = DollarsField("Input")
    output = DollarsField("Output")
    cache_read = DollarsField("Cache read")
    cache_write = DollarsField("Cache write, 5 minutes")
    cache_write_1h = DollarsField("Cache write, 1 hour")
    per_thousand_searches = DollarsField("1,000 web searches", initial=Decimal(10))

    def save(self) -> None:
        Price.objects.update_or_create(model=self.cleaned_data["model"], defaults=self.cleaned_data)
