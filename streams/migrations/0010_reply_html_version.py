from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("streams", "0009_fill_requests"),
    ]

    operations = [
        migrations.AddField(
            model_name="reply",
            name="html_version",
            field=models.SmallIntegerField(null=True),
        ),
    ]
