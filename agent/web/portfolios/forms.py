"""What a user types about a portfolio."""

from __future__ import annotations

import re
import uuid
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator
from django.utils import timezone

from agent.market.files import MAX_BYTES, instruments
from agent.market.files.activity import LARGEST
from agent.market.files.saved import CASH, Position
from agent.market.files.transaction_lines import NotUnderstood, Written, understood
from agent.market.files.transactions import KINDS, Transaction, label
from agent.market.symbols import as_symbol
from agent.models.portfolios import LONGEST_NAME, LONGEST_SYMBOL
from agent.monitoring.portfolios import typed
from agent.monitoring.portfolios.limits import MAX_HOLDINGS, Refused
from sandbox.vocabulary.csv_cells import as_digits
from sandbox.vocabulary.currencies import CODES

LONGEST_TYPED = 200_000
CURRENCIES = [(code, code) for code in CODES]
_TARGET = re.compile(r"(.+?)[\s,;:=]+(\d{1,3}(?:[.,]\d{1,6})?) ?%?")


class Form(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        # A file may have brought a currency that is not in the list.
        field, own = self.fields.get("currency"), self.initial.get("currency")
        if isinstance(field, forms.ChoiceField) and own and own not in CODES:
            field.choices = [*CURRENCIES, (own, own)]


class Figure(forms.FloatField):
    def __init__(self, help_text: str = "", min_value: float = -LARGEST, **options: Any) -> None:
        super().__init__(required=False, min_value=min_value, max_value=LARGEST, help_text=help_text, **options)

    def prepare_value(self, value: Any) -> Any:
        return as_digits(value) if isinstance(value, float) else value


class ImportForm(Form):
    file = forms.FileField(
        required=False,
        allow_empty_file=True,
        label="A file of positions or transactions",
        help_text="CSV or Excel, as your broker exports it.",
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
    )
    typed = forms.CharField(
        required=False,
        max_length=LONGEST_TYPED,
        label="Or type or paste them",
        help_text="A holding is a ticker, a quantity and perhaps its total cost. A transaction is a date, a type, "
        "a ticker, a quantity and a price, or a date, a type and an amount.",
        widget=forms.Textarea({"rows": 5, "placeholder": "NVDA 100 4,800\nMSFT 25\nCash 1,500", "spellcheck": "false"}),
    )
    currency = forms.ChoiceField(
        required=False, choices=[("", "As the file says, or else USD"), *CURRENCIES], help_text="Where none is given."
    )
    dates = forms.ChoiceField(
        required=False, choices=[("", "As they show"), ("dmy", "Day first"), ("mdy", "Month first")]
    )

    def source(self) -> tuple[str, bytes]:
        """The file's name and its bytes. Raises Refused."""
        upload, text = self.cleaned_data["file"], self.cleaned_data["typed"]
        if upload and text:
            raise Refused("Choose a file or type, but not both at once.")
        return (upload.name, upload.read(MAX_BYTES + 1)) if upload else ("Typed.csv", typed.as_csv(text))


class NameForm(Form):
    name = forms.CharField(max_length=LONGEST_NAME, help_text="Questions and tools know the portfolio by this name.")


class SettingsForm(NameForm):
    currency = forms.ChoiceField(choices=CURRENCIES, help_text="Values and returns are converted to it.")
    benchmark = forms.CharField(required=False, max_length=24, help_text="A ticker. If empty, the S&amp;P 500.")

    def clean_benchmark(self) -> str:
        text = self.cleaned_data["benchmark"]
        if text and not as_symbol(text):
            raise forms.ValidationError("This is not a ticker.")
        return as_symbol(text)


class TargetsForm(Form):
    targets = forms.CharField(
        required=False,
        max_length=LONGEST_TYPED,
        label="Target weights, in percent",
        help_text="A ticker and its weight on each line. What is not listed is sold, and what is left of 100 is cash.",
        widget=forms.Textarea({"rows": 6, "placeholder": "NVDA 60\nMSFT 35", "spellcheck": "false"}),
    )

    def clean_targets(self) -> dict[str, float]:
        weights: dict[str, float] = {}
        for line in filter(None, map(str.strip, self.cleaned_data["targets"].splitlines())):
            if not (found := _TARGET.fullmatch(line[: 2 * LONGEST_SYMBOL])):
                raise forms.ValidationError(f"“{line[:60]}” is not a ticker and a weight, such as NVDA 60.")
            symbol = instruments.usual_symbol(found[1])
            if symbol in weights:
                raise forms.ValidationError(f"{symbol} is listed twice.")
            weights[symbol] = round(float(found[2].replace(",", ".")) / 100, 10)
        total, cash = sum(weights.values()), weights.pop(CASH.upper(), None)
        if total > 1 + 1e-9 or (cash is not None and total < 1 - 1e-9):
            raise forms.ValidationError(f"The weights add up to {total * 100:g}, and should add up to 100.")
        if cash is None and 0 < total <= 0.01 + 1e-9:
            raise forms.ValidationError("Give percentages: 60 for 60%, not 0.6.")
        if len(weights) > MAX_HOLDINGS:
            raise forms.ValidationError(f"Give at most {MAX_HOLDINGS:,} weights.")
        return weights


class TransactionForm(Form):
    token = forms.UUIDField(initial=uuid.uuid4, widget=forms.HiddenInput)
    date = forms.DateField(
        initial=timezone.localdate,
        validators=[MaxValueValidator(timezone.localdate, "This day has not come yet.")],
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )
    kind = forms.ChoiceField(label="Type", choices=[(kind, label(kind)) for kind in KINDS])
    symbol = forms.CharField(required=False, max_length=LONGEST_SYMBOL)
    quantity = Figure("In shares as they stood that day.")
    price = Figure(min_value=0)
    amount = Figure("The change in cash, after the fee. For a trade, leave it empty to have it worked out.")
    fee = Figure(min_value=0)
    ratio = Figure("For a split: new shares for each old one.", min_value=1e-6)
    currency = forms.ChoiceField(choices=CURRENCIES)

    def line(self) -> Transaction:
        """It is read as a line of a file is, so that both are held to the same checks. Raises Refused."""
        given = dict(self.cleaned_data)
        # The amount of the trade as it was would otherwise contradict its new quantity or price.
        resized = {"quantity", "price", "fee"} & set(self.changed_data) and "amount" not in self.changed_data
        if resized and given["kind"] in ("buy", "sell", "short") and given["price"]:
            given["amount"] = None
        sizes = (given["quantity"] or 0, given["price"], given["amount"], given["fee"] or 0)
        written = Written(0, given["date"], label(given["kind"]), given["symbol"], "", *sizes, given["currency"])
        written.ratio = given["ratio"]
        # A fee that is typed as 5 is a charge. One that was stored as positive is a refund, and stays one.
        was_received = (self.initial.get("amount") or 0) > 0 and "kind" not in self.changed_data
        try:
            meant = understood(written, signed=was_received)
        except NotUnderstood as reason:
            raise Refused(f"This cannot be saved: {reason}.") from None
        if not meant:
            raise Refused("A money market fund counts as cash, so moves in and out of it are not kept.")
        return meant[-1]


class PositionForm(Form):
    symbol = forms.CharField(max_length=LONGEST_SYMBOL, help_text="A ticker, Cash, or the name of anything else.")
    day = forms.DateField(
        label="As of",
        initial=timezone.localdate,
        help_text="Splits after this day are applied to the quantity.",
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )
    quantity = Figure()
    value = Figure("Needed for cash, and for what has no price in the market.")
    weight = Figure("In percent, for a portfolio that is kept as weights alone.")
    cost = Figure(label="Total cost")
    currency = forms.ChoiceField(choices=CURRENCIES, help_text="Of the value and the cost.")

    def line(self) -> Position:
        """Raises Refused."""
        given = dict(self.cleaned_data)
        symbol = instruments.usual_symbol(given.pop("symbol"))
        given["weight"] = given["weight"] and given["weight"] / 100
        if not any(given[size] for size in ("quantity", "value", "weight")):
            raise Refused("Give a quantity, a value or a weight.")
        if symbol == CASH.upper() and self.initial.get("symbol") != symbol:
            cash = given["quantity"] if given["value"] is None else given["value"]
            return Position(CASH, given["day"], None, cash, given["weight"], None, given["currency"], listed=False)
        before = self.initial.get("quantity")
        if before and given["quantity"] and given["value"] and "value" not in self.changed_data:
            given["value"] *= given["quantity"] / before
        renamed = "symbol" in self.changed_data
        return Position(symbol, **given, listed=instruments.is_ticker(symbol) if renamed else self.initial["listed"])
