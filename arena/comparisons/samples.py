"""Asking a column several times at once. Each sample is a version of its column, and one is on show."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from arena.comparisons import versions
from arena.models import Chat, Column, ColumnVersion
from arena.runs import join_comparison
from common.refusals import Conflict
from providers.prompts import Prompt
from streams import commands
from streams.backlog import Backlog
from streams.models import Reply, Run


def ask(columns: Sequence[Column], count: int) -> None:
    """Each column has a new reply, which becomes its first sample. The others join its run."""
    replies = [column.reply for column in columns]
    first = replies[0]
    replies += commands.queue_replies(
        first.run, replies * (count - 1), Reply.Purpose.COLUMN, concealed=first.concealed
    )
    ColumnVersion.objects.bulk_create(
        ColumnVersion(column=column, reply=reply, sample=number if count > 1 else None)
        for (number, column), reply in zip(product(range(1, count + 1), columns), replies, strict=True)
    )


def with_output_settings(prompt: Prompt, settings: dict[str, Any], sample: int | None = None) -> Prompt:
    """The seed counts up with the samples: with one seed they would all be the same."""
    seed, schema = settings.get("seed"), settings.get("schema")
    return replace(
        prompt,
        json_mode=bool(settings.get("json_mode") or schema),
        schema=json.loads(schema) if schema else None,
        seed=None if seed is None else seed + (sample or 1) - 1,
        stop=tuple(settings.get("stop", ())),
    )


def is_lost(reply: Reply) -> bool:
    """It failed, was stopped or was interrupted. The model did not end it, so a retry skews no count."""
    return not (reply.is_live or reply.status == Reply.Status.DONE or reply.is_empty or reply.was_cut)


def ask_lost_again(chat: Chat, column: Column) -> None:
    """The lost ones stay among the column's versions."""
    lost = [each for each in _latest(column).order_by("sample") if is_lost(each.reply)]
    if not lost:
        raise Conflict("nothing_lost", "All its samples are in. Run it again for new ones.")
    for each in lost:
        reply = join_comparison(chat, each.reply, Reply.Purpose.COLUMN, concealed=each.reply.concealed)
        ColumnVersion.objects.create(column=column, reply=reply, sample=each.sample)
        if each.reply_id == column.reply_id:
            versions.show(column, reply)
    ColumnVersion.objects.filter(pk__in=[each.pk for each in lost]).update(sample=None)


def live_replies(column: Column) -> list[Reply]:
    """They are all of one run, since a column is not asked again while it has any."""
    live = Reply.objects.filter(column_version__column=column, status__in=Reply.LIVE)
    return list(live.select_related("run"))


def stop(column: Column, *, sparing: Reply | None = None) -> None:
    if replies := [reply for reply in live_replies(column) if reply != sparing]:
        commands.stop_reply(*replies)


def show_whole_ones(run: Run) -> None:
    """Once a run has ended, a column is not judged by a sample that failed beside others that did not."""
    sampled = Column.objects.filter(
        comparison__is_open=True, versions__reply__run=run, versions__sample__isnull=False
    )
    for column in sampled.distinct().select_related("reply"):
        if not (column.reply.is_whole or column.reply.is_live):
            replies = (each.reply for each in _latest(column).order_by("sample"))
            versions.show(column, next((reply for reply in replies if reply.is_whole), column.reply))


def due(run: Run, queued: list[Reply]) -> list[Reply]:
    """A sample joins its connection's line only when the backlog has room for it."""
    live = run.replies.filter(status__in=Reply.LIVE, column_version__sample__isnull=False)
    models = {pk: (name, model) for pk, name, model in live.values_list("pk", "connection_name", "model_id")}
    held = [reply for reply in queued if reply.pk in models and not reply.waiting_for]
    chosen = [reply for reply in queued if reply not in held]
    in_line = models.keys() - {reply.pk for reply in held}
    backlog = Backlog([models[pk] for pk in in_line], allowed={})
    while reply := backlog.take(held):
        held.remove(reply)
        reply.created_at = timezone.now()  # Its place in the line.
        reply.save(update_fields=["created_at"])
        chosen.append(reply)
    return chosen


def _latest(column: Column) -> QuerySet[ColumnVersion]:
    return column.versions.filter(past_turn=None, sample__isnull=False).select_related("reply")
