from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("agent", "0005_saved_settings")]

    operations: list[migrations.operations.base.Operation] = []
