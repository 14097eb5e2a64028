"""The one tiny call with which Test connection proves a key and its credit."""

import time
from collections.abc import Iterable

from django.db import transaction

from common.database import release_connection
from providers.catalogue import observations
from providers.catalogue.choices import Choice, choices_on
from providers.connections.key_check import KeyCheck
from providers.errors import PLAIN_WORDS, Failure
from providers.facts import ModelFacts
from providers.models import Connection
from providers.prompts import Message, Prompt
from streams import commands
from streams.drivers import DONE, Driver, Outcome
from streams.engine import worker
from streams.models import Reply, Room, Run
from streams.reasons import Reason

PROMPT = Prompt((Message("user", "Say OK."),), max_tokens=16)
MAX_SECONDS = 30
MAX_MODELS = 4
POLL_SECONDS = 0.05
NO_MODEL = "The server answers, but has no model to try the key on. Add one below, then test again."
NO_TURN = "The call did not get its turn in time. Wait for this connection's other calls, then test again."


class TinyCallDriver(Driver):
    """Some vendors list models that are retired, or closed to this account, so it goes on to the next."""

    kind = "tiny_call"
    shows_text = False

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        return PROMPT

    def advance(self) -> Outcome | None:
        tried = list(self.run.replies.order_by("created_at"))
        last = tried[-1]
        is_closed = last.error_kind in (Failure.NOT_FOUND, Failure.BAD_REQUEST) and last.cost_nanos == 0
        if not (is_closed and last.connection and len(tried) < MAX_MODELS):
            return DONE
        model_ids = {reply.model_id for reply in tried}
        untried = [each for each in choices_on([last.connection]) if each.model_id not in model_ids]
        if not untried:
            return DONE
        commands.queue_reply(self.run, cheapest(untried), Reply.Purpose.TEST)
        return None


def cheapest(models: Iterable[Choice]) -> Choice:
    return min(models, key=lambda each: (not each.facts.price, each.facts.price and each.facts.price.output))


def was_answered(reply: Reply) -> bool:
    """A model that reasons may spend so few tokens before it has written a word."""
    return reply.status == Reply.Status.DONE or (reply.is_empty and bool(reply.finish))


def new_run(connection: Connection, kind: str, **limits: int) -> Run:
    assert connection.owner_id
    room = Room.objects.create(owner_id=connection.owner_id)
    return Run.objects.create(room=room, owner_id=connection.owner_id, kind=kind, **limits)


def call(connection: Connection, models: list[Choice]) -> KeyCheck:
    """Returns once the call has ended, and marks the connection by how it did."""
    if not models:
        return KeyCheck(NO_MODEL, passed=False)
    with transaction.atomic():
        run = new_run(connection, TinyCallDriver.kind, max_seconds=MAX_SECONDS)
        commands.queue_reply(run, cheapest(models), Reply.Purpose.TEST)
        commands.start(run)
    _drive_and_wait(run)
    reply = run.replies.latest("created_at")
    if was_answered(reply):
        return KeyCheck(f"It works: {reply.model_id} answered a call of at most {PROMPT.max_tokens} tokens.")
    if reply.prompt is None:  # It was never sent, which says nothing of the connection.
        is_late = reply.error_kind in (Reason.TIME, Reason.STOPPED)
        return KeyCheck(NO_TURN if is_late else f"No call was made. {reply.error}", passed=False)
    error = (
        PLAIN_WORDS[Failure.TIMED_OUT] if reply.error_kind == Reason.TIME or not reply.error else reply.error
    )
    observations.mark(connection, error)
    return KeyCheck(error, passed=False)


def _drive_and_wait(run: Run) -> None:
    """Someone is waiting for the page, so this process takes the run unless a worker is quicker."""
    deadline = time.monotonic() + MAX_SECONDS + 5
    release_connection()
    worker.drive(run.pk)
    while Run.objects.live().filter(pk=run.pk).exists():
        if time.monotonic() > deadline:
            commands.stop(run)
            return
        release_connection()
        time.sleep(POLL_SECONDS)
