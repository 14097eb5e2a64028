from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from fights.public.keywords import keywords_of
from fights.public.publishing import digest_of
from providers.public_ids import public_id


def index_by_public_ids(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    fight_model, keyword = apps.get_model("fights", "Fight"), apps.get_model("fights", "Keyword")
    published = apps.get_model("fights", "Fighter").objects.exclude(fight__published_at=None)
    named = published.values_list("fight", "vendor", "model_id").iterator()
    for pk in {pk for pk, vendor, model_id in named if public_id(vendor, model_id) != model_id}:
        fight = fight_model.objects.get(pk=pk)
        found = keywords_of(fight.topic, fight.fighters.values_list("name", "position", "vendor", "model_id"))
        fight.keywords.all().delete()
        keyword.objects.bulk_create(keyword(fight=fight, word=word) for word in found)


def record_hidden_questions(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for fight in apps.get_model("fights", "Fight").objects.exclude(hidden_at=None):
        apps.get_model("fights", "HiddenQuestion").objects.get_or_create(
            fight=fight, owner_id=fight.owner_id, digest=digest_of(fight.topic)
        )


class Migration(migrations.Migration):
    dependencies = [("fights", "0003_publishing")]
    operations = [
        migrations.RunPython(index_by_public_ids, migrations.RunPython.noop),
        migrations.RunPython(record_hidden_questions, migrations.RunPython.noop),
    ]
