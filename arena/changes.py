"""What every change to a chat goes through."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import Max

from arena.models import Chat, PromptSet
from common.refusals import Conflict
from streams import commands
from streams.live import messaging
from streams.models import Reply, Room, Run


@contextmanager
def changing(chat: Chat) -> Iterator[None]:
    """Takes the chat's row lock, so that two tabs cannot interleave, and tells its pages afterwards."""
    with transaction.atomic():
        try:
            chat.refresh_from_db(from_queryset=Chat.objects.select_for_update(no_key=True))
        except Chat.DoesNotExist:
            raise Conflict("This chat has been deleted.") from None
        yield
        chat.save()
        messaging.announce(chat.room_id)


@transaction.atomic
def delete_with_room(page: Chat | PromptSet) -> None:
    """Locks its row before its runs, as every change does, so that nothing is added as it goes."""
    if type(page).objects.select_for_update().filter(pk=page.pk).first():
        commands.delete_room(page.room)


def lock_runs(room: Room) -> None:
    """A worker locks its run before any other row. Taking them in another order could deadlock."""
    list(room.runs.live().order_by("created_at").select_for_update())


def start_run(chat: Chat, *, exclusive: bool = False) -> Run:
    return launch(Run(room=chat.room, owner=chat.owner, kind="chat", exclusive=exclusive))


def launch(run: Run) -> Run:
    """Saves and starts the run of a chat or of a prompt set."""
    if run.exclusive:
        _release_spent_runs(run.owner_id)
    run.save()
    try:
        commands.start(run)
    except IntegrityError:
        raise _arena_is_busy(run) from None
    return run


def _arena_is_busy(refused: Run) -> Conflict:
    """The refusal of a user's second exclusive run, with a link to the page of the first."""
    runs = Run.objects.live().filter(owner=refused.owner_id, exclusive=True).exclude(wanted=Run.Wanted.STOP)
    prompt_set = PromptSet.objects.filter(room__runs__in=runs).first()
    page = prompt_set or Chat.objects.filter(room__runs__in=runs).first()
    what = "a prompt set running" if prompt_set else "a comparison streaming"
    return Conflict(
        f"You have {what} already. Wait for it or stop it.",
        link=page.get_absolute_url() if page else "",
        link_text="Go to it",
    )


def next_number(chat: Chat) -> int:
    return (chat.exchanges.aggregate(last=Max("number"))["last"] or 0) + 1


def _release_spent_runs(owner_id: UUID) -> None:
    """A run outlasts its last column by a moment, which must not block the next comparison."""
    going = Reply.objects.filter(run__owner=owner_id, status__in=Reply.LIVE, stop_requested=False)
    held = Run.objects.live().filter(owner=owner_id, kind="chat", exclusive=True)
    held.exclude(pk__in=going.values("run")).update(exclusive=False)
