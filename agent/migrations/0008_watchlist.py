import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("agent", "0007_portfolios"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.CreateModel(
            name="WatchedCompany",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("symbol", models.CharField(db_index=True, max_length=24)),
                ("name", models.CharField(default="", max_length=200)),
                ("thesis", models.TextField(default="")),
                ("thesis_saved_at", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("owner", models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="watchlist")),
            ],
            options={
                "ordering": ["symbol"],
                "constraints": [models.UniqueConstraint(fields=("owner", "symbol"), name="one_watch_per_company")],
            },
        ),
    ]
