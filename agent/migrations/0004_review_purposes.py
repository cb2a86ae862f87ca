from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0003_stored_reports"),
    ]

    operations = [
        migrations.AlterField(
            model_name="ledgerentry",
            name="purpose",
            field=models.CharField(
                choices=[
                    ("answer", "Answer"),
                    ("summary", "Summary"),
                    ("slides", "Slides"),
                    ("review", "Review"),
                    ("mend", "Mend"),
                ],
                max_length=10,
            ),
        ),
    ]
