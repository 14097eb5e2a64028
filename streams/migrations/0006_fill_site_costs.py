from typing import Any

from django.db import migrations
from django.db.models import F

AFTER_A_CRASH = "The server stopped while this was being written. What had been saved is kept."


def fill(apps: Any, schema_editor: Any) -> None:
    """Days were counted at the users' price."""
    charges = apps.get_model("streams", "Charge").objects
    pooled = charges.filter(day__isnull=False)
    pooled.filter(held_nanos__isnull=False).update(site_held_nanos=F("held_nanos"))
    pooled.filter(cost_nanos__isnull=False).update(site_cost_nanos=F("cost_nanos"))
    charges.filter(reply__error=AFTER_A_CRASH).update(is_upper_bound=True)


class Migration(migrations.Migration):
    dependencies = [("streams", "0005_site_costs")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
