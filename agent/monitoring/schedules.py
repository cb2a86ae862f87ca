"""Making, changing and pausing a schedule. The page and the agent's proposals pass through the same form."""

from __future__ import annotations

import calendar
import textwrap
import zoneinfo
from collections.abc import Collection, Mapping
from datetime import date, timedelta
from functools import cache
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter, ValidationError

from agent.analyst.recipes import RECIPES, Order
from agent.market.symbols import Symbol
from agent.models import Firing, InboxEntry, Run, Schedule, WatchedCompany
from agent.models.fields import storable
from agent.monitoring import inbox, recurrence
from agent.runs.operations import LONGEST_QUESTION

Task, Repeat = Schedule.Task, Schedule.Repeat
MOST_SCHEDULES = 100
MOST_SYMBOLS = 50
COMPANY = "{company}"
# Those that need nothing but symbols.
OFFERED_RECIPES = {
    name: recipe.title
    for name, recipe in RECIPES.items()
    if recipe.wording and "{measures}" not in recipe.wording and "ticker" in recipe.subjects
}
RECIPES_OF_SEVERAL = ("comparison", "optimisation")
CHOSEN = (
    *("name", "task", "question", "recipe", "symbols", "report"),
    *("repeat", "time", "weekday", "day", "zone", "mail", "pdf"),
)


class BadSchedule(Exception):
    pass


@cache
def zones() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})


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
        symbols, adapter = [], TypeAdapter(Symbol)
        for typed in self.cleaned_data["symbols"].replace(",", " ").replace(";", " ").split():
            try:
                symbols.append(adapter.validate_python(typed.removeprefix("$")))
            except ValidationError:
                raise forms.ValidationError(f"“{typed[:30]}” is not a ticker.") from None
        if len(symbols := list(dict.fromkeys(symbols))) > MOST_SYMBOLS:
            raise forms.ValidationError(f"A schedule can name at most {MOST_SYMBOLS} tickers.")
        return symbols

    def clean_zone(self) -> str:
        typed = self.cleaned_data["zone"].replace(" ", "_").lower()
        if typed and not (typed := next((zone for zone in zones() if zone.lower() == typed), "")):
            raise forms.ValidationError("That is not a time zone. Write it like America/New_York.")
        return typed

    def clean_report(self) -> Run | None:
        own = Run.objects.filter(session__owner_id=self.owner_id, status=Run.Status.DONE).select_related("session")
        return own.filter(id=self.cleaned_data["report"]).first()

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        for name in self._needed():
            if given[name] in (None, "", []):
                self.add_error(name, "Choose one of your finished reports." if name == "report" else "This is needed.")
        if self.errors:
            return
        on_filing, count = given["repeat"] == Repeat.FILING, len(given["symbols"])
        if given["task"] == Task.QUESTION:
            if on_filing and count != 1 and COMPANY not in given["question"]:
                self.add_error("question", f"Write {COMPANY} where the company that filed should stand.")
            elif not on_filing and COMPANY in given["question"]:
                self.add_error("question", f"{COMPANY} stands for a company that filed. Name the company here.")
        elif given["task"] == Task.RECIPE and given["recipe"] in RECIPES_OF_SEVERAL and (on_filing or count < 2):
            self.add_error("recipe", "This recipe needs two tickers or more, and cannot follow one company's filing.")

    def _needed(self) -> list[str]:
        """The fields that this task and this repeat use. Each task has a field of its name, but for a refresh."""
        task, repeat = self.cleaned_data["task"], self.cleaned_data["repeat"]
        needed = ["report" if task == Task.REFRESH else task]
        if repeat != Repeat.FILING:
            needed += ["time", "zone", *{"weekly": ["weekday"], "monthly": ["day"]}.get(repeat, [])]
            if task == Task.RECIPE and "{}" in RECIPES[self.cleaned_data["recipe"] or "review"].wording:
                needed.append("symbols")
        return needed

    def schedule(self) -> Schedule:
        """Unsaved, and without what was typed in fields that it does not use."""
        given = self.cleaned_data
        used = {"task", "repeat", "mail", *self._needed(), *(["symbols"] if given["repeat"] == Repeat.FILING else [])}
        schedule = Schedule(owner_id=self.owner_id, **{name: given[name] for name in used})
        schedule.question, schedule.zone = storable(schedule.question), given["zone"] or "UTC"
        schedule.time = schedule.time.replace(second=0, microsecond=0)
        schedule.pdf = given["pdf"] and schedule.mail and schedule.task != Task.REFRESH
        name = storable(given["name"]) or task_in_words(schedule)
        schedule.name = textwrap.wrap(" ".join(name[:400].split()), 100, max_lines=1, placeholder="…")[0]
        return schedule


def checked(owner_id: int, **fields: Any) -> Schedule:
    """An unsaved schedule from the form's fields, as text or as values. BadSchedule names every fault."""
    if isinstance(fields.get("symbols"), list | tuple):
        fields["symbols"] = " ".join(fields["symbols"])
    form = ScheduleForm(owner_id, fields)
    if not form.is_valid():
        raise BadSchedule(" ".join(f"{name}: {' '.join(map(str, faults))}" for name, faults in form.errors.items()))
    return form.schedule()


def create(owner_id: int, **fields: Any) -> Schedule:
    return add(checked(owner_id, **fields))


@transaction.atomic
def add(schedule: Schedule) -> Schedule:
    """Where the owner has the very same schedule, as after a double click, that one is returned."""
    User.objects.select_for_update(no_key=True).get(id=schedule.owner_id)
    own = list(Schedule.objects.filter(owner_id=schedule.owner_id))
    if same := next((other for other in own if _choices(other) == _choices(schedule)), None):
        return same
    if len(own) >= MOST_SCHEDULES:
        raise BadSchedule(f"You have {MOST_SCHEDULES} schedules, which is the limit. Delete one first.")
    schedule.next_at, schedule.filings_from = recurrence.next_after(schedule, timezone.now()), filing_day()
    schedule.save()
    return schedule


def _choices(schedule: Schedule) -> list[Any]:
    return [schedule.serializable_value(name) for name in CHOSEN]


@transaction.atomic
def change(schedule: Schedule, to: Schedule) -> None:
    """A time that is due, and has not been changed, stays due."""
    row = Schedule.objects.filter(id=schedule.id)
    if (old := row.select_for_update().first()) is None:
        return
    row.update(**{name: getattr(to, name) for name in CHOSEN})
    if not old.paused and recurrence.in_words(old) != recurrence.in_words(to):
        row.update(next_at=recurrence.next_after(to, timezone.now()), filings_from=filing_day())


def pause(schedule: Schedule, reason: str = "") -> None:
    Schedule.objects.filter(id=schedule.id).update(paused=True, pause_reason=reason, next_at=None)


@transaction.atomic
def pause_and_tell(schedule: Schedule, reason: str, mail: bool = True) -> None:
    if Schedule.objects.select_for_update().filter(id=schedule.id, paused=False).first():
        pause(schedule, reason)
        key, text = f"paused-{schedule.id}-{timezone.now().isoformat()}", f"{reason}\nIt waits until you resume it."
        inbox.deliver(schedule.owner_id, key, f"Paused: {schedule.name}", text, link=reverse("schedules"), mail=mail)


def resume(schedule: Schedule) -> None:
    """What it missed while it was paused is not made up."""
    next_at = recurrence.next_after(schedule, timezone.now())
    Schedule.objects.filter(id=schedule.id, paused=True).update(
        paused=False, pause_reason="", failures=0, next_at=next_at, filings_from=filing_day()
    )


@transaction.atomic
def delete(schedule: Schedule) -> None:
    """Under its lock, so that no firing slips in between its firings' deletion and its own."""
    for locked in Schedule.objects.select_for_update().filter(id=schedule.id):
        locked.delete()


def pause_all_of(user_id: int) -> None:
    """They stay paused if the account comes back, so that nothing is spent before its user has looked."""
    for schedule in Schedule.objects.filter(owner_id=user_id, paused=False):
        pause(schedule, "Your account was deactivated.")


@transaction.atomic
def skip_what_a_backup_missed() -> None:
    """The installation that was backed up may have gone on to fire and to mail all of it."""
    now = timezone.now()
    for schedule in Schedule.objects.filter(next_at__lte=now):
        Schedule.objects.filter(id=schedule.id).update(next_at=recurrence.next_after(schedule, now))
    Schedule.objects.update(filings_from=filing_day() + timedelta(days=1))
    Firing.objects.filter(outcome=Firing.Outcome.OPEN).update(restored=True)
    InboxEntry.objects.filter(mail=InboxEntry.Mail.WAITING).update(mail=InboxEntry.Mail.NONE, mail_at=None)


def filing_day() -> date:
    """Today, as EDGAR dates its filings."""
    return timezone.localdate(timezone=zoneinfo.ZoneInfo("America/New_York"))


def question_of(schedule: Schedule, symbol: str = "") -> str:
    """`symbol` is the company that filed."""
    if schedule.task == Task.RECIPE:
        return Order(schedule.recipe, (symbol,) if symbol else tuple(schedule.symbols)).question
    return schedule.question.replace(COMPANY, symbol) if symbol else schedule.question


def name_for(schedule: Schedule, symbol: str) -> str:
    """With the company that filed, where it may be one of several."""
    return f"{schedule.name} · {symbol}" if symbol and schedule.symbols != [symbol] else schedule.name


def task_in_words(schedule: Schedule) -> str:
    if schedule.task == Task.REFRESH:
        return f"Refresh “{schedule.report.session.title}”" if schedule.report else "Refresh a report that was deleted"
    if schedule.repeat != Repeat.FILING:
        return question_of(schedule)
    return question_of(schedule, schedule.symbols[0] if len(schedule.symbols) == 1 else "the company")


def watched_symbols(user_ids: Collection[int]) -> list[tuple[int, str]]:
    return list(WatchedCompany.objects.filter(owner_id__in=user_ids).values_list("owner_id", "symbol"))
