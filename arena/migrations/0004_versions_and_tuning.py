import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0003_images_stored_once"),
        ("streams", "0009_fill_requests"),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="earlier",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="streams.reply"
            ),
        ),
        migrations.AddField(
            model_name="chat",
            name="effort",
            field=models.CharField(
                blank=True, choices=[("low", "Low"), ("medium", "Medium"), ("high", "High")], max_length=10
            ),
        ),
        migrations.AddField(
            model_name="chat",
            name="temperature",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="column",
            name="fallback",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="streams.reply"
            ),
        ),
        migrations.AddField(
            model_name="exchange",
            name="fallback",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="arena.exchange"
            ),
        ),
        migrations.AddField(
            model_name="question",
            name="effort",
            field=models.CharField(
                blank=True, choices=[("low", "Low"), ("medium", "Medium"), ("high", "High")], max_length=10
            ),
        ),
        migrations.AddField(
            model_name="question",
            name="temperature",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.CreateModel(
            name="ColumnVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "column",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="arena.column",
                    ),
                ),
                (
                    "reply",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="column_version",
                        to="streams.reply",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
    ]
