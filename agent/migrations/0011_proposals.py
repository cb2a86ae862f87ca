from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("agent", "0010_alerts")]

    operations: list[migrations.operations.base.Operation] = []
