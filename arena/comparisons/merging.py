"""Has one model read a comparison's columns, and write the best answer."""

import random
from collections.abc import Collection
from uuid import UUID

from arena.comparisons import analysis
from arena.comparisons.questions import joined
from arena.comparisons.turns import Entry, earlier_answers, questions_of, threads_of
from arena.locks import changing
from arena.models import Chat, Column, ColumnVersion, Comparison, MergeSource
from arena.runs import join_comparison, require_callable
from common.refusals import Conflict, Invalid
from providers.catalogue.choices import Choice
from streams.models import Reply, Run

FEWEST_SOURCES = 2
TOO_FEW = "Tick at least two columns."


def merge(chat: Chat, model: Choice, column_ids: Collection[UUID] = ()) -> Column:
    """With no ids, it reads every column that has text."""
    with changing(chat):
        chat.room.runs.lock_live()  # A run that ends may put another version on show.
        comparison = open_comparison(chat)
        if comparison.columns.filter(reply__purpose=Reply.Purpose.MERGE, reply__status__in=Reply.LIVE):
            raise Conflict("still_running", "A merge is being written. Wait for it or stop it.")
        sources = [thread[-1].version for thread in chosen_threads(comparison, column_ids)]
        random.SystemRandom().shuffle(sources)
        merger = Reply()
        merger.use_model(model)
        require_callable(chat, [merger])
        reply = join_comparison(chat, merger, Reply.Purpose.MERGE, concealed=comparison.is_concealed)
        column = Column.objects.create(
            comparison=comparison,
            position=comparison.columns.count(),
            reply=reply,
            merged_question=joined(questions_of(comparison)),
        )
        ColumnVersion.objects.create(column=column, reply=reply)
        for version in sources:
            MergeSource.objects.create(merge=column, version=version)
    return column


def open_comparison(chat: Chat) -> Comparison:
    comparison = Comparison.objects.with_turns().filter(chat=chat, is_open=True).first()
    if comparison is None:
        raise Conflict(
            "comparison_closed", "There are no columns to merge. Send a prompt in the arena first."
        )
    return comparison


def chosen_threads(comparison: Comparison, column_ids: Collection[UUID] = ()) -> list[list[Entry]]:
    threads = {column.pk: thread for column, thread in threads_of(comparison).items() if thread}
    if not set(column_ids) <= set(threads):
        raise Invalid(
            "unknown_choice", "Only this comparison's lettered columns can be merged.", field="column"
        )
    if len(set(column_ids)) == 1:
        raise Invalid("column_count", TOO_FEW, field="column")
    chosen = [thread for pk, thread in threads.items() if pk in column_ids or not column_ids]
    for entry in (thread[-1] for thread in chosen):
        if entry.reply.is_live:
            raise Conflict(
                "still_running", f"Column {entry.column} is still being written. Wait for it or stop it."
            )
        if column_ids and not entry.reply.text.strip():
            raise Conflict("no_answer", f"Column {entry.column} has no answer to merge.")
    answered = [thread for thread in chosen if thread[-1].reply.text.strip()]
    if len(answered) < FEWEST_SOURCES:
        raise Conflict("no_answer", "A merge needs two columns that have an answer.")
    return answered


def threads_read_by(column: Column) -> list[list[Reply]]:
    """In the order in which the merge is shown them. A retry reads the same."""
    sources = [each.version for each in column.sources.select_related("version__column", "version__reply")]
    return [[*(answer for _, answer in earlier_answers(each.column)), each.reply] for each in sources]


def set_analyses_apart(run: Run) -> None:
    """Once a merge has ended, its reply's text is the answer alone, which is all that may enter the chat."""
    ended = run.replies.filter(purpose=Reply.Purpose.MERGE, column_version__analysis="")
    for reply in ended.exclude(status__in=Reply.LIVE):
        answer, below = analysis.split(reply.text)
        if below:
            Reply.objects.filter(pk=reply.pk).update(text=answer, html="")
            ColumnVersion.objects.filter(reply=reply).update(analysis=below)
