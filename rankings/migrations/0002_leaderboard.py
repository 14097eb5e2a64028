from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Q


def request_refits(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    job = apps.get_model("common", "Job")
    behind = apps.get_model("rankings", "Board").objects.filter(Q(stale=True) | Q(claimed=True))
    job.objects.bulk_create(
        job(name="rankings.personal", key=str(owner)) if owner else job(name="rankings.public")
        for owner in behind.values_list("owner", flat=True)
    )


class Migration(migrations.Migration):
    dependencies = [("common", "0001_initial"), ("rankings", "0001_initial")]
    operations = [
        migrations.RunPython(request_refits),
        migrations.RemoveIndex("board", "boards_due"),
        migrations.RemoveField("board", "stale"),
        migrations.RemoveField("board", "claimed"),
        migrations.RemoveField("board", "busy_until"),
        migrations.RenameModel("Board", "Leaderboard"),
    ]
