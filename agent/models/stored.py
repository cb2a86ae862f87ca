"""What is written once and never changed: evidence, its data, and checked reports. Each `body` is JSON under zlib."""

from django.db import models

from agent.models.fields import VerbatimJSONField
from agent.models.sessions import Run, Session


class StoredEvidence(models.Model):
    """`body` is an Evidence less the StoredData that `digest` names. Its figures and files are at `paths` in storage.

    A row from the first release has neither: its `body` is whole, and the names of its files end in `tag`.
    """

    session = models.ForeignKey(Session, models.CASCADE, related_name="evidence")
    name = models.CharField(max_length=12)
    tool = models.CharField(max_length=200)
    title = models.TextField(default="")
    body = models.BinaryField()
    digest = models.CharField(max_length=64, default="")
    paths = VerbatimJSONField(default=list)
    tag = models.CharField(max_length=12, default="")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["session", "name"], name="one_evidence_per_name")]


class StoredData(models.Model):
    """A result's rows, origins and passages, under their SHA-256. Sessions share none, so each is deleted whole."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="data")
    digest = models.CharField(max_length=64)
    body = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "digest"], name="one_copy_of_data")]


class StoredReport(models.Model):
    """`body` is a CheckedAnswer, of `agent.runs.stored_reports`."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="stored_report")
    body = models.BinaryField()
