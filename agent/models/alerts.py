"""Alerts, and the checks of the market that all users share."""

from __future__ import annotations

import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from agent.models.fields import VerbatimJSONField
from agent.models.sessions import Run


class Alert(models.Model):
    """`threshold` is a level in `unit`, or the size of a move as a fraction. `value` is the last one that was read.

    A price's level is per share as it stood on `basis_day`. `armed` says that the value is short of the threshold, so
    that passing it fires the alert, and is empty until a value is known. `moved_on` is the last trading day that is
    done with. An alert on a report's number has its `run`, the id of its `claim`, and the value `cited`.
    """

    class Kind(models.TextChoices):
        PRICE = "price", "A price level"
        MOVE = "move", "A day's move"
        FILING = "filing", "A new filing"
        NUMBER = "number", "A number in a report"

    class Direction(models.TextChoices):
        ABOVE = "above"
        BELOW = "below"
        EITHER = "either"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="alerts")
    kind = models.CharField(max_length=10, choices=Kind)
    symbol = models.CharField(max_length=24, default="")
    direction = models.CharField(max_length=10, choices=Direction, default=Direction.EITHER)
    threshold = models.FloatField(null=True)
    unit = models.CharField(max_length=40, default="")
    forms = VerbatimJSONField(default=list)
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="alerts")
    claim = models.PositiveIntegerField(null=True)
    label = models.CharField(max_length=200, default="")
    cited = models.FloatField(null=True)
    mail = models.BooleanField(default=False)
    basis_day = models.DateField(null=True)
    armed = models.BooleanField(null=True)
    moved_on = models.DateField(null=True)
    value = models.FloatField(null=True)
    note = models.TextField(default="")
    problem = models.TextField(default="")
    firings = models.PositiveIntegerField(default=0)
    fired_at = models.DateTimeField(null=True)
    checked_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at"]
        indexes = [models.Index(fields=["kind", "symbol"])]


class MarketCheck(models.Model):
    """One for each thing that anybody watches: a symbol's price or filings, or a report's numbers.

    `seen` is what the last good check found, at `checked_at`. `problem` is why the latest check failed, if it did.
    """

    class Kind(models.TextChoices):
        PRICE = "price"
        FILINGS = "filings"
        REPORT = "report"

    kind = models.CharField(max_length=10, choices=Kind)
    subject = models.CharField(max_length=36)
    due_at = models.DateTimeField(default=timezone.now)
    checked_at = models.DateTimeField(null=True)
    seen = VerbatimJSONField(default=dict)
    problem = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "subject"], name="one_check_per_subject")]
