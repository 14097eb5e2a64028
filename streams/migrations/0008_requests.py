import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("providers", "0003_site_prices"),
        ("streams", "0007_pulse_and_due_at"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="reply",
            name="tokens_per_second",
            field=models.FloatField(null=True),
        ),
        migrations.CreateModel(
            name="Request",
            fields=[
                ("connection_name", models.CharField(max_length=40)),
                ("vendor", models.CharField(max_length=40)),
                ("model_id", models.CharField(max_length=200)),
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("sent_at", models.DateTimeField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("answered", "Answered"),
                            ("failed", "Failed"),
                            ("adjusted", "Adjusted"),
                            ("stopped", "Stopped"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "error_kind",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("bad_key", "bad_key"),
                            ("forbidden", "forbidden"),
                            ("no_credit", "no_credit"),
                            ("bad_request", "bad_request"),
                            ("too_long", "too_long"),
                            ("not_found", "not_found"),
                            ("rate_limited", "rate_limited"),
                            ("overloaded", "overloaded"),
                            ("unreachable", "unreachable"),
                            ("wrong_address", "wrong_address"),
                            ("refused_address", "refused_address"),
                            ("timed_out", "timed_out"),
                            ("cut_off", "cut_off"),
                            ("garbled", "garbled"),
                            ("download", "download"),
                            ("builtin", "builtin"),
                            ("empty", "empty"),
                            ("past_hold", "past_hold"),
                            ("too_large", "too_large"),
                            ("unsendable", "unsendable"),
                            ("shutdown", "shutdown"),
                            ("fault", "fault"),
                            ("done", "done"),
                            ("max_rounds", "max_rounds"),
                            ("decided", "decided"),
                            ("steps", "steps"),
                            ("stopped", "stopped"),
                            ("owner", "owner"),
                            ("time", "time"),
                            ("budget", "budget"),
                            ("credits", "credits"),
                            ("daily_cap", "daily_cap"),
                            ("monthly_cap", "monthly_cap"),
                            ("suspended", "suspended"),
                            ("vault_locked", "vault_locked"),
                            ("stalled", "stalled"),
                            ("restored", "restored"),
                            ("failed", "failed"),
                        ],
                        max_length=20,
                    ),
                ),
                ("is_last", models.BooleanField(default=True)),
                ("first_token_ms", models.PositiveIntegerField(null=True)),
                ("duration_ms", models.PositiveIntegerField()),
                ("tokens_per_second", models.FloatField(null=True)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                (
                    "connection",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="providers.connection",
                    ),
                ),
                (
                    "reply",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="requests",
                        to="streams.reply",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="requests",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["user", "sent_at"], name="requests_by_day")],
            },
        ),
    ]
