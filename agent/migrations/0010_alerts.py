from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("agent", "0009_schedules")]

    operations: list[migrations.operations.base.Operation] = []
