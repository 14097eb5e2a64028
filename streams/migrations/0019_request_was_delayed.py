from typing import Any

from django.db import migrations, models


def mark_delayed(apps: Any, schema_editor: Any) -> None:
    requests = apps.get_model("streams", "Request").objects
    refused = requests.filter(is_last=False, outcome="failed")
    rows = requests.filter(reply__in=refused.values("reply")).order_by("reply", "sent_at")
    delayed, waiting = [], None
    # A retried column's reply holds the requests of several calls, so they are read in order.
    for pk, reply, outcome, is_last in rows.values_list("pk", "reply", "outcome", "is_last").iterator():
        if reply == waiting:
            delayed.append(pk)
        if is_last:
            waiting = None
        elif outcome == "failed":
            waiting = reply
    for start in range(0, len(delayed), 500):
        requests.filter(pk__in=delayed[start : start + 500]).update(was_delayed=True)


class Migration(migrations.Migration):
    dependencies = [("streams", "0018_private_links")]

    operations = [
        migrations.AddField("request", "was_delayed", models.BooleanField(default=False)),
        migrations.RunPython(mark_delayed, migrations.RunPython.noop),
    ]
