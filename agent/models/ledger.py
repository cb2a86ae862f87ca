"""What model calls cost, and what they may cost."""

from __future__ import annotations

from datetime import UTC, date
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models
from django.utils import timezone

COUNTS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "searches")


def dollars(**options: Any) -> Any:
    return models.DecimalField(max_digits=15, decimal_places=8, validators=[MinValueValidator(Decimal(0))], **options)


class DayCreated(models.DateField):
    """The UTC date of `created_at`. A plain column, since SQLite will not answer from an index on a generated one."""

    def pre_save(self, model_instance: Any, add: bool) -> date:
        day = model_instance.created_at.astimezone(UTC).date()
        setattr(model_instance, self.attname, day)
        return day


class LedgerEntry(models.Model):
    """One attempt at one model call. It outlives its run and its user, so totals never shrink.

    `cost_usd` is empty where the price is unknown. `counted_usd` is what budgets count: the reservation while the
    call is open, then its cost, or its cost at the highest known prices. `estimated` marks a call that was cut off
    before the API reported its output tokens.
    """

    class Purpose(models.TextChoices):
        ANSWER = "answer"
        SUMMARY = "summary"
        SLIDES = "slides"
        REVIEW = "review"
        MEND = "mend"

    class Outcome(models.TextChoices):
        OPEN = "open"
        DONE = "done"
        FAILED = "failed"
        STOPPED = "stopped"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False)
    run_id = models.UUIDField()
    step = models.CharField(max_length=40)
    attempt = models.PositiveIntegerField()
    purpose = models.CharField(max_length=10, choices=Purpose)
    model = models.CharField(max_length=200)
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.OPEN)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    cache_read_tokens = models.PositiveIntegerField(default=0)
    cache_write_tokens = models.PositiveIntegerField(default=0)
    searches = models.PositiveIntegerField(default=0)
    cost_usd = dollars(null=True, default=Decimal(0))
    counted_usd = dollars(default=Decimal(0))
    cache_saving_usd = models.DecimalField(max_digits=15, decimal_places=8, default=Decimal(0))
    estimated = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    day = DayCreated(default=date.min, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run_id", "step", "attempt"], name="one_entry_per_attempt")]
        indexes = [
            models.Index(fields=["created_at", "counted_usd"]),
            models.Index(fields=["user", "created_at", "counted_usd"]),
            # These two hold all that the dashboard sums, in the order that it groups by.
            models.Index(fields=["run_id", "day", "cost_usd"], name="ledger_cost_by_run"),
            models.Index(
                fields=["day", "model", "purpose", "user", "cost_usd", "cache_saving_usd", *COUNTS],
                name="ledger_sums_by_day",
            ),
            models.Index(fields=["created_at"], condition=models.Q(outcome="open"), name="open_ledger_entries"),
        ]


class Price(models.Model):
    """An admin's prices for one model, in dollars per million tokens. They win over the published ones."""

    model = models.CharField(max_length=200, unique=True)
    input = dollars()
    output = dollars()
    cache_read = dollars()
    cache_write = dollars()
    cache_write_1h = dollars()
    per_thousand_searches = dollars(default=Decimal(10))


class Budget(models.Model):
    """A spending limit. A USER row with no user is the default for every user who has no row of their own."""

    class Scope(models.TextChoices):
        RUN = "run", "Each run"
        USER = "user", "Each user, per month"
        SITE = "site", "The whole site, per month"

    scope = models.CharField(max_length=4, choices=Scope)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    limit_usd = dollars()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["scope"], condition=models.Q(user=None), name="one_default_per_scope")
        ]
