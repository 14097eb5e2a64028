from typing import Any

from django.db import migrations, models


def mark_unscored(apps: Any, schema_editor: Any) -> None:
    unscored = apps.get_model("fights", "Card").objects.filter(settled=True, first_score=None)
    unscored.update(unscored_because="invalid")
    # Where a bracket has not yet gone on from such a card, it now waits for another referee.
    waiting = unscored.filter(fight__mode="tournament").exclude(fight__run__status="finished")
    later = apps.get_model("fights", "Turn").objects.filter(
        fight=models.OuterRef("fight"), round__gt=models.OuterRef("round")
    )
    waiting.exclude(models.Exists(later)).update(settled=False)


class Migration(migrations.Migration):
    dependencies = [("fights", "0004_published_fights")]

    operations = [
        migrations.AddField(
            "card",
            "unscored_because",
            models.CharField(
                blank=True,
                choices=[
                    ("invalid", "the referee gave no valid card"),
                    ("prompt_cut", "the referee's server cut the debate short, so it read only a part"),
                    ("answer_cut", "the referee's answer was cut short at its token limit"),
                    ("no_referee", "the fight went on without its referee"),
                ],
                max_length=12,
            ),
        ),
        migrations.AddField("reading", "set_aside", models.BooleanField(default=False)),
        migrations.RunPython(mark_unscored, migrations.RunPython.noop),
    ]
