"""Starts the runs of chats. A user may have one comparison going at a time."""

from collections.abc import Sequence
from decimal import Decimal
from uuid import UUID

from django.db import IntegrityError

from arena.models import Chat
from common.refusals import Conflict
from providers.catalogue.required_prices import require_prices
from providers.facts import to_nanos
from providers.models import UsesModel
from streams import commands
from streams.models import Reply, Run
from streams.money import caps


def ask_models(
    chat: Chat, models: Sequence[UsesModel], purpose: Reply.Purpose, *, concealed: bool = False
) -> list[Reply]:
    """Start a run in which each model answers once. The caller is `changing` the chat."""
    require_callable(chat, models)
    run = start_run(chat, exclusive=purpose == Reply.Purpose.COLUMN)
    return commands.queue_replies(run, models, purpose, concealed=concealed)


def limit_latest_run(chat: Chat, budget_usd: Decimal) -> None:
    """Call it in the transaction that started the run, before any worker can see it."""
    run = chat.room.runs.latest("created_at")
    require_prices(run.replies.all(), chat.owner_id)
    run.budget_nanos = to_nanos(budget_usd)
    run.save(update_fields=["budget_nanos"])


def require_callable(chat: Chat, models: Sequence[UsesModel]) -> None:
    caps.require_prices_under_cap(chat.owner_id, models)
    commands.require_vault(chat.room, models)


def join_comparison(chat: Chat, model: UsesModel, purpose: Reply.Purpose, *, concealed: bool) -> Reply:
    """One more reply joins the columns that are still streaming, rather than wait for them to end."""
    going = chat.room.runs.live().filter(exclusive=True, wanted=Run.Wanted.RUN).select_for_update()
    run = going.first() or start_run(chat, exclusive=True)
    return commands.queue_reply(run, model, purpose, concealed=concealed)


def start_run(chat: Chat, *, exclusive: bool = False) -> Run:
    run = Run(room=chat.room, owner_id=chat.owner_id, kind="chat", exclusive=exclusive)
    if run.exclusive:
        _release_spent_runs(run.owner_id)
    try:
        commands.start_new(run)
    except IntegrityError:
        raise _arena_is_busy(run) from None
    return run


def _arena_is_busy(refused: Run) -> Conflict:
    """The refusal of a user's second exclusive run, with a link to the page of the first."""
    runs = Run.objects.live().filter(owner=refused.owner_id, exclusive=True).exclude(wanted=Run.Wanted.STOP)
    page = Chat.objects.filter(room__runs__in=runs).first()
    return Conflict(
        "arena_busy",
        "You have a comparison streaming already. Wait for it or stop it.",
        link=page.get_absolute_url() if page else "",
        link_text="Go to it",
    )


def _release_spent_runs(owner_id: UUID) -> None:
    """A run outlasts its last column by a moment, which must not block the next comparison."""
    going = Reply.objects.filter(run__owner=owner_id, status__in=Reply.LIVE, stop_requested=False)
    held = Run.objects.live().filter(owner=owner_id, kind="chat", exclusive=True)
    held.exclude(pk__in=going.values("run")).update(exclusive=False)
