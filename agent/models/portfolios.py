"""A user's saved portfolios. Each is kept either as positions or as transactions, never as both."""

from __future__ import annotations

import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from agent.models.fields import VerbatimJSONField

LONGEST_NAME = 60
LONGEST_SYMBOL = 100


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
    benchmark = models.CharField(max_length=24, default="")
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
    """What was read from one file, or typed at one time. With no `saved_at` it is a preview, whose lines are in `read`.

    `added` counts the lines that the portfolio did not have yet. `unread` are those that were not understood, and
    `warnings` say what may be wrong with the portfolio for it, until its owner dismisses them.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="portfolio_imports")
    portfolio = models.ForeignKey(Portfolio, models.CASCADE, null=True, related_name="imports")
    name = models.CharField(max_length=255)
    kind = models.CharField(max_length=12, choices=Portfolio.Kind)
    currency = models.CharField(max_length=3, default="")
    read = VerbatimJSONField(default=list)
    unread = VerbatimJSONField(default=list)
    notes = VerbatimJSONField(default=list)
    warnings = VerbatimJSONField(default=list)
    count = models.PositiveIntegerField(default=0)
    added = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    saved_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["saved_at"]


class Position(models.Model):
    """The portfolio holds those of its latest import. Cash has the symbol `Cash`, and only a `listed` one has prices.

    `quantity` and `value` are as they stood on `day`.
    """

    source = models.ForeignKey(PortfolioImport, models.CASCADE, related_name="positions")
    symbol = models.CharField(max_length=LONGEST_SYMBOL)
    day = models.DateField()
    quantity = models.FloatField(null=True)
    value = models.FloatField(null=True)
    weight = models.FloatField(null=True)
    cost = models.FloatField(null=True)
    currency = models.CharField(max_length=3)
    listed = models.BooleanField(default=True)

    class Meta:
        ordering = ["id"]


class Transaction(models.Model):
    """The fields are those of `agent.market.files.transactions`. It stays while any of its `imports` does.

    An edited one keeps in `imported_as` what its file said, so that the same file does not add it again.
    """

    portfolio = models.ForeignKey(Portfolio, models.CASCADE, related_name="transactions", db_index=False)
    imports = models.ManyToManyField(PortfolioImport, related_name="transactions")
    date = models.DateField()
    kind = models.CharField(max_length=20)
    symbol = models.CharField(max_length=LONGEST_SYMBOL, default="")
    quantity = models.FloatField(default=0)
    price = models.FloatField(null=True)
    amount = models.FloatField(default=0)
    fee = models.FloatField(default=0)
    currency = models.CharField(max_length=3)
    ratio = models.FloatField(null=True)
    imported_as = models.TextField(default="")

    class Meta:
        ordering = ["date", "id"]
        indexes = [models.Index(fields=["portfolio", "date", "id"])]
