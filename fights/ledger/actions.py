"""Starting a ledger, within what is left of its fight's hard limit."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from django.db.models import Q

from common.refusals import Conflict
from fights.ledger import reading, store
from fights.ledger.book import readable
from fights.ledger.driver import LedgerDriver, reach_of
from fights.ledger.turn_text import TurnText
from fights.models import Fight, Ledger, Referee
from fights.orders import LIKELY_REASONING_TOKENS
from providers.calling.context import share_context
from providers.calling.tokens import likely_tokens
from providers.catalogue.choices import Choice, ModelUnavailable, choice_for, require_price, require_prices
from providers.events import Usage
from providers.vendors import BUILTIN
from streams import commands
from streams.limits import MAX_BUDGET_USD
from streams.models import Run
from streams.money.budgets import money_left
from streams.money.forecast import Forecast, PlannedCall, Wave, forecast

LIKELY_INSTRUCTION_TOKENS = 450
LIKELY_CLAIM_TOKENS = 150  # An earlier claim, in a prompt and its schema.
LIKELY_ENTRY_TOKENS = 45  # An entry, in an answer.
AT_HARD_LIMIT = "That is under the fight's hard limit, which cannot be raised. Pick a cheaper model."


@dataclass(frozen=True)
class Offer:
    """What the owner is told before a ledger runs."""

    model: Choice
    calls: int
    forecast: Forecast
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
    waves, left = list(_waves(fight, model)), money_left(fight.room_id)
    expected = forecast(fight.room, waves, left, budget_advice=AT_HARD_LIMIT)
    return Offer(model, sum(len(wave.calls) for wave in waves), expected, left)


def _waves(fight: Fight, model: Choice) -> Iterator[Wave]:
    reach, facts, turns_read = reach_of(model.vendor), model.facts, 0
    fixed = LIKELY_INSTRUCTION_TOKENS + min(likely_tokens(fight.topic), reading.TOPIC_TOKENS)
    thinking = LIKELY_REASONING_TOKENS if facts.reasoning else 0
    turns = store.spoken_turns(fight).values_list("turn__round", "turn__fighter__seat", "reply__text")
    for number, in_round in groupby(turns, key=itemgetter(0)):
        earlier, calls = min(turns_read * reach.new, reach.earlier), []
        output = (earlier + reach.new) * LIKELY_ENTRY_TOKENS + thinking
        max_tokens, _ = share_context(facts, reading.answer_tokens(facts, earlier + reach.new))
        for _, seat, text in in_round:
            if turns_read:
                read = fixed + likely_tokens(text) + earlier * LIKELY_CLAIM_TOKENS
                calls.append(PlannedCall.of_size(model, Usage(read, min(output, max_tokens)), max_tokens))
            else:
                prompt, _ = reading.reading_prompt(fight.topic, [], seat, TurnText(text), facts, reach)
                calls.append(PlannedCall.of_prompt(model, prompt, output))
        turns_read += len(calls)
        yield Wave(number, calls)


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
        budget = money_left(fight.room_id)
        if not budget:
            raise Conflict("hard_limit", f"This fight has reached its hard limit of ${MAX_BUDGET_USD}.")
        offer(fight, model).forecast.require_start()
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


def _latest(fight: Fight) -> Ledger:
    latest = fight.ledgers.last()
    if latest is None:
        raise Conflict("no_ledger", "This fight has no ledger yet.")
    return latest


def resume(fight: Fight) -> None:
    latest = _latest(fight)
    require_prices([latest], fight.owner_id)
    commands.require_vault(fight.room, [latest])
    commands.resume(latest.run)
    fight.ledgers.filter(pk=latest.pk).update(passed_over=False)


def choose(ledger: Ledger) -> None:
    """Show this one in place of the others that have ended."""
    readable(ledger.fight).update(passed_over=~Q(pk=ledger.pk))


def stop(fight: Fight) -> None:
    commands.stop(_latest(fight).run)
