"""Follow-ups: a prompt that goes to each column with its own earlier answers."""

from django.db.models import Q, QuerySet

from accounts.storage import check_quota
from arena.comparisons import samples, versions
from arena.comparisons.questions import joined
from arena.models import Chat, Column, ColumnVersion, Comparison, PastTurn, Question
from arena.runs import ask_models
from streams.models import Reply


def can_go_on(comparison: Comparison, chat: Chat) -> bool:
    """Other models, or other settings, start other threads."""
    return comparison.is_open and comparison.line_up in (chat.line_up, "")


def follow_up(chat: Chat, comparison: Comparison, question: Question, sample_count: int = 1) -> None:
    """The caller is `changing` the chat."""
    chat.room.runs.lock_live()  # A run that ends may put another version on show.
    columns = list(comparison.columns.select_related("reply", "fallback"))
    asked = [column for column in columns if not column.is_merge]
    replies = ask_models(
        chat, [column.reply for column in asked], Reply.Purpose.COLUMN, concealed=comparison.is_concealed
    )
    for column in columns:
        versions.settle(column)
    turn = PastTurn.objects.create(comparison=comparison, question=comparison.question)
    latest = ColumnVersion.objects.filter(column__in=columns, past_turn=None)
    latest.filter(reply__in=[column.reply_id for column in columns]).update(is_kept=True)
    latest.update(past_turn=turn)
    for column, reply in zip(asked, replies, strict=True):
        column.reply = reply
        column.save(update_fields=["reply"])
    samples.ask(asked, sample_count)
    comparison.question, comparison.threads = question, True
    comparison.save()


def take_over(source: Comparison, comparison: Comparison) -> None:
    """Each column gets a copy of the earlier turns that its letter had. Merges stay behind."""
    columns: dict[int, Column] = {each.position: each for each in comparison.columns.select_related("reply")}
    for earlier in source.past_turns.select_related("question"):
        turn = PastTurn.objects.create(comparison=comparison, question=joined([earlier.question]))
        kept = ColumnVersion.objects.filter(past_turn=earlier, is_kept=True, column__merged_question=None)
        for version in kept.select_related("column", "reply"):
            column = columns[version.column.position]
            reply = version.reply.copied_to(column.reply.run)
            reply.save()
            check_quota(comparison.chat.owner_id, reply)
            ColumnVersion.objects.create(column=column, reply=reply, past_turn=turn, is_kept=True)
    comparison.lettered_as = source.lettered_as or source.pk


def lettered_alike(comparison: Comparison) -> QuerySet[Comparison]:
    """It, and the other runs of its threads. Naming the models of one names those of all."""
    first = comparison.lettered_as or comparison.pk
    return comparison.chat.comparisons.filter(Q(pk=first) | Q(lettered_as=first))


def missed_by(comparison: Comparison, chat: Chat) -> Comparison | None:
    """The comparison just before this single-shot one, if this prompt could have been its follow-up."""
    if comparison.threads or comparison.verdict or comparison.change or not can_go_on(comparison, chat):
        return None
    previous = chat.comparisons.filter(question__lt=comparison.question_id).order_by("question").last()
    if previous is None or (previous.line_up, previous.blind) != (comparison.line_up, comparison.blind):
        return None
    since = Q(question__gte=previous.question_id)
    return None if chat.exchanges.filter(since).exists() else previous
