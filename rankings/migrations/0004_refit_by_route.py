from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def drop_fits(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Their rows have other fields now. The next visit to a leaderboard has it fitted again."""
    apps.get_model("rankings", "Leaderboard").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("rankings", "0003_refit_without_private_ids")]
    operations = [migrations.RunPython(drop_fits, migrations.RunPython.noop)]
