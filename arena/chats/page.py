"""What the chat page shows. The view and the socket both render from this."""

from typing import Any

from django.db.models import Prefetch, Q, QuerySet, prefetch_related_objects

from arena.chats.merge_offer import usual_offer
from arena.chats.stretches import Stretch, older_stretches
from arena.chats.versions import counts_in
from arena.comparisons import threads
from arena.comparisons.checking import check_and_show
from arena.comparisons.display import ShownComparison
from arena.comparisons.versions import Place
from arena.models import Attachment, Chat, Column, ColumnVersion, Comparison, Exchange, Step
from arena.models.comparisons import ComparisonQuerySet
from streams.models import Reply
from streams.viewers import Viewer


def page_context(chat: Chat, viewer: Viewer, *, from_exchange: int = 0, at: int = 0) -> dict[str, Any]:
    """From the start, it leaves out the older stretches, except the one around exchange number `at`."""
    is_live = chat.room.runs.live().exists()
    prefetch_related_objects([chat], "contenders")
    contenders = list(chat.contenders.all())
    board = open_board(chat, viewer)
    # The arena takes the thread's place. In blind mode the names in the thread must not be sent at all.
    older = [] if contenders or from_exchange else older_stretches(chat)
    wanted = Q(number__gte=older[-1].last + 1 if older else from_exchange)
    if at and (asked := Stretch.around(at)) in older:
        older.remove(asked)
        wanted |= asked.exchanges
    exchanges = [] if contenders else list(current_exchanges(chat).filter(wanted))
    going = [each for each in exchanges if each.answer.is_live or each.answer.run.is_live]
    unsettled = going or exchanges[-1:]  # The last can always be regenerated.
    counts = counts_in(chat, wanted) if exchanges else {}
    shown = [each.answer for each in exchanges] + (board.replies if board else [])
    streaming = Reply.objects.filter(run__room=chat.room_id, status=Reply.Status.STREAMING)
    offstage = list(streaming.exclude(pk__in=[each.pk for each in shown]).only("pk")) if is_live else []
    return {
        "chat": chat,
        "viewer": viewer,
        "is_live": is_live,
        "exchanges": exchanges,
        "rows": _rows(exchanges, counts, older),
        "last": exchanges[-1] if exchanges else None,
        "place": _place(exchanges[-1]) if exchanges else None,
        "cursor": unsettled[0].number if unsettled else 0,
        "contenders": contenders,
        "board": board,
        "offstage": offstage,
        "replies": shown + offstage,
    } | (_offers(chat, board) if board else {})


def stretch_context(chat: Chat, viewer: Viewer, stretch: Stretch) -> dict[str, Any]:
    exchanges = list(current_exchanges(chat).filter(stretch.exchanges))
    return {
        "chat": chat,
        "viewer": viewer.blinded(chat.blind),  # The names in the thread would give a blind arena's away.
        "stretch": stretch,
        "rows": _rows(exchanges, counts_in(chat, stretch.exchanges), []),
    }


def _rows(
    exchanges: list[Exchange], counts: dict[int, int], left_out: list[Stretch]
) -> list[tuple[list[Stretch], Exchange, int]]:
    """Each exchange, with the stretches that are missing just before it and its count of versions."""
    rows, previous = [], 0
    for each in exchanges:
        missing = [stretch for stretch in left_out if previous < stretch.first < each.number]
        rows.append((missing, each, counts[each.number]))
        previous = each.number
    return rows


def _offers(chat: Chat, board: ShownComparison) -> dict[str, Any]:
    comparison = board.comparison
    return {
        "can_go_on": threads.can_go_on(comparison, chat),
        "is_missed_follow_up": not chat.threads and bool(threads.missed_by(comparison, chat)),
        "merge_offer": None if board.is_live else usual_offer(chat, comparison),
    }


def current_exchanges(chat: Chat) -> QuerySet[Exchange]:
    columns = Column.objects.select_related("reply").defer("reply__html", "reply__text", "reply__reasoning")
    return (
        chat.exchanges.filter(is_current=True)
        .select_related("question", "answer__run", "answer__column__comparison")
        .prefetch_related(
            _images("question__images"),
            Prefetch("answer__column__comparison__columns", columns),
            Prefetch("steps", Step.objects.select_related("reply")),
            "proposals",
        )
    )


def every_version(chat: Chat) -> QuerySet[Exchange]:
    """With all that `versions_of` and the exports read."""
    column = "answer__column_version__column"
    return chat.exchanges.select_related("question", f"{column}__comparison").prefetch_related(
        _versions(f"{column}__comparison__columns__versions"),
        f"{column}__comparison__columns__sources",
        f"{column}__comparison__past_turns",
        _images("question__images"),
        _versions(f"{column}__versions"),
        Prefetch("steps", Step.objects.select_related("reply")),
        "proposals",
    )


def with_columns(comparisons: ComparisonQuerySet) -> ComparisonQuerySet:
    whole = comparisons.with_turns().select_related("chat", "winner")
    return whole.prefetch_related(_images("question__images"), _images("past_turns__question__images"))


def open_board(chat: Chat, viewer: Viewer) -> ShownComparison | None:
    comparison = with_columns(Comparison.objects.filter(chat=chat, is_open=True)).first()
    return check_and_show(comparison, viewer) if comparison else None


def displaced_system_prompt(chat: Chat) -> str:
    """The chat's own, as it stood when a promoted column's last took its place."""
    promoted = chat.exchanges.filter(answer__column__system_prompt__gt="")
    earlier = promoted.values_list("question__system_prompt", flat=True).last() or ""
    return "" if earlier == chat.system_prompt else earlier


def _images(lookup: str) -> Prefetch:
    return Prefetch(lookup, Attachment.objects.defer("data"))


def _versions(lookup: str) -> Prefetch:
    return Prefetch(lookup, ColumnVersion.objects.select_related("reply"))


def _place(last: Exchange) -> Place:
    versions = Exchange.objects.filter(chat=last.chat_id, number=last.number).select_related("answer")
    return Place.among({each.pk: each.answer for each in versions}, last.pk)
