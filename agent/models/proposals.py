"""What the agent would save or schedule, kept until its user decides."""

from __future__ import annotations

import uuid

from django.db import models
from django.utils import timezone

from agent.models.fields import VerbatimJSONField
from agent.models.sessions import Run


class Proposal(models.Model):
    """`terms` are all that confirming it acts on. `digest` is of the kind and terms, so a repeated step adds none."""

    class Status(models.TextChoices):
        OPEN = "open"
        CONFIRMED = "confirmed"
        DISMISSED = "dismissed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    run = models.ForeignKey(Run, models.CASCADE, related_name="proposals")
    kind = models.CharField(max_length=20)
    terms = VerbatimJSONField()
    digest = models.CharField(max_length=64)
    status = models.CharField(max_length=12, choices=Status, default=Status.OPEN)
    created_at = models.DateTimeField(default=timezone.now)
    decided_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at"]
        constraints = [models.UniqueConstraint(fields=["run", "digest"], name="one_proposal_per_terms")]
