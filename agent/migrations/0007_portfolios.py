from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("agent", "0006_report_versions")]

    operations: list[migrations.operations.base.Operation] = []
