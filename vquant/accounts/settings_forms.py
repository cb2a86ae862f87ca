"""The forms of the Settings page. A field has the name of the environment variable that it stands for."""

from __future__ import annotations

import os
import re
from typing import Any

from asgiref.sync import async_to_sync
from django import forms
from django.core.validators import RegexValidator

from agent import saved_settings
from agent.config import Config
from agent.logs import SHORTEST_SECRET
from agent.market.sec.client import E_MAIL
from reports.exports.logo import LIMITS, MAX_BYTES, BadLogo, encode_logo
from reports.exports.service import MAX_NAME
from vquant import trials


def contact_field() -> forms.Field:
    plain_address = RegexValidator(rf"\A(?a:{E_MAIL.pattern})\Z", "Enter an e-mail address in unaccented letters.")
    return forms.CharField(
        label="Contact address for the SEC",
        help_text="The SEC gives filings only to callers who send an e-mail address. It is sent to nobody else.",
        required=False,
        max_length=254,
        validators=[plain_address],
        widget=forms.EmailInput,
    )


def _key_field(label: str) -> forms.Field:
    one_word = RegexValidator(r"\A[\w.~+/:-]+=*\Z", "Paste the key alone, with no spaces, quotes or name.", flags=re.A)
    return forms.CharField(
        label=label,
        required=False,
        min_length=SHORTEST_SECRET,
        max_length=500,
        validators=[one_word],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class SettingsForm(forms.Form):
    """`unlocks` completes the sentence "This unlocks …". `trial` makes one real request with what is in force."""

    title: str
    unlocks: str
    trial: Any = None

    def __init__(self, data: Any = None, files: Any = None) -> None:
        super().__init__(data, files, label_suffix="")
        for name, field in self.fields.items():
            is_key = name in saved_settings.KEYS
            if name == saved_settings.LOGO:
                continue
            if variable := saved_settings.overriding_variable(name):
                field.disabled, field.validators = True, []
                field.initial = "" if is_key else os.environ[variable]
                field.help_text = f"Set by {variable} in the environment or .env, which wins over this page."
            elif not is_key:
                field.initial = saved_settings.in_force(name)
            elif saved_settings.in_force(name):
                field.help_text = "A key is saved, and is never shown again. Leave this empty to keep it."

    def changes(self) -> dict[str, str]:
        """A key or a logo that was left empty is kept. Anything else that was emptied is removed."""
        return {name: self.cleaned_data[name] for name in self.changed_data if self._replaces(name)}

    def _replaces(self, name: str) -> bool:
        return bool(self.cleaned_data[name]) or name not in REMOVABLE


class ContactForm(SettingsForm):
    title = "SEC filings"
    unlocks = "US companies' statements, segments, filings and insider trades"
    trial = staticmethod(trials.try_sec)

    VQUANT_CONTACT = contact_field()


class ModelForm(SettingsForm):
    title = "Claude"
    unlocks = "any question in your own words, answered with Python and web search"
    trial = staticmethod(lambda: async_to_sync(trials.try_model)())

    ANTHROPIC_API_KEY = _key_field("Anthropic key")
    VQUANT_MODEL = forms.RegexField(
        r"\A[!-~]+\Z",
        label="Model",
        help_text=f"Empty for {Config.model_fields['model'].default}. A test makes one call, for a cent or so.",
        error_messages={"invalid": "Enter the model's name as the API spells it, with no spaces."},
        required=False,
        strip=True,
        max_length=100,
    )


class FmpForm(SettingsForm):
    title = "Financial Modeling Prep"
    unlocks = "estimates, transcripts, calendars and more, as far as the key's plan goes"
    trial = staticmethod(trials.try_fmp)

    FMP_API_KEY = _key_field("FMP key")


class FredForm(SettingsForm):
    title = "FRED"
    unlocks = "a search of all of FRED's economic series, with their titles and units"
    trial = staticmethod(trials.try_fred)

    FRED_API_KEY = _key_field("FRED key")


class FirmForm(SettingsForm):
    title = "Your firm"
    unlocks = "your name and logo on PDFs, Word files and slides"

    VQUANT_FIRM = forms.CharField(label="Firm's name", required=False, max_length=MAX_NAME)
    logo = forms.FileField(
        label="Logo",
        help_text=f"Choose {LIMITS}. It is shown on white, at up to 48 by 13 mm.",
        required=False,
        widget=forms.FileInput({"accept": "image/png,image/jpeg,image/webp"}),
    )

    def clean_logo(self) -> str:
        upload = self.cleaned_data["logo"]
        try:
            return encode_logo(upload.read(MAX_BYTES + 1)) if upload else ""
        except BadLogo as error:
            raise forms.ValidationError(str(error)) from None


SECTIONS: dict[str, type[SettingsForm]] = {
    "sec": ContactForm,
    "model": ModelForm,
    "fmp": FmpForm,
    "fred": FredForm,
    "firm": FirmForm,
}
# What a form cannot show is removed by a button, and not by emptying its field.
REMOVABLE = (*saved_settings.KEYS, saved_settings.LOGO)
