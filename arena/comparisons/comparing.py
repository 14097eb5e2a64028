"""Everything that changes a chat's arena."""

import random
from collections.abc import Sequence
from typing import Any

from django.urls import reverse
from django.utils import timezone

from accounts.storage import check_quota
from arena import ratings
from arena.comparisons import samples, threads, versions
from arena.comparisons.distinctions import change_between
from arena.comparisons.questions import joined
from arena.comparisons.specs import ArenaSpec, CheckSpec
from arena.comparisons.turns import earlier_answers
from arena.locks import changing
from arena.models import Chat, Column, ColumnVersion, Comparison, Contender, Exchange, Question
from arena.runs import ask_models, join_comparison, require_callable
from common.refusals import Conflict, Invalid
from common.versions import require_version, version_of
from providers.models import NamesModel
from streams.models import Reply

CLOSED = "This comparison is closed."


def set_arena(chat: Chat, arena: ArenaSpec, opened: str = "") -> None:
    with changing(chat):
        if chat.contenders.exists():
            require_version(opened, chat.arena_version, "The line-up", reverse("arena:arena", args=[chat.pk]))
        chat.threads = arena.threads
        if not arena.columns and (opened or arena.threads):
            _keep_models(chat, blind=arena.blind if opened else chat.blind)
            return
        earlier = chat.line_up
        chat.comparisons.filter(is_open=True, line_up="").update(line_up=earlier)
        chat.blind = arena.blind and bool(arena.columns)
        line_up(chat, arena.line_up)
        shown = chat.comparisons.filter(is_open=True).first()
        if not (shown and arena.columns and _stays(shown, chat, is_same=earlier == chat.line_up)):
            close_comparison(chat)


def line_up(
    chat: Chat, columns: Sequence[tuple[NamesModel, dict[str, Any]]], *, hides_order: bool = False
) -> list[Contender]:
    """In the columns' order. If that is a blind comparison's, the picker must not show it later."""
    chat.contenders.all().delete()
    contenders = [Contender(chat=chat, **settings) for _, settings in columns]
    for contender, (model, _) in zip(contenders, columns, strict=True):
        contender.use_model(model)
    by_name = sorted(contenders, key=lambda each: repr((each.model, each.own_settings)))
    for contender in by_name if hides_order else contenders:
        contender.save()
        check_quota(chat.owner_id, contender)
    return contenders


def _stays(shown: Comparison, chat: Chat, *, is_same: bool) -> bool:
    """The picker must not cost the user their threads, a blind pick, or the answers that they are tuning."""
    if shown.threads or shown.is_concealed:
        return True
    return (chat.threads or not shown.verdict) if is_same else not chat.blind


def _keep_models(chat: Chat, *, blind: bool) -> None:
    """The picker opens empty in a blind arena, so sending it back empty asks for no other models."""
    if not chat.contenders.exists():
        raise Invalid("column_count", "Pick at least two models.", field="columns")
    chat.blind = blind


def set_threads(chat: Chat, *, keep: bool) -> None:
    """The answers on the page become each column's first turn when the next prompt is sent."""
    with changing(chat):
        if not chat.contenders.exists():
            raise Conflict("not_in_arena", "Pick the arena's models first.")
        chat.threads = keep


def ask_as_follow_up(chat: Chat) -> None:
    """Send a second prompt again, this time after the answers that the columns gave to the first."""
    with changing(chat):
        second = chat.comparisons.filter(is_open=True).first()
        first = threads.missed_by(second, chat) if second else None
        if not (second and first):
            raise Conflict("nothing_to_follow", "These models have no earlier answers to go on from.")
        close_comparison(chat)
        first.is_open = chat.threads = True
        first.created_at = timezone.now()  # It is the chat's latest run now.
        if second.check_kind:
            first.check_kind, first.check_text = second.check_kind, second.check_text
        threads.follow_up(chat, first, joined([second.question]))


def compare(
    chat: Chat, question: Question, contenders: list[Contender], sample_count: int, check: CheckSpec
) -> None:
    """The caller is `changing` the chat."""
    comparison = chat.comparisons.filter(is_open=True).first()
    if comparison and chat.threads and threads.can_go_on(comparison, chat):
        threads.follow_up(chat, comparison, question, sample_count)
    else:
        previous = comparison or chat.comparisons.order_by("created_at").last()
        comparison = begin(chat, question, contenders, sample_count)
        comparison.change = change_between(previous, comparison, is_rerun=False) if previous else ""
    if check.kind:
        comparison.check_kind, comparison.check_text = check.kind, check.text
    comparison.save()


def begin(
    chat: Chat,
    question: Question,
    contenders: list[Contender],
    sample_count: int,
    *,
    keeps_letters: bool = False,
) -> Comparison:
    """The caller is `changing` the chat."""
    chat.comparisons.update(is_open=False)
    comparison = Comparison.objects.create(
        chat=chat,
        question=question,
        blind=chat.blind,
        threads=chat.threads,
        line_up=chat.line_up,
        exchange_count=chat.next_number() - 1,
        chat_settings=version_of(chat.overrides),
    )
    if chat.blind and not keeps_letters:
        # Before the replies are queued, or the order in which they start would give it away.
        random.SystemRandom().shuffle(contenders)
    replies = ask_models(chat, contenders, Reply.Purpose.COLUMN, concealed=chat.blind)
    shared = {"temperature": question.temperature, "effort": question.effort}
    columns = Column.objects.bulk_create(
        Column(comparison=comparison, position=position, reply=reply, **shared | contender.own_settings)
        for position, (contender, reply) in enumerate(zip(contenders, replies, strict=True))
    )
    samples.ask(columns, sample_count)
    return comparison


def set_check(comparison: Comparison, check: CheckSpec) -> None:
    """It calls no model, so it can be changed at any time. What could not be checked is tried again."""
    with changing(comparison.chat):
        comparison.check_kind, comparison.check_text = check.kind, check.text
        comparison.save(update_fields=["check_kind", "check_text"])
        check_quota(comparison.chat.owner_id, comparison)
        ColumnVersion.objects.filter(column__comparison=comparison, passes=None).update(checked_with="")


def retry(chat: Chat, column: Column) -> None:
    with changing(chat):
        _refresh(chat, column)
        _require_changeable(column, column.reply.column_version)
        comparison = column.comparison
        # Asking for the vault on behalf of one blind column would tell which connection it uses.
        is_hidden = comparison.blind and not column.is_merge
        asked = comparison.columns.filter(merged_question=None) if is_hidden else [column]
        require_callable(chat, [each.reply for each in asked])
        if column.reply.column_version.sample:
            samples.ask_lost_again(chat, column)
            return
        purpose = Reply.Purpose.MERGE if column.is_merge else Reply.Purpose.COLUMN
        versions.add(column, join_comparison(chat, column.reply, purpose, concealed=comparison.is_concealed))


def show_version(chat: Chat, version: ColumnVersion) -> None:
    """The version on show is the one that is judged and promoted."""
    with changing(chat):
        version.refresh_from_db()
        _refresh(chat, version.column)
        _require_changeable(version.column, version)
        if version.sample is None and version.column.reply.column_version.sample:
            raise Conflict("not_a_sample", "This sample has been replaced by a retry.")
        versions.show(version.column, version.reply)


def _require_changeable(column: Column, version: ColumnVersion) -> None:
    comparison = column.comparison
    _require_latest(comparison, version)
    if comparison.verdict and not column.is_merge and comparison.picked_turns > comparison.past_turns.count():
        raise Conflict(
            "already_judged", "These answers have been judged. Send the prompt again for a fresh comparison."
        )
    if samples.live_replies(column):
        raise Conflict("still_running", "This column is still being written.")


def _require_latest(comparison: Comparison, version: ColumnVersion) -> None:
    if not comparison.is_open:
        raise Conflict("comparison_closed", CLOSED)
    if version.past_turn_id:
        raise Conflict("chat_moved_on", "The threads have gone on since this answer, so it stays as it is.")


def _refresh(chat: Chat, column: Column) -> None:
    chat.room.runs.lock_live()  # A run that ends may put another version on show.
    column.refresh_from_db()


def promote(chat: Chat, column: Column) -> None:
    """The chat gains a column's whole thread. A merge is no pick, and brings no column's words."""
    with changing(chat):
        _refresh(chat, column)
        comparison, winner = column.comparison, column.reply
        if chat.exchanges.filter(answer=winner).exists():
            return
        _require_latest(comparison, winner.column_version)
        thread = [*earlier_answers(column), (column.merged_question or comparison.question, winner)]
        has_text = not winner.is_live and any(answer.text.strip() for _, answer in thread)
        # Text that is streaming is on the page a moment before it is saved.
        if not (has_text or winner.status == Reply.Status.STREAMING):
            raise Conflict("no_answer", "This column has no answer to promote.")
        if column.is_merge:
            Reply.objects.filter(column_version__column=column).update(concealed=False)
        else:
            _take_as_winner(chat, column)
        versions.show(column, winner)
        close_comparison(chat, sparing=winner)
        chat.contenders.all().delete()
        chat.blind = chat.threads = False
        for number, (question, answer) in enumerate(thread, chat.next_number()):
            Exchange.objects.create(chat=chat, number=number, question=question, answer=answer)
        chat.use_model(winner)


def _take_as_winner(chat: Chat, column: Column) -> None:
    comparison = column.comparison
    if not comparison.verdict:
        comparison.winner = column
        _record(comparison, Comparison.Verdict.WINNER)
    chat.temperature, chat.effort = column.temperature, column.effort
    chat.system_prompt = column.system_prompt or chat.system_prompt


def judge(comparison: Comparison, verdict: str) -> None:
    """Call it a tie, or all bad. The columns stay, and one can still be promoted."""
    if verdict not in (Comparison.Verdict.TIE, Comparison.Verdict.ALL_BAD):
        raise Invalid("unknown_choice", "The verdict is “tie” or “all_bad”.", field="verdict")
    with changing(comparison.chat):
        comparison.refresh_from_db()
        if comparison.verdict == verdict:
            return
        if comparison.verdict:
            raise Conflict(
                "already_judged", "You have made your pick already. You can take it off your leaderboard."
            )
        if not comparison.is_open:
            raise Conflict("comparison_closed", CLOSED)
        _record(comparison, verdict)


def reveal(comparison: Comparison) -> None:
    """Name the models of a blind comparison that was left without a pick."""
    with changing(comparison.chat):
        comparison.refresh_from_db()
        is_concealed = comparison.columns.filter(reply__concealed=True).exists()
        if is_concealed and threads.lettered_alike(comparison).filter(is_open=True).exists():
            raise Conflict("still_blind", "Promote a column, or call it a tie or all bad, to see the models.")
        if is_concealed:
            comparison.blind = False
            comparison.save()
            _unconceal(comparison)


def set_ranked(comparison: Comparison, *, ranked: bool) -> None:
    with changing(comparison.chat):
        comparison.refresh_from_db()
        comparison.is_ranked = ranked
        comparison.save(update_fields=["is_ranked"])
        ratings.refit(comparison.chat.owner_id)


def _record(comparison: Comparison, verdict: str) -> None:
    _unconceal(comparison)
    comparison.verdict, comparison.picked_at = verdict, timezone.now()
    comparison.picked_turns = comparison.past_turns.count() + 1
    comparison.save()
    ratings.refit(comparison.chat.owner_id)


def _unconceal(comparison: Comparison) -> None:
    comparison.chat.room.runs.lock_live()
    runs = threads.lettered_alike(comparison)
    runs.filter(verdict="").exclude(pk=comparison.pk).update(blind=False)
    Reply.objects.filter(column_version__column__comparison__in=runs).update(concealed=False)


def close_comparison(chat: Chat, *, sparing: Reply | None = None) -> None:
    chat.room.runs.lock_live()
    for column in Column.objects.filter(comparison__chat=chat, comparison__is_open=True):
        samples.stop(column, sparing=sparing)
    chat.room.runs.live().update(exclusive=False)
    chat.comparisons.update(is_open=False)
