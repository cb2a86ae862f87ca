from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("agent", "0008_watchlist")]

    operations: list[migrations.operations.base.Operation] = []
