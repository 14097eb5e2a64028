from collections.abc import Sequence
from typing import Any, TypeVar

from django.db.models import Model

from fights.models import Attempt, Reading, TurnReading
from streams.models import Reply, Run

Row = TypeVar("Row", bound=Model)


def copy_replies(rows: Sequence[Attempt | Reading | TurnReading], run: Run) -> list[Reply]:
    """The cost and the speed stay with the reply that was called."""
    free = dict.fromkeys(["input_tokens", "cached_tokens", "output_tokens", "cost_nanos"], 0)
    untimed = dict.fromkeys(["first_token_ms", "duration_ms", "tokens_per_second"])
    return Reply.objects.bulk_create(
        copy(
            row.reply,
            run=run,
            origin=Reply.Origin.TYPED if row.reply.is_human else Reply.Origin.COPIED,
            estimated=False,
            **free,
            **untimed,
        )
        for row in rows
    )


def copy(row: Row, **changes: Any) -> Row:
    """Not saved, and with an id of its own."""
    kept = [field for field in row._meta.concrete_fields if not (field.primary_key or field.name in changes)]
    return type(row)(**{field.attname: getattr(row, field.attname) for field in kept}, **changes)
