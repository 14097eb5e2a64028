"""Makes a new database straight from the models. Going through the migrations takes ten times as long."""

from importlib import import_module

from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from config import database


def prepare() -> None:
    if connection.introspection.table_names():
        database.migrate()
        return
    record = MigrationRecorder.Migration
    with connection.schema_editor() as editor:
        editor.create_model(record)
        for model in apps.get_models():
            if model._meta.managed and not model._meta.proxy:
                editor.create_model(model)
        # The one thing that no model describes. A test compares the result with a migrated database.
        import_module("notes.migrations.0002_fulltext").create(apps, editor)
        record.objects.bulk_create(
            record(app=app, name=name) for app, name in MigrationLoader(None).graph.nodes
        )
    connection.close()
