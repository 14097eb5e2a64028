from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def request_unfinished(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    job = apps.get_model("common", "Job")
    unfinished = apps.get_model("notes", "Import").objects.filter(status="reading").order_by("held_until")
    job.objects.bulk_create(job(name="notes.import", key=str(upload.pk)) for upload in unfinished)


class Migration(migrations.Migration):
    dependencies = [("common", "0001_initial"), ("notes", "0002_fulltext")]
    operations = [migrations.RunPython(request_unfinished), migrations.RemoveField("import", "held_until")]
