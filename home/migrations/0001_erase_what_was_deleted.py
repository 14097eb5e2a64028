"""Release 0.1 left deleted accounts' names in two logs, and deleted words in SQLite's file."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import CharField
from django.db.models.functions import Cast


def erase(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for app, model in [("streams", "grant"), ("account", "emailaddress")]:
        kept = apps.get_model(app, model).objects.values(key=Cast("pk", CharField()))
        entries = apps.get_model("admin", "LogEntry").objects.filter(
            content_type__app_label=app, content_type__model=model
        )
        entries.exclude(object_id__in=kept).delete()
    names = apps.get_model("accounts", "User").objects.values("username")
    apps.get_model("feed", "Decision").objects.exclude(moderator__in=names).update(moderator="[deleted]")
    if schema_editor.connection.vendor == "sqlite":
        schema_editor.execute("INSERT INTO notes_fulltext (notes_fulltext) VALUES ('optimize')")
        schema_editor.execute("VACUUM")


class Migration(migrations.Migration):
    atomic = False  # VACUUM cannot run in a transaction.
    dependencies = [
        ("account", "0001_initial"),
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("feed", "0001_initial"),
        ("notes", "0002_fulltext"),
        ("streams", "0001_initial"),
    ]
    operations = [migrations.RunPython(erase, migrations.RunPython.noop)]
