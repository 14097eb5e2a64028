from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def switch_off(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """It was on from the start, so no chat's "on" is known to be a choice."""
    apps.get_model("arena", "Chat").objects.update(use_notes=False)


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="profile",
            name="use_notes",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="chat",
            name="use_notes",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(switch_off, migrations.RunPython.noop),
    ]
