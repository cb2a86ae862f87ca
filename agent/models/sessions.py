"""A session, its runs, and all that they leave behind."""

from __future__ import annotations

import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from agent.models.fields import VerbatimJSONField


class Session(models.Model):
    """`owner` is empty for the command line. `system` and `tools` are frozen at the first call to a model."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="research_sessions")
    title = models.CharField(max_length=200)
    as_of = models.DateField(null=True)
    system = models.TextField(default="")
    tools = VerbatimJSONField(default=list)
    drop_stale_thinking = models.BooleanField(default=False)
    evidence_count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["owner", "-updated_at"])]

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.id])

    @property
    def folder(self) -> str:
        return f"sessions/{self.id}"


class Run(models.Model):
    """One question and its answer. `answer` is Markdown with citations, as the exports read it.

    `lease` counts the times that a process has claimed the run, and `heartbeats` rises while one is at work on it.
    A run with `shared_by` (author, firm and date) is the copy of a shared report: nobody asked its question.
    """

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled", "Stopped"
        OVER_BUDGET = "over_budget"

    ACTIVE = (Status.QUEUED, Status.RUNNING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    session = models.ForeignKey(Session, models.CASCADE, related_name="runs")
    question = models.TextField()
    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED, db_index=True)
    stop_requested = models.BooleanField(default=False)
    lease = models.PositiveIntegerField(default=0)
    heartbeats = models.PositiveIntegerField(default=0)
    model = models.CharField(max_length=200, default="")
    answer = models.TextField(default="")
    error = models.TextField(default="")
    outline = models.TextField(default="")
    shared_by = VerbatimJSONField(null=True)
    claims_total = models.PositiveIntegerField(default=0)
    claims_verified = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["session"], condition=models.Q(status__in=["queued", "running"]), name="one_active_run"
            )
        ]

    def get_absolute_url(self) -> str:
        return f"{reverse('session', args=[self.session_id])}#r{self.id.hex[:8]}"

    @property
    def active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def seconds(self) -> float:
        return ((self.finished_at or timezone.now()) - self.created_at).total_seconds()


class Message(models.Model):
    """The model's history, only ever appended to. It is sent from the last message that `opens_context`."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="messages")
    run = models.ForeignKey(Run, models.CASCADE, related_name="messages")
    step = models.CharField(max_length=40)
    role = models.CharField(max_length=10)
    content = VerbatimJSONField()
    stop_reason = models.CharField(max_length=60, default="")
    context_tokens = models.PositiveIntegerField(default=0)
    opens_context = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["run", "step"], name="one_message_per_step")]


class ToolCall(models.Model):
    """Made in the same transaction as the message that asks for it, so no `tool_use` is ever without one."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="calls")
    run = models.ForeignKey(Run, models.CASCADE, related_name="calls")
    tool_use_id = models.CharField(max_length=200)
    name = models.CharField(max_length=200)
    arguments = VerbatimJSONField()
    evidence_id = models.CharField(max_length=12)
    reply = models.TextField(default="")
    failed = models.BooleanField(default=False)
    seconds = models.FloatField(null=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["id"]


class Event(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="events", db_index=False)
    type = models.CharField(max_length=20)
    step = models.CharField(max_length=40, default="")
    data = VerbatimJSONField()

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["run", "id"])]


class Attachment(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="attachments")
    name = models.CharField(max_length=255)
    path = models.CharField(max_length=255)
    image_type = models.CharField(max_length=20, default="")
    summary = models.TextField(default="")

    class Meta:
        ordering = ["id"]


class SearchText(models.Model):
    """A finished run's words, for `agent.runs.search`. A row that is deleted is made again when next needed."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="search_text")
    words = models.TextField()
