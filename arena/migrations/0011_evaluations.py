import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0010_samples_and_line_ups"),
        ("providers", "0004_headers_observations_and_table"),
        ("streams", "0020_overruns"),
    ]

    operations = [
        migrations.CreateModel(
            name="AnswerTurn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Grade",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("swapped", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[("due", "Due"), ("asked", "Asked"), ("read", "Read"), ("failed", "Failed")],
                        default="due",
                        max_length=10,
                    ),
                ),
                ("wasted", models.PositiveSmallIntegerField(default=0)),
                ("score", models.FloatField(null=True)),
                ("reason", models.TextField(blank=True)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="SetJudge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("connection_name", models.CharField(max_length=40)),
                ("vendor", models.CharField(max_length=40)),
                ("model_id", models.CharField(max_length=200)),
                ("rubric", models.TextField(blank=True)),
                ("rows", models.PositiveIntegerField()),
                ("failures", models.PositiveSmallIntegerField(default=0)),
                ("chosen_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SetRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("line", models.IntegerField()),
                ("cells", models.TextField()),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="SetTally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("counts", models.JSONField(null=True)),
                ("sample_up_to", models.PositiveIntegerField(default=0)),
                ("speeds", models.JSONField(default=dict)),
                ("errors", models.JSONField(default=dict)),
                ("at_start", models.JSONField(default=dict)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="answer",
            name="one_answer_an_entrant",
        ),
        migrations.AddField(
            model_name="answer",
            name="against_baseline",
            field=models.CharField(
                blank=True,
                choices=[("won", "Won"), ("lost", "Lost"), ("tie", "Tie"), ("all bad", "All Bad")],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="characters",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="answer",
            name="mark",
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.AddField(
            model_name="answer",
            name="own_mark",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="answer",
            name="reason",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="answer",
            name="repeat",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="answer",
            name="state",
            field=models.CharField(
                choices=[
                    ("asked", "Asked"),
                    ("due", "Due"),
                    ("failed", "Failed"),
                    ("again", "Again"),
                    ("marking", "Marking"),
                    ("whole", "Whole"),
                    ("cut", "Cut"),
                    ("unread", "Unread"),
                    ("empty", "Empty"),
                    ("starved", "Starved"),
                ],
                default="asked",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="taken",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="answer",
            name="turns_nanos",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="entrant",
            name="asked_up_to",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="entrant",
            name="effort",
            field=models.CharField(
                blank=True, choices=[("low", "Low"), ("medium", "Medium"), ("high", "High")], max_length=10
            ),
        ),
        migrations.AddField(
            model_name="entrant",
            name="failures",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="entrant",
            name="system_prompt",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="entrant",
            name="temperature",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="promptset",
            name="keeps_in_step",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="promptset",
            name="layout",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="promptset",
            name="margin",
            field=models.PositiveSmallIntegerField(default=5),
        ),
        migrations.AddField(
            model_name="promptset",
            name="open_rows",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="promptset",
            name="previous",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="arena.promptset",
            ),
        ),
        migrations.AddField(
            model_name="promptset",
            name="reading",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="promptset",
            name="repeats",
            field=models.PositiveSmallIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="promptset",
            name="size",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="promptset",
            name="started_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="before",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="categories",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="counts",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="differs",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="draw",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="follow_ups",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="history",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="is_hidden",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="is_pass_or_fail",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="keys",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="labels",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="line",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="lot",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="options",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="reference",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="rubric",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="system",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="to_grade",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="setprompt",
            name="to_judge",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["entrant", "state"], name="answers_by_state"),
        ),
        migrations.AddIndex(
            model_name="setprompt",
            index=models.Index(fields=["prompt_set", "lot"], name="set_prompts_by_lot"),
        ),
        migrations.AddIndex(
            model_name="setprompt",
            index=models.Index(fields=["prompt_set", "draw"], name="set_prompts_by_draw"),
        ),
        migrations.AddIndex(
            model_name="setprompt",
            index=models.Index(
                condition=models.Q(("differs", True)),
                fields=["prompt_set", "number"],
                name="set_prompts_differ",
            ),
        ),
        migrations.AddIndex(
            model_name="setprompt",
            index=models.Index(
                condition=models.Q(("to_judge", True)),
                fields=["prompt_set", "draw"],
                name="set_prompts_to_judge",
            ),
        ),
        migrations.AddIndex(
            model_name="setprompt",
            index=models.Index(
                condition=models.Q(("to_grade", True)),
                fields=["prompt_set", "draw"],
                name="set_prompts_to_grade",
            ),
        ),
        migrations.AddIndex(
            model_name="setprompt",
            index=models.Index(
                condition=models.Q(("judged_at__isnull", False)),
                fields=["prompt_set", "judged_at"],
                name="set_prompts_judged",
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(
                fields=("prompt", "entrant", "repeat"), name="one_answer_a_repeat"
            ),
        ),
        migrations.AddField(
            model_name="answerturn",
            name="answer",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="turns", to="arena.answer"
            ),
        ),
        migrations.AddField(
            model_name="answerturn",
            name="reply",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="streams.reply"
            ),
        ),
        migrations.AddField(
            model_name="grade",
            name="answer",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="grades", to="arena.answer"
            ),
        ),
        migrations.AddField(
            model_name="grade",
            name="reply",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="set_grade",
                to="streams.reply",
            ),
        ),
        migrations.AddField(
            model_name="grade",
            name="rival",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="arena.answer"
            ),
        ),
        migrations.AddField(
            model_name="setjudge",
            name="connection",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="providers.connection",
            ),
        ),
        migrations.AddField(
            model_name="setjudge",
            name="prompt_set",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="arena.promptset"
            ),
        ),
        migrations.AddField(
            model_name="grade",
            name="judge",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="grades", to="arena.setjudge"
            ),
        ),
        migrations.AddField(
            model_name="setrecord",
            name="prompt_set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="records", to="arena.promptset"
            ),
        ),
        migrations.AddField(
            model_name="settally",
            name="prompt_set",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="arena.promptset"
            ),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(fields=["judge", "state"], name="grades_by_state"),
        ),
    ]
