import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notes", "0003_imports_as_jobs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ReplacedVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("replaced_by", models.CharField(max_length=64)),
                ("title", models.CharField(max_length=200)),
                ("digest", models.CharField(max_length=64)),
                ("edited_since_import", models.BooleanField()),
                ("front_matter", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="note",
            name="one_note_a_file",
        ),
        migrations.AddField(
            model_name="note",
            name="is_result",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="importedfile",
            name="result",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("added", "Added"),
                    ("updated", "Updated"),
                    ("unchanged", "Unchanged"),
                    ("refused", "Not imported"),
                    ("skipped", "Skipped"),
                    ("undone", "Undone"),
                ],
                default="waiting",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="note",
            index=models.Index(
                condition=models.Q(("is_result", True)), fields=["owner"], name="saved_results"
            ),
        ),
        migrations.AddConstraint(
            model_name="note",
            constraint=models.UniqueConstraint(
                condition=models.Q(("path", ""), _negated=True),
                fields=("owner", "path", "digest"),
                name="one_note_a_file",
            ),
        ),
        migrations.AddField(
            model_name="replacedversion",
            name="file",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="replaced", to="notes.importedfile"
            ),
        ),
        migrations.AddField(
            model_name="replacedversion",
            name="kept_as",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="notes.note"
            ),
        ),
        migrations.AddField(
            model_name="replacedversion",
            name="note",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="replaced_versions", to="notes.note"
            ),
        ),
    ]
