"""Starting a ledger, within what is left of its fight's hard limit."""

from contextlib import suppress
from dataclasses import dataclass

from django.db.models import F, Sum

from common.refusals import Conflict
from fights.ledger import reading, store
from fights.ledger.driver import LedgerDriver, reach_of
from fights.models import Fight, Ledger, Referee
from fights.setup.estimate import LIKELY_REASONING_TOKENS
from providers.calling.tokens import likely_tokens
from providers.catalogue.choices import Choice, ModelUnavailable, choice_for, require_price
from providers.events import Usage
from providers.vendors import BUILTIN
from streams import commands
from streams.limits import MAX_BUDGET_NANOS, MAX_BUDGET_USD
from streams.models import Run

LIKELY_INSTRUCTION_TOKENS = 450
LIKELY_CLAIM_TOKENS = 150  # An earlier claim, in a prompt and its schema.
LIKELY_ENTRY_TOKENS = 45  # An entry, in an answer.


@dataclass(frozen=True)
class Offer:
    """What the owner is told before a ledger runs."""

    model: Choice
    calls: int
    likely_nanos: int
    left_nanos: int

    @property
    def is_too_weak(self) -> bool:
        return self.model.vendor == BUILTIN


def suggested_model(fight: Fight) -> Choice | None:
    """The referee's or else a fighter's, and a built-in one only if there is no other."""
    found = []
    for member in [*Referee.objects.filter(fight=fight), *fight.fighters.all()]:
        with suppress(ModelUnavailable):
            found.append(choice_for(member, fight.owner_id))
    priced = [choice for choice in found if choice.facts.price]
    return min(priced, key=lambda choice: choice.vendor == BUILTIN, default=None)


def offer(fight: Fight, model: Choice) -> Offer:
    assert model.facts.price
    reach, nanos = reach_of(model.vendor), 0
    fixed = LIKELY_INSTRUCTION_TOKENS + min(likely_tokens(fight.topic), reading.TOPIC_TOKENS)
    thinking = LIKELY_REASONING_TOKENS if model.facts.reasoning else 0
    texts = list(store.spoken_turns(fight).values_list("reply__text", flat=True))
    for before, text in enumerate(texts):
        earlier = min(before * reach.new, reach.earlier)
        read = fixed + likely_tokens(text) + earlier * LIKELY_CLAIM_TOKENS
        nanos += model.facts.price.cost(Usage(read, (earlier + reach.new) * LIKELY_ENTRY_TOKENS + thinking))
    return Offer(model, len(texts), nanos, _left_for(fight))


def begin(fight: Fight, model: Choice) -> Ledger:
    require_price(model)
    commands.require_vault(fight.room, [model])
    # Giving the fight more rounds takes the same lock, and is refused while a ledger is unfinished.
    with commands.locked(fight.run):
        require_finished(fight)
        for unfinished in Run.objects.filter(ledger__fight=fight).exclude(status=Run.Status.FINISHED):
            with commands.locked(unfinished):
                if unfinished.is_live:
                    raise Conflict(
                        "still_running", "A ledger of this fight is being drawn up. Wait for it, or stop it."
                    )
                commands.stop(unfinished)
        last_turn = store.spoken_turns(fight).last()
        if last_turn is None:
            raise Conflict(
                "nothing_to_do", "Nothing was said in this fight, so there is nothing to put in a ledger."
            )
        budget = _left_for(fight)
        if not budget:
            raise Conflict("hard_limit", f"This fight has reached its hard limit of ${MAX_BUDGET_USD}.")
        run = Run.objects.create(
            room=fight.room, owner_id=fight.owner_id, kind=LedgerDriver.kind, budget_nanos=budget
        )
        ledger = Ledger(fight=fight, run=run, last_round=last_turn.turn.round)
        ledger.use_model(model)
        ledger.save()
        commands.start(run)
    return ledger


def require_finished(fight: Fight) -> None:
    if fight.run.status != Run.Status.FINISHED:
        raise Conflict("not_finished", "A ledger can be drawn up once the fight has finished.")


def _left_for(fight: Fight) -> int:
    runs = Run.objects.filter(room=fight.room_id)
    used = runs.aggregate(used=Sum(F("spent_nanos") + F("held_nanos")))["used"]
    return max(MAX_BUDGET_NANOS - int(used), 0)


def _latest(fight: Fight) -> Ledger:
    latest = fight.ledgers.last()
    if latest is None:
        raise Conflict("no_ledger", "This fight has no ledger yet.")
    return latest


def resume(fight: Fight) -> None:
    latest = _latest(fight)
    commands.require_vault(fight.room, [latest])
    commands.resume(latest.run)


def stop(fight: Fight) -> None:
    commands.stop(_latest(fight).run)
