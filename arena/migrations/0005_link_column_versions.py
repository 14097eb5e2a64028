"""Release 0.1 kept the replies that a Retry replaced, but nothing said which column they were in."""

from typing import Any

from django.db import migrations


def link(apps: Any, schema_editor: Any) -> None:
    versions = apps.get_model("arena", "ColumnVersion")
    comparisons = apps.get_model("arena", "Comparison").objects.order_by("chat", "-created_at")
    replies = apps.get_model("streams", "Reply").objects.filter(purpose="column").order_by("created_at")
    replies = replies.only("connection_name", "model_id", "prompt", "created_at")
    next_began: dict[Any, Any] = {}
    for pk, room, began in list(comparisons.values_list("pk", "chat__room", "created_at")):
        # Only a chat's latest comparison could be retried, so each reply was made in its comparison's time.
        own = replies.filter(run__room=room, created_at__gte=began)
        if room in next_began:
            own = own.filter(created_at__lt=next_began[room])
        next_began[room] = began
        columns = apps.get_model("arena", "Column").objects.filter(comparison=pk).select_related("reply")
        for column, found in _sort_into(list(columns.order_by("position")), list(own)).items():
            for reply in [*found, column.reply]:
                versions.objects.create(column=column, reply=reply)


def _sort_into(columns: list[Any], replies: list[Any]) -> dict[Any, list[Any]]:
    """Each column's replaced replies. One that could be in columns with different settings is left out."""
    found: dict[Any, list[Any]] = {column: [] for column in columns}
    first = dict(zip(columns, replies, strict=False))  # The first of each were made in the columns' order.
    for reply in replies:
        if any(column.reply_id == reply.pk for column in columns):
            continue
        fitting = [
            column
            for column in columns
            if (column.reply.connection_name, column.reply.model_id)
            == (reply.connection_name, reply.model_id)
            and column.reply.created_at > reply.created_at
        ]
        fitting = (
            [column for column in fitting if first.get(column) == reply]
            or [column for column in fitting if reply.prompt and column.reply.prompt == reply.prompt]
            or fitting
        )
        if len({(column.temperature, column.effort, column.system_prompt) for column in fitting}) == 1:
            found[fitting[0]].append(reply)
    return found


class Migration(migrations.Migration):
    dependencies = [("arena", "0004_versions_and_tuning"), ("streams", "0002_reply_purpose_and_origin")]

    operations = [migrations.RunPython(link)]
