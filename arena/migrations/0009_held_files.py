import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0008_threads_and_merges"),
        ("files", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="question",
            name="excerpts",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="question",
            name="files",
            field=models.JSONField(default=list),
        ),
        migrations.CreateModel(
            name="HeldFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_sent", models.BooleanField(default=False)),
                (
                    "chat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="held_files",
                        to="arena.chat",
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="files.file"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [models.UniqueConstraint(fields=("chat", "file"), name="file_held_once")],
            },
        ),
    ]
