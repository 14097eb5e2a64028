from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def drop_public_fit(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """It may name private models. The next migration has it fitted again."""
    apps.get_model("rankings", "Leaderboard").objects.filter(owner=None).update(fits={})


class Migration(migrations.Migration):
    dependencies = [("rankings", "0002_leaderboard")]
    operations = [migrations.RunPython(drop_public_fit, migrations.RunPython.noop)]
