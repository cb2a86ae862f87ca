import datetime
import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import agent.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0008_watchlist"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Schedule",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=100)),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("question", "Ask a question"),
                            ("recipe", "Run a recipe"),
                            ("refresh", "Refresh a report"),
                        ],
                        max_length=10,
                    ),
                ),
                ("question", models.TextField(default="")),
                ("recipe", models.CharField(default="", max_length=40)),
                ("symbols", agent.models.fields.VerbatimJSONField(default=list)),
                (
                    "repeat",
                    models.CharField(
                        choices=[
                            ("daily", "Every day"),
                            ("weekdays", "On weekdays"),
                            ("weekly", "Every week"),
                            ("monthly", "Every month"),
                            ("filing", "When a company files"),
                        ],
                        max_length=10,
                    ),
                ),
                ("time", models.TimeField(default=datetime.time(8, 0))),
                ("weekday", models.PositiveSmallIntegerField(default=0)),
                ("day", models.PositiveSmallIntegerField(default=1)),
                ("zone", models.CharField(default="UTC", max_length=64)),
                ("mail", models.BooleanField(default=False)),
                ("pdf", models.BooleanField(default=False)),
                ("next_at", models.DateTimeField(db_index=True, null=True)),
                ("filings_from", models.DateField(default=datetime.date(1, 1, 1))),
                ("paused", models.BooleanField(default=False)),
                ("pause_reason", models.TextField(default="")),
                ("failures", models.PositiveSmallIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="schedules",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="agent.run"
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="InboxEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200)),
                ("title", models.CharField(max_length=200)),
                ("text", models.TextField(default="")),
                ("link", models.CharField(default="", max_length=500)),
                ("read", models.BooleanField(default=False)),
                (
                    "mail",
                    models.CharField(
                        choices=[("none", "None"), ("waiting", "Waiting"), ("sent", "Sent"), ("failed", "Failed")],
                        default="none",
                        max_length=10,
                    ),
                ),
                ("pdf", models.BooleanField(default=False)),
                ("mail_at", models.DateTimeField(db_index=True, null=True)),
                ("mail_attempts", models.PositiveSmallIntegerField(default=0)),
                ("mail_error", models.CharField(default="", max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="inbox",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agent.run"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "indexes": [
                    models.Index(condition=models.Q(("read", False)), fields=["owner"], name="unread_inbox_entries")
                ],
                "constraints": [models.UniqueConstraint(fields=("owner", "key"), name="one_inbox_entry_per_key")],
            },
        ),
        migrations.CreateModel(
            name="Firing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=100)),
                ("symbol", models.CharField(default="", max_length=24)),
                ("occasion", models.CharField(default="", max_length=200)),
                ("refreshes", models.BooleanField(default=False)),
                (
                    "outcome",
                    models.CharField(
                        choices=[("open", "Running"), ("done", "Done"), ("failed", "Failed"), ("stopped", "Stopped")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(default="")),
                ("cost_usd", models.DecimalField(decimal_places=8, max_digits=15, null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("held_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("restored", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "run",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="firings", to="agent.run"
                    ),
                ),
                (
                    "schedule",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="firings",
                        to="agent.schedule",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(condition=models.Q(("outcome", "open")), fields=["id"], name="open_firings")],
                "constraints": [models.UniqueConstraint(fields=("schedule", "key"), name="one_firing_per_occasion")],
            },
        ),
    ]
