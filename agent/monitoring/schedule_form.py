"""The form that makes a schedule. The page and the agent's proposals both pass through it."""

from __future__ import annotations

import calendar
import zoneinfo
from collections.abc import Mapping
from functools import cache
from typing import Any

from django import forms

from agent.analyst.recipes import RECIPES
from agent.market.symbols import as_symbol
from agent.models import Run, Schedule
from agent.models.fields import storable
from agent.runs.operations import LONGEST_QUESTION

Task, Repeat = Schedule.Task, Schedule.Repeat
MOST_SYMBOLS = 50
COMPANY = "{company}"
# Those that need nothing but symbols.
OFFERED_RECIPES = {
    name: recipe.title
    for name, recipe in RECIPES.items()
    if recipe.wording and "{measures}" not in recipe.wording and "ticker" in recipe.subjects
}
RECIPES_OF_SEVERAL = ("comparison", "optimisation")
# The zone that is called EST never changes its clocks, but people who write it mean New York's time all year.
CITIES = dict.fromkeys(("et", "est", "edt", "eastern"), "new_york")
CITIES |= dict.fromkeys(("pt", "pst", "pdt", "pacific"), "los_angeles")


@cache
def zones() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime", "Factory", "EST", "MST"})


class ScheduleForm(forms.Form):
    task = forms.ChoiceField(label="What", choices=Task.choices)
    question = forms.CharField(required=False, max_length=LONGEST_QUESTION, widget=forms.Textarea({"rows": 3}))
    recipe = forms.ChoiceField(required=False, choices=list(OFFERED_RECIPES.items()), initial="review")
    report = forms.UUIDField(required=False, widget=forms.Select)
    repeat = forms.ChoiceField(label="When", choices=Repeat.choices, initial=Repeat.WEEKDAYS)
    symbols = forms.CharField(label="Tickers", required=False, max_length=2_000)
    weekday = forms.TypedChoiceField(
        label="Day", required=False, choices=list(enumerate(calendar.day_name)), coerce=int, empty_value=None
    )
    day = forms.IntegerField(label="Day of the month", required=False, min_value=1, max_value=31, initial=1)
    time = forms.TimeField(required=False, initial="08:00", widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    zone = forms.CharField(label="Time zone", required=False, widget=forms.TextInput({"list": "zones"}))
    name = forms.CharField(label="Name (optional)", required=False, max_length=100)
    mail = forms.BooleanField(label="Mail me the result", required=False)
    pdf = forms.BooleanField(label="Attach the PDF", required=False)

    def __init__(self, owner_id: int, data: Mapping[str, Any] | None = None, **options: Any) -> None:
        super().__init__(data, label_suffix="", **options)
        self.owner_id = owner_id

    def clean_symbols(self) -> list[str]:
        typed = self.cleaned_data["symbols"].replace(",", " ").replace(";", " ").split()
        symbols = {as_symbol(word.removeprefix("$")): word for word in typed}
        if "" in symbols:
            raise forms.ValidationError(f"“{symbols[''][:30]}” is not a ticker.")
        if len(symbols) > MOST_SYMBOLS:
            raise forms.ValidationError(f"A schedule can name at most {MOST_SYMBOLS} tickers.")
        return list(symbols)

    def clean_zone(self) -> str:
        """A zone's city will do, where no other zone has one of that name."""
        if not (typed := self.cleaned_data["zone"].replace(" ", "_").lower()):
            return ""
        found = [zone for zone in zones() if zone.lower() == typed]
        # In Etc/GMT+2 the sign is the reverse of what people mean by GMT+2.
        cities = (zone for zone in zones() if not zone.startswith("Etc/"))
        found = found or [zone for zone in cities if zone.lower().endswith(f"/{CITIES.get(typed, typed)}")]
        if len(found) != 1:
            raise forms.ValidationError("That is not a time zone. Write it like America/New_York.")
        return found[0]

    def clean_report(self) -> Run | None:
        own = Run.objects.filter(session__owner_id=self.owner_id, status=Run.Status.DONE).select_related("session")
        return own.filter(id=self.cleaned_data["report"]).first()

    def clean(self) -> None:
        given = self.cleaned_data
        if "task" in given and "repeat" in given:
            # The page hides the fields that are not used, so their errors could not be seen.
            for name in self.errors.keys() - {"name", *self._used()}:
                del self.errors[name]
        if self.errors:
            return
        for name in self._needed():
            if given[name] in (None, "", []):
                self.add_error(name, "Choose one of your finished reports." if name == "report" else "This is needed.")
        if self.errors:
            return
        on_filing, count = given["repeat"] == Repeat.FILING, len(given.get("symbols", []))
        if given["task"] == Task.QUESTION:
            if on_filing and count != 1 and COMPANY not in given["question"]:
                self.add_error("question", f"Write {COMPANY} where the company that filed should stand.")
            elif not on_filing and COMPANY in given["question"]:
                self.add_error("question", f"{COMPANY} stands for a company that filed. Name the company here.")
        elif given["task"] == Task.RECIPE and given["recipe"] in RECIPES_OF_SEVERAL and (on_filing or count < 2):
            self.add_error("recipe", "This recipe needs two tickers or more, and cannot follow one company's filing.")

    def _needed(self) -> list[str]:
        """The fields that must be filled in. Each task has a field of its name, but for a refresh."""
        task, repeat = self.cleaned_data["task"], self.cleaned_data["repeat"]
        needed = ["report" if task == Task.REFRESH else task]
        if repeat != Repeat.FILING:
            needed += ["time", "zone", *{"weekly": ["weekday"], "monthly": ["day"]}.get(repeat, [])]
            if task == Task.RECIPE and "{}" in RECIPES[self.cleaned_data.get("recipe") or "review"].wording:
                needed.append("symbols")
        return needed

    def _used(self) -> set[str]:
        on_filing = self.cleaned_data["repeat"] == Repeat.FILING
        return {"task", "repeat", "mail", *self._needed(), *["symbols"] * on_filing}

    def schedule(self) -> Schedule:
        """Unsaved, and without what was typed in fields that it does not use."""
        given = self.cleaned_data
        schedule = Schedule(owner_id=self.owner_id, **{name: given[name] for name in self._used()})
        schedule.question, schedule.zone = storable(schedule.question), given.get("zone") or "UTC"
        schedule.time = schedule.time.replace(second=0, microsecond=0)
        schedule.pdf = given["pdf"] and schedule.mail and schedule.task != Task.REFRESH
        schedule.name = " ".join(storable(given["name"]).split())
        return schedule
