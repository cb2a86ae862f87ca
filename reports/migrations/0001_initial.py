import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import reports.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Share",
            fields=[
                (
                    "id",
                    models.CharField(default=reports.models.new_id, max_length=8, primary_key=True, serialize=False),
                ),
                ("session_id", models.UUIDField(db_index=True)),
                ("run_id", models.UUIDField(unique=True)),
                ("title", models.CharField(max_length=200)),
                ("preview", models.TextField(default="")),
                ("byline", models.TextField(default="")),
                ("cover", models.CharField(default="", max_length=100)),
                ("listed", models.BooleanField(default=False)),
                ("views", models.PositiveBigIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(null=True)),
                ("snapshot", models.TextField()),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="shares", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at"],
                "indexes": [models.Index(condition=models.Q(("listed", True)), fields=["-created_at"], name="gallery")],
            },
        ),
    ]
