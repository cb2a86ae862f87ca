from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("agent", "0007_portfolios")]

    operations: list[migrations.operations.base.Operation] = []
