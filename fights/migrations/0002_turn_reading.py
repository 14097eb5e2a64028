import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("fights", "0001_initial")]

    operations = [
        migrations.RenameModel("Perusal", "TurnReading"),
        migrations.AlterField(
            "turnreading",
            "ledger",
            models.ForeignKey("fights.ledger", django.db.models.deletion.CASCADE, related_name="readings"),
        ),
        migrations.AlterField(
            "turnreading",
            "reply",
            models.OneToOneField(
                "streams.reply", django.db.models.deletion.CASCADE, related_name="turn_reading"
            ),
        ),
    ]
