import uuid

import django.utils.timezone
from django.db import migrations, models

import agent.models.fields


class Migration(migrations.Migration):
    dependencies = [("agent", "0010_alerts")]

    operations = [
        migrations.CreateModel(
            name="Proposal",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=20)),
                ("terms", agent.models.fields.VerbatimJSONField()),
                ("digest", models.CharField(max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[("open", "Open"), ("confirmed", "Confirmed"), ("dismissed", "Dismissed")],
                        default="open",
                        max_length=12,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("decided_at", models.DateTimeField(null=True)),
                ("run", models.ForeignKey("agent.run", models.CASCADE, related_name="proposals")),
            ],
            options={
                "ordering": ["created_at"],
                "constraints": [models.UniqueConstraint(fields=("run", "digest"), name="one_proposal_per_terms")],
            },
        ),
    ]
