"""What a fight will probably cost, and the most that it could, found by rehearsing it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from fights.debate.prompts import WORD_LIMIT
from fights.models import Fight, Fighter, Referee
from fights.modes.base import Scene
from fights.record.progress import progress_of
from providers.calling.context import share_context
from providers.calling.tokens import likely_tokens, most_tokens
from providers.catalogue.choices import Choice, ModelUnavailable, choice_for
from providers.events import Usage
from providers.facts import FREE, ModelFacts
from streams.json_answers import TRIES

LIKELY_SPEECH_TOKENS = WORD_LIMIT * 4 // 3
LIKELY_REASONING_TOKENS = 800
BRIEFING_TOKENS = 450
CUE_TOKENS = 150


@dataclass
class Estimate:
    likely_nanos: int = 0
    worst_nanos: int = 0
    choices: dict[Fighter | Referee, Choice] = field(default_factory=dict)
    is_known: bool = True

    @property
    def downloads(self) -> list[Choice]:
        return list(
            {str(choice): choice for choice in self.choices.values() if choice.download_bytes}.values()
        )


def estimate(fight: Fight, max_rounds: int, *, after_round: int = 0) -> Estimate:
    """The worst case has every reply at its token limit and every card asked again, with no caching."""
    result, cast = Estimate(), fight.cast()
    for member in cast:
        with suppress(ModelUnavailable):
            result.choices[member] = choice_for(member, fight.owner_id)
    facts = {member: choice.facts for member, choice in result.choices.items() if choice.facts.price}
    result.is_known = len(facts) == len(cast)
    if result.is_known:
        for number, likely, worst in _calls(fight, max_rounds, facts):
            if number > after_round:
                result.likely_nanos += likely
                result.worst_nanos += worst
    return result


def _calls(
    fight: Fight, max_rounds: int, facts: dict[Fighter | Referee, ModelFacts]
) -> Iterator[tuple[int, int, int]]:
    """The round, the likely cost and the worst case of each call."""
    mode, fighters = fight.rules, list(fight.fighters.all())
    judge = facts.get(fight.referee) if mode.has_referee else None
    progress = replace(progress_of(fight, fighters), max_rounds=max_rounds, verdicts={})
    brief = fight.topic + "".join(each.position + each.persona for each in fighters)
    sizes = _Sizes(likely_tokens(brief), most_tokens(brief), max(each.max_tokens for each in fighters))
    heard: Counter[Scene] = Counter()
    for number, seats, scorings in mode.rehearse(progress):
        scenes = {seat: mode.scene(progress, number, seat) for seat in seats if fighters[seat] in facts}
        for seat, scene in scenes.items():
            # After a bracket's first stage, the speaker could turn out to be anyone.
            possible = [fighters[seat], *(fighters if scene.first_round > 1 else [])]
            costs = [sizes.cost(facts[one], one.max_tokens, heard[scene]) for one in possible if one in facts]
            yield number, costs[0][0], max(worst for _, worst in costs)
        heard.update(scenes.values())
        for scoring in scorings:
            if judge:
                speeches = heard[mode.scene(progress, number, scoring.first)]
                likely, worst = sizes.cost(judge, judge.default_max_tokens, speeches)
                yield from [(number, likely, worst * TRIES)] * (2 if scoring.deciding else 1)


@dataclass(frozen=True)
class _Sizes:
    """In tokens."""

    likely_brief: int
    most_brief: int
    longest_speech: int

    def cost(self, model: ModelFacts, max_tokens: int, speeches: int) -> tuple[int, int]:
        """Of one call that reads this many speeches: the likely, and the worst."""
        price = model.price or FREE
        max_tokens, room = share_context(model, max_tokens)
        likely_speech = min(LIKELY_SPEECH_TOKENS, self.longest_speech) + CUE_TOKENS // 2
        likely_input = BRIEFING_TOKENS + self.likely_brief + speeches * likely_speech
        most_input = BRIEFING_TOKENS + self.most_brief + speeches * (self.longest_speech + CUE_TOKENS)
        output = min(max_tokens, LIKELY_SPEECH_TOKENS + (LIKELY_REASONING_TOKENS if model.reasoning else 0))
        likely = price.cost(Usage(int(min(likely_input, room)), output))
        return likely, price.worst_case(int(min(most_input, room)), max_tokens)
