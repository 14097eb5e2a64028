from typing import Any

from django.db import migrations, models


def read_the_notices(apps: Any, schema_editor: Any) -> None:
    replies = apps.get_model("streams", "Reply").objects
    replies.filter(notices__icontains="The server seems to have cut the prompt").update(prompt_was_cut=True)


class Migration(migrations.Migration):
    dependencies = [("streams", "0003_reasons_as_choices")]

    operations = [
        migrations.AddField("reply", "prompt_was_cut", models.BooleanField(default=False)),
        migrations.RunPython(read_the_notices, migrations.RunPython.noop),
    ]
