from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("streams", "0020_overruns"),
    ]

    operations = [
        migrations.AddField(
            model_name="charge",
            name="token_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="token_id",
            field=models.UUIDField(null=True),
        ),
    ]
