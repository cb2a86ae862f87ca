import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import agent.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0009_schedules"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="MarketCheck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("price", "Price"), ("filings", "Filings"), ("report", "Report")], max_length=10
                    ),
                ),
                ("subject", models.CharField(max_length=36)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("checked_at", models.DateTimeField(null=True)),
                ("seen", agent.models.fields.VerbatimJSONField(default=dict)),
                ("problem", models.TextField(default="")),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("kind", "subject"), name="one_check_per_subject")],
            },
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("price", "A price level"),
                            ("move", "A day's move"),
                            ("filing", "A new filing"),
                            ("number", "A number in a report"),
                        ],
                        max_length=10,
                    ),
                ),
                ("symbol", models.CharField(default="", max_length=24)),
                (
                    "direction",
                    models.CharField(
                        choices=[("above", "Above"), ("below", "Below"), ("either", "Either")],
                        default="either",
                        max_length=10,
                    ),
                ),
                ("threshold", models.FloatField(null=True)),
                ("unit", models.CharField(default="", max_length=40)),
                ("forms", agent.models.fields.VerbatimJSONField(default=list)),
                ("claim", models.PositiveIntegerField(null=True)),
                ("label", models.CharField(default="", max_length=200)),
                ("cited", models.FloatField(null=True)),
                ("mail", models.BooleanField(default=False)),
                ("basis_day", models.DateField(null=True)),
                ("armed", models.BooleanField(null=True)),
                ("moved_on", models.DateField(null=True)),
                ("value", models.FloatField(null=True)),
                ("note", models.TextField(default="")),
                ("problem", models.TextField(default="")),
                ("firings", models.PositiveIntegerField(default=0)),
                ("fired_at", models.DateTimeField(null=True)),
                ("checked_at", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="alerts", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="alerts", to="agent.run"
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
                "indexes": [models.Index(fields=["kind", "symbol"], name="agent_alert_kind_69fefc_idx")],
            },
        ),
    ]
