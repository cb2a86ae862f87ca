"""What changed since a report was written, and the later versions that were written of it."""

from django.db import models
from django.utils import timezone

from agent.models.fields import VerbatimJSONField
from agent.models.sessions import Run


class StoredRefresh(models.Model):
    """`body` is a Refresh, of `agent.bundles.refresh.changes`, as JSON under zlib."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="refreshes")
    body = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]


class ReportVersion(models.Model):
    """A run that updates an earlier report, in a session of its own. It outlives the versions before it.

    `original` is the id of the run that is version 1. `lead` is the Markdown on what changed. A follow-up needs its
    `earlier_questions` to be understood, and `attached_at` gives the turn that each file came with.
    """

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="version")
    original = models.UUIDField(db_index=True)
    number = models.PositiveIntegerField()
    refresh = models.OneToOneField(StoredRefresh, models.SET_NULL, null=True, related_name="version")
    lead = models.TextField()
    earlier_questions = VerbatimJSONField(default=list)
    attached_at = VerbatimJSONField(default=dict)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["original", "number"], name="one_version_per_number")]
