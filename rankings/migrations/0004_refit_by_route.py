from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def drop_fits(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Their rows have other fields now. They are fitted again at once, or the first export would be empty."""
    job, boards = apps.get_model("common", "Job"), apps.get_model("rankings", "Leaderboard").objects.all()
    refits = (
        job(name="rankings.personal", key=str(owner)) if owner else job(name="rankings.public")
        for owner in boards.values_list("owner", flat=True)
    )
    job.objects.bulk_create(refits, ignore_conflicts=True)
    boards.delete()


class Migration(migrations.Migration):
    dependencies = [("rankings", "0003_refit_without_private_ids")]
    operations = [migrations.RunPython(drop_fits, migrations.RunPython.noop)]
