from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Q


def mark(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """By their text, since they may have been renamed, edited, or downloaded and imported."""
    framed = Q(title__startswith="Comparison: ") | Q(text__contains="## Prompt\n")
    comparison = framed & Q(text__regex=r"## [A-D]: \S+/\S")
    prompt_set = Q(text__contains="| Model | Win rate | 95% interval |")
    apps.get_model("notes", "Note").objects.filter(comparison | prompt_set).update(is_result=True)


class Migration(migrations.Migration):
    dependencies = [("notes", "0004_results_and_undo")]
    operations = [migrations.RunPython(mark, migrations.RunPython.noop)]
