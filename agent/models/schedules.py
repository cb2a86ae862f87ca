"""Schedules, each time that one fired, and the inbox that results go to."""

from __future__ import annotations

import datetime
import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from agent.models.fields import VerbatimJSONField
from agent.models.sessions import Run


class Schedule(models.Model):
    """`next_at` is empty while it is paused, and where filings fire it.

    `symbols` are a recipe's subjects, or the companies whose filings fire it. There, none means the owner's watchlist,
    and a filing dated before `filings_from` fires nothing. `failures` counts those in a row.
    """

    class Task(models.TextChoices):
        QUESTION = "question", "Ask a question"
        RECIPE = "recipe", "Run a recipe"
        REFRESH = "refresh", "Refresh a report"

    class Repeat(models.TextChoices):
        DAILY = "daily", "Every day"
        WEEKDAYS = "weekdays", "On weekdays"
        WEEKLY = "weekly", "Every week"
        MONTHLY = "monthly", "Every month"
        FILING = "filing", "When a company files"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="schedules")
    name = models.CharField(max_length=100)
    task = models.CharField(max_length=10, choices=Task)
    question = models.TextField(default="")
    recipe = models.CharField(max_length=40, default="")
    symbols = VerbatimJSONField(default=list)
    report = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    repeat = models.CharField(max_length=10, choices=Repeat)
    time = models.TimeField(default=datetime.time(8))
    weekday = models.PositiveSmallIntegerField(default=0)
    day = models.PositiveSmallIntegerField(default=1)
    zone = models.CharField(max_length=64, default="UTC")
    mail = models.BooleanField(default=False)
    pdf = models.BooleanField(default=False)
    next_at = models.DateTimeField(null=True, db_index=True)
    filings_from = models.DateField(default=datetime.date.min)
    paused = models.BooleanField(default=False)
    pause_reason = models.TextField(default="")
    failures = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at"]


class Firing(models.Model):
    """`key` names the occasion, a due time or a filing, so none fires a schedule twice.

    A question's run is made in the same transaction as its firing. A refresh has no run: a worker holds it until
    `held_until`. A firing that was open in a backup is `restored`, and sends no mail.
    """

    class Outcome(models.TextChoices):
        OPEN = "open", "Running"
        DONE = "done"
        FAILED = "failed"
        STOPPED = "stopped"

    schedule = models.ForeignKey(Schedule, models.CASCADE, related_name="firings", db_index=False)
    key = models.CharField(max_length=100)
    symbol = models.CharField(max_length=24, default="")
    occasion = models.CharField(max_length=200, default="")
    refreshes = models.BooleanField(default=False)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="firings")
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.OPEN)
    error = models.TextField(default="")
    cost_usd = models.DecimalField(max_digits=15, decimal_places=8, null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    held_until = models.DateTimeField(default=timezone.now)
    restored = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["schedule", "key"], name="one_firing_per_occasion")]
        indexes = [models.Index(fields=["id"], condition=models.Q(outcome="open"), name="open_firings")]


class InboxEntry(models.Model):
    """`link` is a path on this site. An entry about a `run` is deleted with it. `mail_at` is its next try by mail."""

    class Mail(models.TextChoices):
        NONE = "none"
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="inbox", db_index=False)
    key = models.CharField(max_length=200)
    title = models.CharField(max_length=200)
    text = models.TextField(default="")
    link = models.CharField(max_length=500, default="")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")
    read = models.BooleanField(default=False)
    mail = models.CharField(max_length=10, choices=Mail, default=Mail.NONE)
    pdf = models.BooleanField(default=False)
    mail_at = models.DateTimeField(null=True, db_index=True)
    mail_attempts = models.PositiveSmallIntegerField(default=0)
    mail_error = models.CharField(max_length=200, default="")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["owner", "key"], name="one_inbox_entry_per_key")]
        indexes = [models.Index(fields=["owner"], condition=models.Q(read=False), name="unread_inbox_entries")]
