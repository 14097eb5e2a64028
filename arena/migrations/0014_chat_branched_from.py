import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0013_keys_replace_expected"),
    ]

    operations = [
        migrations.AddField(
            model_name="chat",
            name="branched_at",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="chat",
            name="branched_from",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="arena.chat"
            ),
        ),
    ]
