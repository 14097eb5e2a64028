"""Everything that changes a chat's arena."""

import random

from django.db.models import Exists, OuterRef
from django.urls import reverse
from django.utils import timezone

from accounts.storage import check_quota
from arena import ratings
from arena.comparisons.specs import ArenaSpec
from arena.locks import changing
from arena.models import Chat, Column, Comparison, Contender, Exchange, Question
from arena.runs import ask_models, start_run
from common.refusals import Conflict, Invalid
from common.versions import require_version
from streams import commands
from streams.models import Reply, Run
from streams.money import caps

CLOSED = "This comparison is closed."


def set_arena(chat: Chat, arena: ArenaSpec, opened: str = "") -> None:
    with changing(chat):
        if chat.contenders.exists():
            require_version(opened, chat.arena_version, "The line-up", reverse("arena:arena", args=[chat.pk]))
        _close_arena(chat)
        chat.blind = arena.blind and bool(arena.columns)
        for column in arena.columns:
            contender = Contender(
                chat=chat,
                temperature=None if column.temperature is None else float(column.temperature),
                effort=column.effort,
                system_prompt=column.system_prompt,
            )
            contender.use_model(column.model)
            contender.save()
            check_quota(chat.owner_id, contender)


def compare(chat: Chat, question: Question, contenders: list[Contender]) -> None:
    """The caller is `changing` the chat."""
    chat.comparisons.update(is_open=False)
    comparison = Comparison.objects.create(chat=chat, question=question, blind=chat.blind)
    if chat.blind:
        # Before the replies are queued, or the order in which they start would give it away.
        random.SystemRandom().shuffle(contenders)
    replies = ask_models(chat, contenders, Reply.Purpose.COLUMN)
    for position, (contender, reply) in enumerate(zip(contenders, replies, strict=True)):
        Column.objects.create(comparison=comparison, position=position, reply=reply, **contender.overrides)


def retry(chat: Chat, column: Column) -> None:
    with changing(chat):
        column.refresh_from_db()
        comparison = column.comparison
        if not comparison.is_open:
            raise Conflict("comparison_closed", CLOSED)
        if comparison.verdict:
            raise Conflict(
                "already_judged",
                "These answers have been judged. Send the prompt again for a fresh comparison.",
            )
        if column.reply.is_live:
            raise Conflict("still_running", "This column is still being written.")
        # Asking for the vault on behalf of one blind column would tell which connection it uses.
        asked = comparison.columns.all() if comparison.blind else [column]
        models = [each.reply for each in asked]
        caps.require_prices_under_cap(chat.owner_id, models)
        commands.require_vault(chat.room, models)
        # It joins the columns that are still streaming, rather than wait for them to end.
        going = chat.room.runs.live().filter(exclusive=True, wanted=Run.Wanted.RUN).select_for_update()
        run = going.first() or start_run(chat, exclusive=True)
        earlier = column.reply
        column.reply = commands.queue_reply(run, earlier, Reply.Purpose.COLUMN, concealed=comparison.blind)
        earlier.requests.update(reply=column.reply)  # Its failures still count.
        column.save()


def promote(chat: Chat, column: Column) -> None:
    with changing(chat):
        column.refresh_from_db()
        comparison, winner = column.comparison, column.reply
        if chat.exchanges.filter(answer=winner).exists():
            return
        if not comparison.is_open:
            raise Conflict("comparison_closed", CLOSED)
        if not winner.is_live and not winner.text.strip():
            raise Conflict("no_answer", "This column has no answer to promote.")
        if not comparison.verdict:
            comparison.winner = column
            _record(comparison, Comparison.Verdict.WINNER)
        _close_arena(chat, sparing=column)
        Exchange.objects.create(
            chat=chat, number=chat.next_number(), question=comparison.question, answer=winner
        )
        chat.use_model(winner)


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
                "already_judged", "You have made your pick already. You can take it out of the rankings."
            )
        if not comparison.is_open:
            raise Conflict("comparison_closed", CLOSED)
        _record(comparison, verdict)


def reveal(comparison: Comparison) -> None:
    """Name the models of a blind comparison that was left without a pick."""
    with changing(comparison.chat):
        comparison.refresh_from_db()
        is_concealed = comparison.columns.filter(reply__concealed=True).exists()
        if is_concealed and comparison.is_open:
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
    comparison.save()
    ratings.refit(comparison.chat.owner_id)


def _unconceal(comparison: Comparison) -> None:
    comparison.chat.room.runs.lock_live()
    Reply.objects.filter(column__comparison=comparison).update(concealed=False)
    # Those that a retry replaced belong to no column, but were made before the chat's next comparison.
    later = comparison.chat.comparisons.filter(
        created_at__gt=comparison.created_at, created_at__lte=OuterRef("created_at")
    )
    replaced = Reply.objects.filter(run__room=comparison.chat.room_id, concealed=True, column=None)
    replaced.filter(~Exists(later), created_at__gte=comparison.created_at).update(concealed=False)


def _close_arena(chat: Chat, *, sparing: Column | None = None) -> None:
    chat.room.runs.lock_live()
    columns = Column.objects.filter(comparison__chat=chat, comparison__is_open=True)
    for column in columns.select_related("reply__run"):
        if column.reply.is_live and column != sparing:
            commands.stop_reply(column.reply)
    chat.room.runs.live().update(exclusive=False)
    chat.comparisons.update(is_open=False)
    chat.contenders.all().delete()
    chat.blind = False
