from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def end_sessions_of_the_suspended(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    apps.get_model("accounts", "User").objects.filter(is_active=False).update(suspensions=1)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]
    operations = [
        migrations.AddField(
            "user", "suspensions", models.PositiveIntegerField(db_default=0, default=0, editable=False)
        ),
        migrations.RunPython(end_sessions_of_the_suspended, migrations.RunPython.noop),
    ]
