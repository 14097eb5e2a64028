"""The answers that Retry has given a column. All are kept, and a worse one is not shown."""

from dataclasses import dataclass
from typing import Any, Self

from arena.models import Column, ColumnVersion
from streams.models import Reply, Request, Run


@dataclass(frozen=True)
class Place:
    """Where a version stands among its column's or its exchange's, with the ids of those beside it."""

    number: int
    count: int
    previous: Any
    next: Any
    setback: Reply | None = None  # The latest, if it is not on show and did worse.

    @classmethod
    def of(cls, ids: list[Any], shown: Any, setback: Reply | None = None) -> Self:
        index, around = ids.index(shown), [None, *ids, None]
        return cls(index + 1, len(ids), around[index], around[index + 2], setback)

    @classmethod
    def among(cls, replies: dict[Any, Reply], shown: Any) -> Self:
        *_, latest = replies.values()
        return cls.of(list(replies), shown, latest if latest.is_worse_than(replies[shown]) else None)


def add(column: Column, reply: Reply) -> None:
    ColumnVersion.objects.create(column=column, reply=reply)
    show(column, reply, fallback=_better(column))


def show(column: Column, reply: Reply, *, fallback: Reply | None = None) -> None:
    requests = Request.objects.filter(reply=column.reply_id, reply__column_version__sample=None)
    requests.update(reply=reply)  # Its failures still count.
    column.reply, column.fallback = reply, fallback
    column.save(update_fields=["reply", "fallback"])


def keep_the_better(run: Run) -> None:
    """Once a run's retries have ended."""
    for column in Column.objects.filter(reply__run=run).exclude(fallback=None):
        settle(column)


def settle(column: Column) -> None:
    if column.fallback_id:
        show(column, _better(column))


def _better(column: Column) -> Reply:
    earlier = column.fallback
    return earlier if earlier and column.reply.is_worse_than(earlier) else column.reply
