from typing import Any

from django.db import migrations


def respell(apps: Any, schema_editor: Any) -> None:
    """Corrections used to match their model in any letter case. Now each has its listed spelling."""
    corrections = apps.get_model("providers", "Correction").objects
    listed = apps.get_model("providers", "ListedModel").objects
    for correction in corrections.order_by("pk"):
        alike = listed.filter(connection=correction.connection_id, model_id__iexact=correction.model_id)
        spellings = sorted(alike.values_list("model_id", flat=True))
        taken = corrections.filter(connection=correction.connection_id, model_id__in=spellings)
        if spellings and not taken.exists():
            corrections.filter(pk=correction.pk).update(model_id=spellings[0])


class Migration(migrations.Migration):
    dependencies = [("providers", "0001_initial")]

    operations = [migrations.RunPython(respell, migrations.RunPython.noop)]
