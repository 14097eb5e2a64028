from typing import Any

from django.db import migrations, models

WAITS = {
    "Waiting for a free slot on its connection": "slot",
    "Waiting for the calls in flight to settle": "other_calls",
}


def say_what_each_is_for(apps: Any, schema_editor: Any) -> None:
    replies = apps.get_model("streams", "Reply").objects
    replies.filter(run__kind="fight").update(purpose="speech")
    replies.filter(pk__in=apps.get_model("fights", "Reading").objects.values("reply")).update(purpose="card")
    replies.filter(run__kind="ledger").update(purpose="ledger")
    replies.filter(run__kind="prompt_set").update(purpose="set_answer")
    # A column that a retry replaced is in no table but this one.
    replies.filter(run__kind="chat").update(purpose="column")
    answers = apps.get_model("arena", "Exchange").objects.filter(question__comparison=None)
    replies.filter(pk__in=answers.values("answer")).update(purpose="answer")
    replies.filter(pk__in=apps.get_model("arena", "Step").objects.values("reply")).update(purpose="answer")
    for sentence, wait in WAITS.items():
        replies.filter(waiting_for=sentence).update(waiting_for=wait)


class Migration(migrations.Migration):
    dependencies = [("streams", "0001_initial"), ("arena", "0001_initial"), ("fights", "0001_initial")]

    operations = [
        migrations.AddField(
            "reply", "purpose", models.CharField(default="", max_length=20), preserve_default=False
        ),
        migrations.AddField("reply", "origin", models.CharField(default="called", max_length=10)),
        migrations.RunPython(say_what_each_is_for, migrations.RunPython.noop),
    ]
