from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("fights", "0005_unscored_cards"),
    ]

    operations = [
        migrations.AddField(
            model_name="ledger",
            name="passed_over",
            field=models.BooleanField(default=False),
        ),
    ]
