import random
from typing import Any

from django.db import migrations


def fill(apps: Any, schema_editor: Any) -> None:
    """Answers are left as just asked, and their tally as null, so a set's first reader counts them."""
    PromptSet, SetPrompt = apps.get_model("arena", "PromptSet"), apps.get_model("arena", "SetPrompt")
    Run, SetTally = apps.get_model("streams", "Run"), apps.get_model("arena", "SetTally")
    Run.objects.filter(kind="prompt_set").update(exclusive=False)
    for set_id, room_id in list(PromptSet.objects.values_list("pk", "room")):
        prompts = list(SetPrompt.objects.filter(prompt_set=set_id).only("number", "expected", "match"))
        random.shuffle(prompts)
        open_rows = 0
        for lot, prompt in enumerate(prompts, 1):
            open_rows += not prompt.expected
            SetPrompt.objects.filter(pk=prompt.pk).update(
                line=prompt.number,
                lot=lot,
                draw=None if prompt.expected else open_rows,
                keys=[{"kind": prompt.match, "values": [prompt.expected], "negated": False}]
                if prompt.expected
                else [],
            )
        started_at = (
            Run.objects.filter(room=room_id)
            .order_by("created_at")
            .values_list("created_at", flat=True)
            .first()
        )
        PromptSet.objects.filter(pk=set_id).update(
            size=len(prompts), open_rows=open_rows, started_at=started_at
        )
        SetTally.objects.create(prompt_set_id=set_id)


class Migration(migrations.Migration):
    dependencies = [("arena", "0011_evaluations")]

    operations = [migrations.RunPython(fill)]
