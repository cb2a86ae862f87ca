import re

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models

import agent.models.fields

PLACEHOLDER = re.compile(r"Continue from the shared report “.*”(?: by (.*))?, of (\d{4}-\d\d-\d\d)\.", re.DOTALL)


def credit_shared_reports(apps: Apps, schema_editor: object) -> None:
    """A copy of a share used to name its author, firm and date only in the words that stand for its question."""
    copies = apps.get_model("agent", "Run").objects.filter(model="Shared report")
    for run_id, question in list(copies.values_list("id", "question")):
        if match := PLACEHOLDER.fullmatch(question):
            author, _, firm = (match[1] or "").partition(" · ")
            copies.filter(id=run_id).update(shared_by={"author": author[:120], "firm": firm[:120], "date": match[2]})


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0002_search_text"),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredReport",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="stored_report",
                        serialize=False,
                        to="agent.run",
                    ),
                ),
                ("body", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="StoredData",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                ("body", models.BinaryField()),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="data", to="agent.session"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("session", "digest"), name="one_copy_of_data")],
            },
        ),
        migrations.AddField("storedevidence", "digest", models.CharField(default="", max_length=64)),
        migrations.AddField("storedevidence", "paths", agent.models.fields.VerbatimJSONField(default=list)),
        migrations.AddField("run", "shared_by", agent.models.fields.VerbatimJSONField(null=True)),
        migrations.RunPython(credit_shared_reports, migrations.RunPython.noop),
    ]
