from typing import Any

from django.db import migrations, models
from django.db.models import F, Max, Q


def note_overruns(apps: Any, schema_editor: Any) -> None:
    charges = apps.get_model("streams", "Charge").objects.exclude(reply=None)
    over = charges.filter(Q(cost_nanos__gt=F("held_nanos")) | Q(site_cost_nanos__gt=F("site_held_nanos")))
    most = over.values_list("reply__run", "connection", "model_id").annotate(
        of_user=Max(F("cost_nanos") - F("held_nanos")),
        of_site=Max(F("site_cost_nanos") - F("site_held_nanos")),
    )
    by_run: dict[Any, dict[str, list[int]]] = {}
    for run_id, connection_id, model_id, *amounts in most:
        by_run.setdefault(run_id, {})[f"{connection_id}/{model_id}"] = [max(each or 0, 0) for each in amounts]
    for run_id, overruns in by_run.items():
        apps.get_model("streams", "Run").objects.filter(pk=run_id).update(overruns=overruns)


class Migration(migrations.Migration):
    dependencies = [
        ("providers", "0004_headers_observations_and_table"),
        ("streams", "0019_request_was_delayed"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="overruns",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddIndex(
            model_name="reply",
            index=models.Index(fields=["run", "status"], name="replies_of_run_by_status"),
        ),
        migrations.RunPython(note_overruns, migrations.RunPython.noop),
    ]
