"""What a user can ask of a run. Each is safe to ask twice, and raises Conflict where the state forbids it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from common import locks
from common.database import DATABASE_AWAY
from common.refusals import Conflict
from providers.models import Connection, NamesModel
from streams import drivers, quotas
from streams.engine import alongside, endings, unsaved_stops
from streams.live import messaging
from streams.models import Reply, Room, Run
from streams.money import attribution
from streams.reasons import Reason
from vault import unlock_lease


def queue_reply(run: Run, model: NamesModel, purpose: Reply.Purpose, *, concealed: bool = False) -> Reply:
    return queue_replies(run, [model], purpose, concealed=concealed)[0]


def queue_replies(
    run: Run, models: Sequence[NamesModel], purpose: Reply.Purpose, *, concealed: bool = False
) -> list[Reply]:
    # A driver may have read its models before their connection was removed. Admission then says so.
    existing = set(_connections_of(models).values_list("pk", flat=True))
    replies = [Reply(run=run, purpose=purpose, concealed=concealed) for _ in models]
    for reply, model in zip(replies, models, strict=True):
        reply.use_model(model)
        if reply.connection_id not in existing:
            reply.connection = None
    return Reply.objects.bulk_create(replies)


def _connections_of(models: Iterable[NamesModel]) -> QuerySet[Connection]:
    return Connection.objects.filter(pk__in=[model.connection_id for model in models if model.connection_id])


def require_vault(room: Room, models: Iterable[NamesModel]) -> None:
    """Raise VaultLocked now, rather than let a worker find out.

    Unless a token asks, this renews the idle hour. No run lasts longer, so a late call still finds it open.
    """
    if any(connection.needs_vault for connection in _connections_of(models)):
        unlock_lease.use(unlock_lease.vault_of(room.owner_id))


def order(run: Run, kind: str, share_nanos: int, share_seconds: int, *, alongside: bool = False) -> Run:
    """Set a share of the run's budget and hour aside. Orders go in turn once the run has finished.

    One that goes `alongside` follows the run instead. Whoever locks both locks `run` first.
    """
    return Run.objects.create(
        room_id=run.room_id,
        owner_id=run.owner_id,
        kind=kind,
        ordered_with=run,
        alongside=alongside,
        budget_nanos=min(share_nanos, run.budget_nanos),
        max_seconds=share_seconds,
    )


def start(run: Run) -> None:
    with locked(run):
        if run.status == Run.Status.DRAFT:
            _queue(run)
        elif not run.is_live:
            raise Conflict("already_started", f"This has already started, and is {run.status}.")


@transaction.atomic
def start_new(run: Run) -> None:
    """Saves it as it starts."""
    attribution.mark(run)
    _requeue(run)
    quotas.admit(run)
    messaging.announce(run.room_id)


def follow_on(run: Run, kind: str, budget_nanos: int) -> Run:
    """Queue the next run of a chain, which was admitted with its first. The caller holds this one's lock."""
    successor = Run(room_id=run.room_id, owner_id=run.owner_id, kind=kind, budget_nanos=budget_nanos)
    successor.token_id = run.token_id
    _requeue(successor)
    return successor


def pause(run: Run) -> None:
    with locked(run):
        if run.is_live and run.wanted != Run.Wanted.STOP:
            _wish(run, Run.Wanted.PAUSE, drivers.PAUSED)
        elif run.status != Run.Status.PAUSED:
            raise Conflict("not_running", "There is nothing running to pause.")


def resume(run: Run) -> None:
    with locked(run):
        if run.status == Run.Status.PAUSED:
            _queue(run)
        elif run.is_live and run.wanted != Run.Wanted.STOP:
            run.wanted = Run.Wanted.RUN
            run.save(update_fields=["wanted"])
        else:
            raise Conflict("not_paused", "This is not paused, so it cannot be resumed.")
        alongside.follow(run, resumed=True)


def wake_waiting(run: Run) -> None:
    """It has finished, so the runs of its room that answered `WAITING` go on. The caller holds its lock."""
    others = run.room.runs.filter(alongside=False).exclude(status=Run.Status.FINISHED)
    # Locked, or one that is just deciding to wait would miss this.
    for each in others.select_for_update():
        if each.reason == Reason.WAITING:
            _requeue(each)


def stop(run: Run) -> None:
    with _even_if_unsaved([(run, run.pk)] if run.is_live else []), locked(run):
        if run.status == Run.Status.DRAFT:
            raise Conflict("not_started", "This has not started, so it cannot be stopped.")
        if run.status != Run.Status.FINISHED:
            _wish(run, Run.Wanted.STOP, drivers.STOPPED)


def stop_all(room: Room) -> None:
    # Latest first, so that stopping one does not start the next.
    runs = list(room.runs.live().order_by("-created_at"))
    with _even_if_unsaved([(run, run.pk) for run in runs]):
        for run in runs:
            stop(run)


def stop_reply(reply: Reply, *others: Reply) -> None:
    """The others are of the same run."""
    ids = [each.pk for each in (reply, *others)]
    with _even_if_unsaved([(reply.run, pk) for pk in ids]), locked(reply.run):
        endings.stop_replies(Reply.objects.filter(pk__in=ids))


@transaction.atomic
def delete_room(room: Room) -> None:
    """Deletes the fight or chat with it. Charges stay."""
    runs: QuerySet[Run] = room.runs.select_for_update()
    if any(run.is_live for run in runs):
        raise Conflict("still_running", "Models are still answering here. Stop them first.")
    messaging.announce(room.pk)
    Room.objects.filter(pk=room.pk).delete()  # Leaves `room` its id, in case this is rolled back.


@contextmanager
def locked(run: Run) -> Iterator[None]:
    """Change a run from outside a worker: lock it, read it afresh, and tell its room afterwards."""
    with locks.locked(run, no_key=False):
        yield
        messaging.announce(run.room_id)


@contextmanager
def _even_if_unsaved(stops: list[tuple[Run, UUID]]) -> Iterator[None]:
    """Spending must stop even when the database takes no writes."""
    try:
        yield
    except DATABASE_AWAY:
        for run, stopped_id in stops:
            unsaved_stops.leave(run, stopped_id)
        raise


def _queue(run: Run) -> None:
    quotas.admit(run)
    attribution.mark(run)
    _requeue(run)


def _requeue(run: Run) -> None:
    run.status, run.wanted = Run.Status.QUEUED, Run.Wanted.RUN
    run.reason = run.detail = ""
    run.due_at = timezone.now()
    run.save()
    transaction.on_commit(lambda: messaging.wake_worker(run.pk))


def _wish(run: Run, wanted: Run.Wanted, outcome: drivers.Outcome) -> None:
    run.wanted = wanted
    run.save(update_fields=["wanted"])
    alongside.follow(run)
    if Run.objects.unheld().filter(pk=run.pk).exists():
        endings.halt(run, outcome)
