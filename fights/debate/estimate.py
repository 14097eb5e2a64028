"""What a fight will probably cost, the most that it could, and what will end it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from fights import orders
from fights.debate.driver import FightDriver
from fights.debate.extras import Extra, Extras
from fights.debate.readers import choose_passages
from fights.debate.scripts import Script
from fights.lengths import LENGTHS
from fights.limits import MAX_TYPED_SPEECH
from fights.models import Fight, Fighter
from fights.modes.base import Scene
from fights.orders import LIKELY_REASONING_TOKENS, Order
from providers.calling.context import share_context
from providers.calling.tokens import likely_tokens, most_tokens
from providers.catalogue.choices import Choice, ModelUnavailable, choice_for
from providers.catalogue.required_prices import unpriced_among
from providers.events import Usage
from providers.models import UsesModel
from streams.json_answers import TRIES
from streams.models import Run
from streams.money.budgets import money_left, seconds_left
from streams.money.forecast import Forecast, PlannedCall, Wave, forecast
from streams.money.meter import Cost

LIKELY_CARD_TOKENS = 200
BRIEFING_TOKENS = 750
CUE_TOKENS = 250
TYPED_SPEECH_TOKENS = MAX_TYPED_SPEECH // 3
NEW_FIGHT_ADVICE = "Edit it: add {more} to the budget, lower max tokens, or use a cheaper model."
MORE_ROUNDS_ADVICE = "A fight keeps its budget once it starts. Copy it into a new one with a larger budget."


@dataclass
class Estimate:
    choices: dict[UsesModel, Choice] = field(default_factory=dict)
    forecast: Forecast | None = None  # None while a model has no connection or no price.
    extras: list[Extra] = field(default_factory=list)  # What is ordered with it. The forecast counts these.
    dropped: list[Order] = field(default_factory=list)  # More rounds will go without these.

    @property
    def set_aside_nanos(self) -> int:
        return sum(each.share_nanos for each in self.extras)

    @property
    def unpriced(self) -> list[Choice]:
        return unpriced_among(self.choices.values())

    @property
    def downloads(self) -> list[Choice]:
        return list(
            {str(choice): choice for choice in self.choices.values() if choice.download_bytes}.values()
        )


def estimate(
    fight: Fight,
    max_rounds: int,
    *,
    after_round: int = 0,
    also: Sequence[Order] = (),
    pressed: Fighter | None = None,
) -> Estimate:
    """The worst case has every reply at its token limit and every card asked again, with no caching.

    `also` are orders that would be placed with the further rounds, the first of which would go to `pressed`.
    """
    if fight.run.status == Run.Status.DRAFT:
        choose_passages(fight)
    driver = FightDriver(fight.run)
    if pressed:
        driver.progress.pressed[after_round + 1] = pressed.seat
    ordered = list({each.kind: each for each in [*orders.ordered_with(fight), *also]}.values())
    if not after_round:
        return _estimate(fight, driver, max_rounds, 0, ordered)
    # A fight that has started cannot be edited, so it drops the orders that it cannot price or afford.
    kept = [each for each in ordered if each.can_be_priced()]
    result = _estimate(fight, driver, max_rounds, after_round, kept)
    if kept and result.forecast and not result.forecast.can_start:
        kept, result = [], _estimate(fight, driver, max_rounds, after_round, [])
    result.dropped = [each for each in ordered if each not in kept]
    return result


def _estimate(
    fight: Fight, driver: FightDriver, max_rounds: int, after_round: int, ordered: list[Order]
) -> Estimate:
    result, cast = Estimate(), [*fight.cast(), *orders.models_of(ordered)]
    for member in cast:
        with suppress(ModelUnavailable):
            result.choices[member] = choice_for(member, fight.owner_id)
    if len(result.choices) == len(cast) and not result.unpriced:
        extras = Extras(fight, driver, ordered, max_rounds, after_round, LENGTHS[fight.length].likely_tokens)
        money = money_left(fight.room_id, run=fight.run)
        result.forecast = forecast(
            fight.room,
            extras.sharing(_waves(fight, driver, max_rounds, after_round, result.choices)),
            money,
            min(seconds_left(fight.run), extras.seconds_left),
            budget_advice=MORE_ROUNDS_ADVICE if after_round else NEW_FIGHT_ADVICE,
        )
        result.extras = extras.add_to(result.forecast, money)
    return result


def _waves(
    fight: Fight, driver: FightDriver, max_rounds: int, after_round: int, models: dict[UsesModel, Choice]
) -> Iterator[Wave]:
    """Each round's speeches, and then its cards."""
    mode, fighters = fight.rules, list(fight.fighters.all())
    judge = models.get(fight.referee) if mode.has_referee else None
    progress = replace(driver.progress, max_rounds=max_rounds, verdicts={})
    brief = fight.topic + "".join(each.position + each.persona for each in fighters)
    limits = {each: each.token_limit(models[each].facts) for each in fighters if each in models}
    typed = [TYPED_SPEECH_TOKENS for each in fighters if each.is_human]
    written = {each: each.length.likely_tokens_within(limit) for each, limit in limits.items()}
    usual = max(written.values(), default=0)
    evidence = driver.record.evidence
    brief += Script.on_exhibits if evidence else ""
    sizes = _Sizes(
        likely_tokens(brief) + evidence.likely_tokens,
        most_tokens(brief) + evidence.most_tokens,
        usual,
        max([*limits.values(), *typed], default=0),
    )
    heard: Counter[Scene] = Counter()

    def speech(number: int, fighter: Fighter, scene: Scene) -> PlannedCall:
        model = models[fighter]
        if number == after_round + 1 and scene.first_round == 1:
            prompt, _ = driver.speech_prompt(number, fighter, model.facts)
            return PlannedCall.of_prompt(model, prompt, _usual_output(model, written[fighter]))
        # After a bracket's first stage, the speaker could turn out to be anyone.
        possible = [one for one in (fighters if scene.first_round > 1 else [fighter]) if one in models]
        worst = max(sizes.worst(models[one], limits[one], heard[scene]) for one in possible)
        return sizes.call(model, limits[fighter], heard[scene], worst, written[fighter])

    for number, seats, scorings in mode.rehearse(progress):
        scenes = {seat: mode.scene(progress, number, seat) for seat in seats if fighters[seat] in models}
        if number > after_round:
            yield Wave(number, [speech(number, fighters[seat], scene) for seat, scene in scenes.items()])
        heard.update(mode.scene(progress, number, seat) for seat in seats)
        if judge and number > after_round:
            cards, max_tokens = [], judge.facts.default_max_tokens
            for scoring in scorings:
                speeches = heard[mode.scene(progress, number, scoring.first)]
                worst = sizes.worst(judge, max_tokens, speeches) * TRIES
                cards += [sizes.call(judge, max_tokens, speeches, worst, LIKELY_CARD_TOKENS)] * (
                    2 if scoring.deciding else 1
                )
            yield Wave(number, cards)


def _usual_output(model: Choice, written: int) -> int:
    return written + (LIKELY_REASONING_TOKENS if model.facts.reasoning else 0)


@dataclass(frozen=True)
class _Sizes:
    """In tokens. Its methods are about one call that reads a number of speeches."""

    likely_brief: int
    most_brief: int
    likely_speech: int
    longest_speech: int

    def call(
        self, model: Choice, max_tokens: int, speeches: int, worst_nanos: int, written: int
    ) -> PlannedCall:
        max_tokens, room = share_context(model.facts, max_tokens)
        speech = min(self.likely_speech, self.longest_speech) + CUE_TOKENS // 2
        read = int(min(BRIEFING_TOKENS + self.likely_brief + speeches * speech, room))
        likely = Usage(read, min(max_tokens, _usual_output(model, written)))
        return PlannedCall.of_size(model, likely, max_tokens, worst_nanos)

    def worst(self, model: Choice, max_tokens: int, speeches: int) -> int:
        max_tokens, room = share_context(model.facts, max_tokens)
        read = BRIEFING_TOKENS + self.most_brief + speeches * (self.longest_speech + CUE_TOKENS)
        return Cost.at_worst(model.facts, int(min(read, room)), max_tokens).nanos or 0
