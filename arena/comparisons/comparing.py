"""Everything that changes a chat's arena."""

import random

from django.urls import reverse
from django.utils import timezone

from accounts.storage import check_quota
from arena import ratings
from arena.comparisons import versions
from arena.comparisons.specs import ArenaSpec
from arena.locks import changing
from arena.models import Chat, Column, ColumnVersion, Comparison, Contender, Exchange, Question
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
        if opened and not arena.columns:
            _keep_models(chat, blind=arena.blind)
            return
        earlier = [(each.model, each.overrides) for each in chat.contenders.all()]
        chat.contenders.all().delete()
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
        # The picker must not cost the user a blind pick, nor any pick if it changed nothing.
        is_same = earlier == [(each.model, each.overrides) for each in chat.contenders.all()]
        owed = chat.comparisons.filter(is_open=True, verdict="").first()
        if not (owed and arena.columns and (owed.blind or (is_same and not arena.blind))):
            _close_comparison(chat)


def _keep_models(chat: Chat, *, blind: bool) -> None:
    """The picker opens empty in a blind arena, so sending it back empty asks for no other models."""
    if not chat.contenders.exists():
        raise Invalid("column_count", "Pick at least two models.", field="columns")
    chat.blind = blind


def compare(chat: Chat, question: Question, contenders: list[Contender]) -> None:
    """The caller is `changing` the chat."""
    chat.comparisons.update(is_open=False)
    comparison = Comparison.objects.create(chat=chat, question=question, blind=chat.blind)
    if chat.blind:
        # Before the replies are queued, or the order in which they start would give it away.
        random.SystemRandom().shuffle(contenders)
    replies = ask_models(chat, contenders, Reply.Purpose.COLUMN)
    for position, (contender, reply) in enumerate(zip(contenders, replies, strict=True)):
        settings = {"temperature": chat.temperature, "effort": chat.effort} | contender.overrides
        column = Column.objects.create(comparison=comparison, position=position, reply=reply, **settings)
        ColumnVersion.objects.create(column=column, reply=reply)


def retry(chat: Chat, column: Column) -> None:
    with changing(chat):
        _require_changeable(chat, column)
        comparison = column.comparison
        # Asking for the vault on behalf of one blind column would tell which connection it uses.
        asked = comparison.columns.all() if comparison.blind else [column]
        models = [each.reply for each in asked]
        caps.require_prices_under_cap(chat.owner_id, models)
        commands.require_vault(chat.room, models)
        # It joins the columns that are still streaming, rather than wait for them to end.
        going = chat.room.runs.live().filter(exclusive=True, wanted=Run.Wanted.RUN).select_for_update()
        run = going.first() or start_run(chat, exclusive=True)
        reply = commands.queue_reply(run, column.reply, Reply.Purpose.COLUMN, concealed=comparison.blind)
        versions.add(column, reply)


def show_version(chat: Chat, version: ColumnVersion) -> None:
    """The version on show is the one that is judged and promoted."""
    with changing(chat):
        _require_changeable(chat, version.column)
        versions.show(version.column, version.reply)


def _require_changeable(chat: Chat, column: Column) -> None:
    _refresh(chat, column)
    if not column.comparison.is_open:
        raise Conflict("comparison_closed", CLOSED)
    if column.comparison.verdict:
        raise Conflict(
            "already_judged", "These answers have been judged. Send the prompt again for a fresh comparison."
        )
    if column.reply.is_live:
        raise Conflict("still_running", "This column is still being written.")


def _refresh(chat: Chat, column: Column) -> None:
    chat.room.runs.lock_live()  # A run that ends may put another version on show.
    column.refresh_from_db()


def promote(chat: Chat, column: Column) -> None:
    with changing(chat):
        _refresh(chat, column)
        comparison, winner = column.comparison, column.reply
        if chat.exchanges.filter(answer=winner).exists():
            return
        if not comparison.is_open:
            raise Conflict("comparison_closed", CLOSED)
        # Text that is streaming is on the page a moment before it is saved.
        if winner.status != Reply.Status.STREAMING and not winner.text.strip():
            raise Conflict("no_answer", "This column has no answer to promote.")
        if not comparison.verdict:
            comparison.winner = column
            _record(comparison, Comparison.Verdict.WINNER)
        versions.show(column, winner)
        _close_comparison(chat, sparing=column)
        chat.contenders.all().delete()
        chat.blind = False
        Exchange.objects.create(
            chat=chat, number=chat.next_number(), question=comparison.question, answer=winner
        )
        chat.use_model(winner)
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
    Reply.objects.filter(column_version__column__comparison=comparison).update(concealed=False)


def _close_comparison(chat: Chat, *, sparing: Column | None = None) -> None:
    chat.room.runs.lock_live()
    columns = Column.objects.filter(comparison__chat=chat, comparison__is_open=True)
    for column in columns.select_related("reply__run"):
        if column.reply.is_live and column != sparing:
            commands.stop_reply(column.reply)
    chat.room.runs.live().update(exclusive=False)
    chat.comparisons.update(is_open=False)
