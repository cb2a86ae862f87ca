import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import agent.models.fields


class Migration(migrations.Migration):
    dependencies = [("agent", "0005_saved_settings")]

    operations = [
        migrations.CreateModel(
            name="StoredRefresh",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("body", models.BinaryField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="refreshes", to="agent.run"
                    ),
                ),
            ],
            options={"ordering": ["id"]},
        ),
        migrations.CreateModel(
            name="ReportVersion",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="version",
                        serialize=False,
                        to="agent.run",
                    ),
                ),
                ("original", models.UUIDField(db_index=True)),
                ("number", models.PositiveIntegerField()),
                ("lead", models.TextField()),
                ("earlier_questions", agent.models.fields.VerbatimJSONField(default=list)),
                ("attached_at", agent.models.fields.VerbatimJSONField(default=dict)),
                (
                    "refresh",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="version",
                        to="agent.storedrefresh",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "constraints": [models.UniqueConstraint(fields=("original", "number"), name="one_version_per_number")],
            },
        ),
    ]
