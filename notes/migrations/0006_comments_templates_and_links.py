from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Q

from notes import frontmatter, indexing, links


def read_again(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Takes %%comments%% out of the index, and finds the properties and links that were missed."""
    notes, sections = (apps.get_model("notes", name) for name in ("Note", "Section"))
    affected = Q(text__startswith="---")
    for sign in ("%%", "{{", "]("):
        affected |= Q(text__contains=sign) | Q(front_matter__contains=sign)
    for pk in list(notes.objects.filter(affected).values_list("pk", flat=True)):
        note = notes.objects.get(pk=pk)
        front_matter, text = (
            (note.front_matter, note.text) if note.front_matter else frontmatter.split(note.text)
        )
        notes.objects.filter(pk=pk).update(
            front_matter=front_matter,
            text=text,
            names=links.names_of(note, frontmatter.aliases(frontmatter.properties(front_matter))),
            links=links.targets_in(f"{front_matter}\n{text}"),
        )
        sections.objects.filter(note=pk).delete()
        sections.objects.bulk_create(
            sections(note_id=pk, owner_id=note.owner_id, text=passage, terms=terms)
            for passage, terms in indexing.passages(note.title, front_matter, text)
        )


class Migration(migrations.Migration):
    dependencies = [("notes", "0005_mark_saved_results")]
    operations = [migrations.RunPython(read_again, migrations.RunPython.noop)]
