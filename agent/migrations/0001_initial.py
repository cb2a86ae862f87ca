import datetime
import uuid
from decimal import Decimal

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import agent.models.fields
import agent.models.ledger


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Installation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("secret_key", models.CharField(max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name="Price",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model", models.CharField(max_length=200, unique=True)),
                (
                    "input",
                    models.DecimalField(
                        decimal_places=8,
                        max_digits=15,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                    ),
                ),
                (
                    "output",
                    models.DecimalField(
                        decimal_places=8,
                        max_digits=15,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                    ),
                ),
                (
                    "cache_read",
                    models.DecimalField(
                        decimal_places=8,
                        max_digits=15,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                    ),
                ),
                (
                    "cache_write",
                    models.DecimalField(
                        decimal_places=8,
                        max_digits=15,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                    ),
                ),
                (
                    "cache_write_1h",
                    models.DecimalField(
                        decimal_places=8,
                        max_digits=15,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                    ),
                ),
                (
                    "per_thousand_searches",
                    models.DecimalField(
                        decimal_places=8,
                        default=Decimal("10"),
                        max_digits=15,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("question", models.TextField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Stopped"),
                            ("over_budget", "Over Budget"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=12,
                    ),
                ),
                ("stop_requested", models.BooleanField(default=False)),
                ("lease", models.PositiveIntegerField(default=0)),
                ("heartbeats", models.PositiveIntegerField(default=0)),
                ("model", models.CharField(default="", max_length=200)),
                ("answer", models.TextField(default="")),
                ("error", models.TextField(default="")),
                ("outline", models.TextField(default="")),
                ("claims_total", models.PositiveIntegerField(default=0)),
                ("claims_verified", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("path", models.CharField(max_length=255)),
                ("image_type", models.CharField(default="", max_length=20)),
                ("summary", models.TextField(default="")),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="attachments", to="agent.run"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("title", models.CharField(max_length=200)),
                ("as_of", models.DateField(null=True)),
                ("system", models.TextField(default="")),
                ("tools", agent.models.fields.VerbatimJSONField(default=list)),
                ("drop_stale_thinking", models.BooleanField(default=False)),
                ("evidence_count", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="research_sessions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="session",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="agent.session"
            ),
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("step", models.CharField(max_length=40)),
                ("role", models.CharField(max_length=10)),
                ("content", agent.models.fields.VerbatimJSONField()),
                ("stop_reason", models.CharField(default="", max_length=60)),
                ("context_tokens", models.PositiveIntegerField(default=0)),
                ("opens_context", models.BooleanField(default=False)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="messages", to="agent.run"
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="messages", to="agent.session"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="StoredEvidence",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=12)),
                ("tool", models.CharField(max_length=200)),
                ("title", models.TextField(default="")),
                ("body", models.BinaryField()),
                ("tag", models.CharField(default="", max_length=12)),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="evidence", to="agent.session"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="ToolCall",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("tool_use_id", models.CharField(max_length=200)),
                ("name", models.CharField(max_length=200)),
                ("arguments", agent.models.fields.VerbatimJSONField()),
                ("evidence_id", models.CharField(max_length=12)),
                ("reply", models.TextField(default="")),
                ("failed", models.BooleanField(default=False)),
                ("seconds", models.FloatField(null=True)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="calls", to="agent.message"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="calls", to="agent.run"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Budget",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "scope",
                    models.CharField(
                        choices=[
                            ("run", "Each run"),
                            ("user", "Each user, per month"),
                            ("site", "The whole site, per month"),
                        ],
                        max_length=4,
                    ),
                ),
                (
                    "limit_usd",
                    models.DecimalField(
                        decimal_places=8,
                        max_digits=15,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                    ),
                ),
                (
                    "user",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("user", None)), fields=("scope",), name="one_default_per_scope"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="LedgerEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("run_id", models.UUIDField()),
                ("step", models.CharField(max_length=40)),
                ("attempt", models.PositiveIntegerField()),
                (
                    "purpose",
                    models.CharField(
                        choices=[("answer", "Answer"), ("summary", "Summary"), ("slides", "Slides")], max_length=10
                    ),
                ),
                ("model", models.CharField(max_length=200)),
                (
                    "outcome",
                    models.CharField(
                        choices=[("open", "Open"), ("done", "Done"), ("failed", "Failed"), ("stopped", "Stopped")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                ("cache_read_tokens", models.PositiveIntegerField(default=0)),
                ("cache_write_tokens", models.PositiveIntegerField(default=0)),
                ("searches", models.PositiveIntegerField(default=0)),
                (
                    "cost_usd",
                    models.DecimalField(
                        decimal_places=8,
                        default=Decimal("0"),
                        max_digits=15,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                    ),
                ),
                (
                    "counted_usd",
                    models.DecimalField(
                        decimal_places=8,
                        default=Decimal("0"),
                        max_digits=15,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                    ),
                ),
                ("cache_saving_usd", models.DecimalField(decimal_places=8, default=Decimal("0"), max_digits=15)),
                ("estimated", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("day", agent.models.ledger.DayCreated(default=datetime.date(1, 1, 1), editable=False)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["created_at", "counted_usd"], name="agent_ledge_created_5759e6_idx"),
                    models.Index(fields=["user", "created_at", "counted_usd"], name="agent_ledge_user_id_16e01a_idx"),
                    models.Index(fields=["run_id", "day", "cost_usd"], name="ledger_cost_by_run"),
                    models.Index(
                        fields=[
                            "day",
                            "model",
                            "purpose",
                            "user",
                            "cost_usd",
                            "cache_saving_usd",
                            "input_tokens",
                            "output_tokens",
                            "cache_read_tokens",
                            "cache_write_tokens",
                            "searches",
                        ],
                        name="ledger_sums_by_day",
                    ),
                    models.Index(
                        condition=models.Q(("outcome", "open")), fields=["created_at"], name="open_ledger_entries"
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("run_id", "step", "attempt"), name="one_entry_per_attempt")
                ],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("type", models.CharField(max_length=20)),
                ("step", models.CharField(default="", max_length=40)),
                ("data", agent.models.fields.VerbatimJSONField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="agent.run",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "indexes": [models.Index(fields=["run", "id"], name="agent_event_run_id_9f9e64_idx")],
            },
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["owner", "-updated_at"], name="agent_sessi_owner_i_f0c124_idx"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ["queued", "running"])), fields=("session",), name="one_active_run"
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("run", "step"), name="one_message_per_step"),
        ),
        migrations.AddConstraint(
            model_name="storedevidence",
            constraint=models.UniqueConstraint(fields=("session", "name"), name="one_evidence_per_name"),
        ),
    ]
