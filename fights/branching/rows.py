from collections.abc import Sequence

from fights.models import Attempt, Reading, TurnReading
from streams.models import Reply, Run


def copy_replies(rows: Sequence[Attempt | Reading | TurnReading], run: Run) -> list[Reply]:
    return Reply.objects.bulk_create(row.reply.copied_to(run) for row in rows)
