"""Turns a queued reply into a call: the prompt, a slot on the connection, and the money."""

from copy import copy
from dataclasses import dataclass
from typing import Any

from providers.calling.tokens import likely_prompt_tokens
from providers.catalogue.choices import Choice, ModelUnavailable, choice_for
from providers.prompts import Prompt
from streams.drivers import VAULT_LOCKED, Driver, Outcome, Unsendable
from streams.engine import endings
from streams.engine.calls import Call
from streams.engine.leases import RunLease
from streams.engine.prompt_store import PromptStore
from streams.engine.slots import Slots
from streams.models import Reply, Run
from streams.money import charges
from streams.money.meter import Cost
from streams.reasons import Fault, Wait
from vault import unlock_lease

CONNECTION_GONE = "This model's connection was removed or pointed elsewhere while it waited. Pick it again."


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
        if (version := self.driver.sources_version()) != self.sources_version:
            self.prepared, self.sources_version = {}, version
        refusals = {}
        for reply in replies:
            try:
                if reply not in self.prepared:
                    self.prepared[reply] = self._prepare(reply)
            except (ModelUnavailable, Unsendable) as refusal:
                refusals[reply] = str(refusal)
        keyed = any(each.choice.connection.needs_vault for each in self.prepared.values())
        is_locked = keyed and not unlock_lease.is_unlocked(self.lease.run.owner_id)
        with self.lease.locked() as run:
            for reply, reason in refusals.items():
                _fail(reply, reason)
            reserved = self._already_reserved(run)
            results = self._reserve_all(run, replies, is_locked)
        results = [reserved.get(reply) or result for reply, result in zip(replies, results, strict=True)]
        self.prepared = {
            reply: self.prepared[reply]
            for reply, result in zip(replies, results, strict=True)
            if isinstance(result, Deferred)
        }
        return results

    def _prepare(self, reply: Reply) -> Prepared:
        choice = choice_for(reply, self.lease.run.owner_id)
        if choice.facts.price is None and self.driver.needs_price:
            raise Unsendable(
                "This model's price is unknown, so no budget can be kept. Enter it under Providers."
            )
        choice = Choice(choice.connection, self.driver.facts(reply, choice.facts))
        prompt = self.driver.prompt(reply, choice.facts)
        worst_case = charges.worst_case(choice.facts, prompt)
        return Prepared(choice, prompt, self.prompts.save(prompt), reply.notices, worst_case)

    def _already_reserved(self, run: Run) -> dict[Reply, Call]:
        """By an attempt whose commit went through, though its answer was lost."""
        streaming = run.replies.filter(
            pk__in=[reply.pk for reply in self.prepared], status=Reply.Status.STREAMING
        )
        return {
            reply: Call(reply, self.prepared[reply].choice, self.prepared[reply].prompt, reply.charge)
            for reply in streaming
        }

    def _reserve_all(self, run: Run, replies: list[Reply], is_locked: bool) -> list[Call | Deferred | None]:
        # A command may have stopped a reply since it was read.
        queued = set(run.replies.filter(status=Reply.Status.QUEUED).values_list("pk", flat=True))
        wanted = [reply for reply in replies if reply.pk in queued]
        if run.wanted != Run.Wanted.RUN or self.lease.seconds_left <= 0:
            return [Deferred(None) if reply in wanted else None for reply in replies]
        slots = Slots({self.prepared[reply].choice.connection_id for reply in wanted})
        charges.lock_for(wanted)
        return [self._reserve(run, reply, slots, is_locked) if reply in wanted else None for reply in replies]

    def _reserve(self, run: Run, reply: Reply, slots: Slots, is_locked: bool) -> Call | Deferred | None:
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
            charge = charges.hold(run, reply, prepared.worst_case)
        except charges.NoFunds as refusal:
            return _defer(reply, Wait.OTHER_CALLS, refusal.outcome)
        reply.status, reply.waiting_for = Reply.Status.STREAMING, ""
        reply.prompt, reply.notices = prepared.saved_prompt, prepared.notices
        reply.input_tokens = likely_prompt_tokens(prepared.prompt)
        reply.save(update_fields=["status", "waiting_for", "prompt", "notices", "input_tokens", "connection"])
        slots.take(reply)
        return Call(reply, Choice(connection, prepared.choice.facts), prepared.prompt, charge)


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
