"""The companies that a user watches."""

from __future__ import annotations

from django.conf import settings
from django.db import models
from django.utils import timezone

MOST_WATCHED = 200


class WatchedCompany(models.Model):
    """`symbol` is in capitals. `thesis` is in the user's words, as they stood at `thesis_saved_at`."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="watchlist")
    symbol = models.CharField(max_length=24, db_index=True)
    name = models.CharField(max_length=200, default="")
    thesis = models.TextField(default="")
    thesis_saved_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["symbol"]
        constraints = [models.UniqueConstraint(fields=["owner", "symbol"], name="one_watch_per_company")]
