"""Starting a ledger, within what is left of its fight's hard limit."""

from dataclasses import dataclass

from django.db.models import Q

from common.refusals import Conflict, Invalid
from fights.ledger import reading, store
from fights.ledger.book import current_ledger, readable
from fights.ledger.driver import LedgerDriver
from fights.ledger.order import planned_waves
from fights.ledger.turn_text import TurnText
from fights.models import Fight, Ledger, Referee
from fights.orders import AT_HARD_LIMIT, PlannedTurn, stop_if_paused
from fights.setup.suggestions import own_model
from providers.calling.context import cautious_tokens
from providers.catalogue.choices import Choice
from providers.catalogue.required_prices import require_price, require_prices
from providers.vendors import BUILTIN
from streams import commands
from streams.limits import MAX_BUDGET_USD
from streams.models import Run
from streams.money.budgets import money_left
from streams.money.forecast import Forecast, PlannedCall, Wave, forecast


@dataclass(frozen=True)
class Offer:
    """What the owner is told before a ledger runs."""

    model: Choice
    calls: int
    forecast: Forecast

    @property
    def is_too_weak(self) -> bool:
        return self.model.vendor == BUILTIN


def suggested_model(fight: Fight) -> Choice | None:
    """The referee's or else a fighter's."""
    return own_model(fight, [*Referee.objects.filter(fight=fight), *fight.fighters.all()])


def offer(fight: Fight, model: Choice) -> Offer:
    waves, left = _waves(fight, model), money_left(fight.room_id)
    expected = forecast(fight.room, waves, left, budget_advice=AT_HARD_LIMIT)
    return Offer(model, sum(len(wave.calls) for wave in waves), expected)


def _waves(fight: Fight, model: Choice) -> list[Wave]:
    """The first decides whether it may start, so it is held by its real prompts."""
    turns, fighters = list(store.spoken_turns(fight)), list(fight.fighters.all())
    sizes = [
        PlannedTurn(each.turn.round, each.turn.fighter.seat, cautious_tokens(each.reply.text))
        for each in turns
    ]
    waves = list(planned_waves(fight, model, sizes))
    if not waves:
        return []
    first, reach = [], reading.reach_of(model.vendor)
    for attempt, planned in zip(turns, waves[0].calls, strict=False):
        speaker, words = attempt.turn.fighter, TurnText(attempt.reply.text)
        turn = reading.TurnToRead(1, speaker.seat, words, fighters, speaker.position or attempt.turn.position)
        prompt, _ = reading.reading_prompt(fight.topic, [], turn, model.facts, reach)
        first.append(PlannedCall.of_prompt(model, prompt, planned.likely.output_tokens))
    return [Wave(waves[0].number, first), *waves[1:]]


def begin(fight: Fight, model: Choice | None = None) -> Ledger:
    if not (model := model or suggested_model(fight)):
        raise Invalid("required", "Pick a model to make the ledger.", field="model")
    require_price(model)
    commands.require_vault(fight.room, [model])
    # Giving the fight more rounds takes the same lock, and is refused while a ledger is unfinished.
    with commands.locked(fight.run):
        require_finished(fight)
        for unfinished in Run.objects.filter(ledger__fight=fight).exclude(status=Run.Status.FINISHED):
            stop_if_paused(unfinished, "A ledger of this fight is being made.")
        if not store.spoken_turns(fight).exists():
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
        follows = fight.ledgers.filter(follows=True).update(follows=False) > 0
        ledger = Ledger(fight=fight, run=run, follows=follows)
        ledger.use_model(model)
        ledger.save()
        commands.start(run)
    return ledger


def require_finished(fight: Fight) -> None:
    if fight.run.status != Run.Status.FINISHED:
        raise Conflict("not_finished", "A ledger can be made once the fight has finished.")


def _latest(fight: Fight) -> Ledger:
    latest = current_ledger(fight)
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
    fight = ledger.fight
    with commands.locked(fight.run):
        readable(fight).update(passed_over=~Q(pk=ledger.pk))
        if fight.run.status == Run.Status.FINISHED and fight.ledgers.filter(follows=True).exists():
            fight.ledgers.update(follows=Q(pk=ledger.pk))


def stop(fight: Fight) -> None:
    latest = _latest(fight)
    commands.stop(latest.run)
    fight.ledgers.filter(pk=latest.pk).update(follows=False)
