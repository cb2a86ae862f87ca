"""A user's saved portfolios. Each is kept either as positions or as transactions, never as both."""

from __future__ import annotations

import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from agent.models.fields import VerbatimJSONField

LONGEST_NAME = 60
LONGEST_SYMBOL = 80


class Portfolio(models.Model):
    """`folded_name` is the name as it is compared. `targets` are weights by symbol. `revision` counts changes."""

    class Kind(models.TextChoices):
        POSITIONS = "positions"
        TRANSACTIONS = "transactions"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="portfolios")
    name = models.CharField(max_length=LONGEST_NAME)
    folded_name = models.CharField(max_length=3 * LONGEST_NAME)
    kind = models.CharField(max_length=12, choices=Kind)
    currency = models.CharField(max_length=3, default="USD")
    benchmark = models.CharField(max_length=20, default="")
    targets = VerbatimJSONField(default=dict)
    revision = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["folded_name"]
        constraints = [models.UniqueConstraint(fields=["owner", "folded_name"], name="one_portfolio_per_name")]

    def get_absolute_url(self) -> str:
        return reverse("portfolio", args=[self.id])


class PortfolioImport(models.Model):
    """What was read from one file or typed at one time. With no `saved_at` it is a preview, and `read` holds its lines.

    `day` is the date of a file of positions. `added` counts the lines that the portfolio did not have yet.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="portfolio_imports")
    portfolio = models.ForeignKey(Portfolio, models.CASCADE, null=True, related_name="imports")
    name = models.CharField(max_length=255)
    kind = models.CharField(max_length=12, choices=Portfolio.Kind)
    day = models.DateField(null=True)
    read = VerbatimJSONField(default=dict)
    notes = VerbatimJSONField(default=list)
    count = models.PositiveIntegerField(default=0)
    added = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    saved_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["saved_at"]


class Position(models.Model):
    """The portfolio holds those of its latest import. `value` is the file's own, and cash has the symbol `Cash`."""

    source = models.ForeignKey(PortfolioImport, models.CASCADE, related_name="positions")
    symbol = models.CharField(max_length=LONGEST_SYMBOL)
    quantity = models.FloatField(null=True)
    value = models.FloatField(null=True)
    weight = models.FloatField(null=True)
    cost = models.FloatField(null=True)
    currency = models.CharField(max_length=3, default="")

    class Meta:
        ordering = ["id"]


class Transaction(models.Model):
    """`fingerprint` is of the line as it was imported, so that an edit outlasts the next import of the same file.

    `occurrence` tells identical lines of one file apart. The transaction stays while any of its `imports` does.
    """

    portfolio = models.ForeignKey(Portfolio, models.CASCADE, related_name="transactions", db_index=False)
    imports = models.ManyToManyField(PortfolioImport, related_name="transactions")
    fingerprint = models.CharField(max_length=32)
    occurrence = models.PositiveIntegerField(default=0)
    day = models.DateField()
    type = models.CharField(max_length=20)
    symbol = models.CharField(max_length=LONGEST_SYMBOL, default="")
    quantity = models.FloatField(null=True)
    price = models.FloatField(null=True)
    amount = models.FloatField(null=True)
    fee = models.FloatField(null=True)
    currency = models.CharField(max_length=3, default="")

    class Meta:
        ordering = ["day", "id"]
        constraints = [
            models.UniqueConstraint(fields=["portfolio", "fingerprint", "occurrence"], name="one_copy_of_a_transaction")
        ]
