from typing import Any

from django.db import migrations
from django.db.models import F, FloatField, Q
from django.db.models.functions import Cast, Length, Round

NOT_THE_PROVIDERS = ["", "fault", "unsendable"]
COPIED = ["connection_id", "connection_name", "vendor", "model_id", "error_kind"]
TIMES = ["first_token_ms", "duration_ms", "tokens_per_second"]
BATCH = 500


def fill_rates(apps: Any, schema_editor: Any) -> None:
    """Where there was enough to measure, and the tokens were not mostly reasoning that was never streamed."""
    replies = apps.get_model("streams", "Reply").objects.alias(
        writing_ms=F("duration_ms") - F("first_token_ms"), characters=Length("text") + Length("reasoning")
    )
    enough = Q(writing_ms__gte=200, output_tokens__gt=20, output_tokens__lte=F("characters") / 2)
    rate = Cast(F("output_tokens") - 1, FloatField()) * 1000 / (F("duration_ms") - F("first_token_ms"))
    replies.filter(enough).update(tokens_per_second=Round(rate, 1))


def fill_requests(apps: Any, schema_editor: Any) -> None:
    """Only each call's last request is known."""
    request = apps.get_model("streams", "Request")
    sent = apps.get_model("streams", "Reply").objects.filter(origin="called", duration_ms__isnull=False)
    rows = sent.values("pk", "run__owner", "created_at", "status", "output_tokens", *COPIED, *TIMES)
    batch = []
    for row in rows.iterator(BATCH):
        failed = row["status"] == "failed" and row["error_kind"] not in NOT_THE_PROVIDERS
        batch.append(
            request(
                user_id=row["run__owner"],
                reply_id=row["pk"],
                sent_at=row["created_at"],
                outcome="answered" if row["status"] == "done" else "failed" if failed else "stopped",
                output_tokens=row["output_tokens"] or 0,
                **{name: row[name] for name in COPIED + TIMES},
            )
        )
        if len(batch) == BATCH:
            request.objects.bulk_create(batch)
            batch = []
    request.objects.bulk_create(batch)


class Migration(migrations.Migration):
    dependencies = [("streams", "0008_requests")]

    operations = [
        migrations.RunPython(fill_rates, migrations.RunPython.noop),
        migrations.RunPython(fill_requests, migrations.RunPython.noop),
    ]
