"""Turns a queued reply into a call: the prompt, a slot on the connection, and the money."""

from copy import copy
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from providers.calling.tokens import likely_prompt_tokens
from providers.catalogue.choices import Catalogue, Choice, ModelUnavailable
from providers.prompts import Prompt
from streams.drivers import VAULT_LOCKED, Driver, Outcome, Unsendable
from streams.engine import endings
from streams.engine.calls import Call
from streams.engine.leases import RunLease
from streams.engine.prompt_store import PromptStore
from streams.engine.slots import Slots
from streams.models import Reply, Run
from streams.money.holds import Holds, NoFunds, worst_case
from streams.money.meter import Cost
from streams.reasons import Fault, Wait
from vault import unlock_lease

CONNECTION_GONE = "This model's connection was removed or pointed elsewhere while it waited. Pick it again."
SET_ON_ADMISSION = ["status", "waiting_for", "prompt", "notices", "input_tokens", "connection_id"]


@dataclass(frozen=True)
class Deferred:
    """The reply stays queued. With an outcome, the run halts so once nothing else is in flight."""

    waiting_for: Wait | None  # None leaves it as it was.
    outcome: Outcome | None = None


@dataclass(frozen=True)
class Prepared:
    choice: Choice
    prompt: Prompt
    saved_prompt: dict[str, Any]
    notices: list[str]
    worst_case: Cost


class Admission:
    def __init__(self, lease: RunLease, driver: Driver) -> None:
        self.lease = lease
        self.driver = driver
        self.prompts = PromptStore(lease.run.room_id)
        self.prepared: dict[Reply, Prepared] = {}  # So that a reply that waits builds its prompt once.
        self.sources_version: object = None

    def admit(self, replies: list[Reply]) -> list[Call | Deferred | None]:
        """What becomes of each reply. None means that it has ended without a call."""
        replies = [_own_copy(reply) for reply in replies]
        version = self.driver.sources_version() if self.prepared else None  # Most replies never wait.
        if version != self.sources_version:
            self.prepared, self.sources_version = {}, version
        refusals = self._prepare_all([reply for reply in replies if reply not in self.prepared])
        keyed = any(each.choice.connection.needs_vault for each in self.prepared.values())
        is_locked = keyed and not unlock_lease.is_unlocked(self.lease.run.owner_id)
        with self.lease.locked() as run:
            self.prompts.save()
            for reply, reason in refusals.items():
                _fail(reply, reason)
            results = self._reserve_all(run, replies, is_locked)
        self.prepared = {
            reply: self.prepared[reply]
            for reply, result in zip(replies, results, strict=True)
            if isinstance(result, Deferred)
        }
        return results

    def _prepare_all(self, replies: list[Reply]) -> dict[Reply, str]:
        """Returns why some cannot be sent."""
        self.driver.read_ahead(replies)
        catalogue, refusals = Catalogue(replies, self.lease.run.owner_id), {}
        for reply in replies:
            try:
                self.prepared[reply] = self._prepare(reply, catalogue.choice_for(reply))
            except (ModelUnavailable, Unsendable) as refusal:
                refusals[reply] = str(refusal)
        return refusals

    def _prepare(self, reply: Reply, choice: Choice) -> Prepared:
        if choice.facts.price is None and self.driver.needs_price:
            raise Unsendable(
                "This model's price is unknown, so no budget can be kept. Enter it under Providers."
            )
        choice = Choice(choice.connection, self.driver.facts(reply, choice.facts))
        prompt = self.driver.prompt(reply, choice.facts)
        outline = self.prompts.outline(prompt)
        return Prepared(choice, prompt, outline, reply.notices, worst_case(choice.facts, prompt))

    def _reserve_all(self, run: Run, replies: list[Reply], is_locked: bool) -> list[Call | Deferred | None]:
        # A command may have stopped a reply since it was read.
        statuses = dict(run.replies.filter(status__in=Reply.LIVE).values_list("pk", "status"))
        wanted = [reply for reply in replies if statuses.get(reply.pk) == Reply.Status.QUEUED]
        results: dict[Reply, Call | Deferred | None] = dict.fromkeys(wanted, Deferred(None))
        if run.wanted == Run.Wanted.RUN and self.lease.seconds_left > 0:
            slots = Slots({self.prepared[reply].choice.connection_id for reply in wanted})
            holds = Holds(run, wanted)
            results = {reply: self._reserve(reply, slots, holds, is_locked) for reply in wanted}
            holds.save()
            _save_as_streaming([result.reply for result in results.values() if isinstance(result, Call)])
        for reply in replies:
            if statuses.get(reply.pk) == Reply.Status.STREAMING and reply in self.prepared:
                results[reply] = self._already_reserved(run.replies.get(pk=reply.pk))
        return [results.get(reply) for reply in replies]

    def _already_reserved(self, reply: Reply) -> Call:
        """By an attempt whose commit went through, though its answer was lost."""
        return Call(reply, self.prepared[reply].choice, self.prepared[reply].prompt, reply.charge)

    def _reserve(self, reply: Reply, slots: Slots, holds: Holds, is_locked: bool) -> Call | Deferred | None:
        prepared = self.prepared[reply]
        # From the choice, because a pooled model may have moved since the reply was queued.
        reply.connection = connection = slots.connections.get(prepared.choice.connection_id)
        # The price was that of where the connection led when the reply was prepared.
        if connection is None or connection.key_destination != prepared.choice.connection.key_destination:
            _fail(reply, CONNECTION_GONE)
            return None
        if connection.needs_vault and is_locked:
            return _defer(reply, Wait.OTHER_CALLS, VAULT_LOCKED)
        if not slots.is_free_for(reply):
            return _defer(reply, Wait.SLOT)
        try:
            charge = holds.add(reply, prepared.worst_case)
        except NoFunds as refusal:
            return _defer(reply, Wait.OTHER_CALLS, refusal.outcome)
        reply.status, reply.waiting_for = Reply.Status.STREAMING, ""
        reply.prompt, reply.notices = prepared.saved_prompt, prepared.notices
        reply.input_tokens = likely_prompt_tokens(prepared.prompt)
        slots.take(reply)
        return Call(reply, Choice(connection, prepared.choice.facts), prepared.prompt, charge)


def _save_as_streaming(replies: list[Reply]) -> None:
    """Columns and samples are mostly asked alike, and one statement then does for them all."""

    def fields(reply: Reply) -> dict[str, Any]:
        return {name: getattr(reply, name) for name in SET_ON_ADMISSION}

    for values, alike in groupby(replies, fields):
        Reply.objects.filter(pk__in=[reply.pk for reply in alike]).update(**values)


def _own_copy(reply: Reply) -> Reply:
    """So that the caller's is as it was if this attempt is rolled back."""
    own = copy(reply)
    own.notices = list(reply.notices)
    return own


def _defer(reply: Reply, waiting_for: Wait, outcome: Outcome | None = None) -> Deferred:
    if waiting_for != reply.waiting_for:
        Reply.objects.filter(pk=reply.pk).update(waiting_for=waiting_for, connection=reply.connection)
    return Deferred(waiting_for, outcome)


def _fail(reply: Reply, reason: str) -> None:
    endings.drop_queued(Reply.objects.filter(pk=reply.pk), Reply.Status.FAILED, reason, Fault.UNSENDABLE)
