import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import agent.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0006_report_versions"),
        ("auth", "__first__"),
    ]

    operations = [
        migrations.CreateModel(
            name="Portfolio",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=60)),
                ("folded_name", models.CharField(max_length=180)),
                (
                    "kind",
                    models.CharField(
                        choices=[("positions", "Positions"), ("transactions", "Transactions")], max_length=12
                    ),
                ),
                ("currency", models.CharField(default="USD", max_length=3)),
                ("benchmark", models.CharField(default="", max_length=24)),
                ("targets", agent.models.fields.VerbatimJSONField(default=dict)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="portfolios",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["folded_name"],
            },
        ),
        migrations.CreateModel(
            name="PortfolioImport",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=255)),
                (
                    "kind",
                    models.CharField(
                        choices=[("positions", "Positions"), ("transactions", "Transactions")], max_length=12
                    ),
                ),
                ("currency", models.CharField(default="", max_length=3)),
                ("read", agent.models.fields.VerbatimJSONField(default=list)),
                ("unread", agent.models.fields.VerbatimJSONField(default=list)),
                ("notes", agent.models.fields.VerbatimJSONField(default=list)),
                ("warnings", agent.models.fields.VerbatimJSONField(default=list)),
                ("count", models.PositiveIntegerField(default=0)),
                ("added", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("saved_at", models.DateTimeField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="portfolio_imports",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "portfolio",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imports",
                        to="agent.portfolio",
                    ),
                ),
            ],
            options={
                "ordering": ["saved_at"],
            },
        ),
        migrations.CreateModel(
            name="Position",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("symbol", models.CharField(max_length=100)),
                ("day", models.DateField()),
                ("quantity", models.FloatField(null=True)),
                ("value", models.FloatField(null=True)),
                ("weight", models.FloatField(null=True)),
                ("cost", models.FloatField(null=True)),
                ("currency", models.CharField(max_length=3)),
                ("listed", models.BooleanField(default=True)),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="positions",
                        to="agent.portfolioimport",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Transaction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField()),
                ("kind", models.CharField(max_length=20)),
                ("symbol", models.CharField(default="", max_length=100)),
                ("quantity", models.FloatField(default=0)),
                ("price", models.FloatField(null=True)),
                ("amount", models.FloatField(default=0)),
                ("fee", models.FloatField(default=0)),
                ("currency", models.CharField(max_length=3)),
                ("ratio", models.FloatField(null=True)),
                ("imported_as", models.TextField(default="")),
                ("imports", models.ManyToManyField(related_name="transactions", to="agent.portfolioimport")),
                (
                    "portfolio",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="transactions",
                        to="agent.portfolio",
                    ),
                ),
            ],
            options={
                "ordering": ["date", "id"],
            },
        ),
        migrations.AddConstraint(
            model_name="portfolio",
            constraint=models.UniqueConstraint(fields=("owner", "folded_name"), name="one_portfolio_per_name"),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=models.Index(fields=["portfolio", "date", "id"], name="agent_trans_portfol_864182_idx"),
        ),
    ]
