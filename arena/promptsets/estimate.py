"""What the answers that a set still lacks will cost, and whether a limit will end it first."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Avg

from arena.models import Entrant, PromptSet, SetPrompt
from arena.promptsets.driver import PROMPTS_A_BATCH, gaps_in, request_for
from providers.catalogue.choices import Choice, ModelUnavailable, choice_for, unpriced_among
from streams.models import Reply
from streams.money.budgets import money_left
from streams.money.forecast import Forecast, PlannedCall, Wave, forecast

USUAL_ANSWER_TOKENS = 400
USUAL_REASONING_TOKENS = 1500
NO_PRICE = "Its price is unknown."


@dataclass
class Share:
    entrant: Entrant
    calls: int = 0
    likely: int = 0
    worst: int = 0
    model: Choice | None = None
    usual_tokens: int = 0
    problem: str = ""


@dataclass(frozen=True)
class Estimate:
    shares: list[Share]
    forecast: Forecast

    @property
    def calls(self) -> int:
        return sum(share.calls for share in self.shares)

    @property
    def likely(self) -> int:
        return self.forecast.full_likely_nanos

    @property
    def worst(self) -> int:
        return self.forecast.full_worst_nanos

    @property
    def unpriced(self) -> list[Choice]:
        return unpriced_among(share.model for share in self.shares if share.model)


def estimate(prompt_set: PromptSet, budget_nanos: int) -> Estimate:
    shares = {entrant: _share(prompt_set, entrant) for entrant in prompt_set.entrants.all()}
    prompts = prompt_set.prompts.in_bulk()
    planned: dict[SetPrompt, list[PlannedCall]] = {}
    for gap in gaps_in(prompt_set):
        share, prompt = shares[gap.entrant], prompts[gap.prompt_id]
        share.calls += 1
        if share.model and not share.problem:
            request = request_for(prompt_set, prompt, share.model.facts)
            call = PlannedCall.of_prompt(share.model, request, share.usual_tokens)
            share.likely += call.cost.nanos or 0
            share.worst += call.worst_nanos
            planned.setdefault(prompt, []).append(call)
    expected = forecast(prompt_set.room, _waves(planned), money_left(prompt_set.room_id, budget_nanos))
    return Estimate([share for share in shares.values() if share.calls], expected)


def _waves(planned: dict[SetPrompt, list[PlannedCall]]) -> Iterator[Wave]:
    prompts = list(planned)
    for start in range(0, len(prompts), PROMPTS_A_BATCH):
        batch = prompts[start : start + PROMPTS_A_BATCH]
        yield Wave(batch[len(batch) // 2].number, [call for prompt in batch for call in planned[prompt]])


def _share(prompt_set: PromptSet, entrant: Entrant) -> Share:
    try:
        model = choice_for(entrant, prompt_set.owner_id)
    except ModelUnavailable as error:
        return Share(entrant, problem=str(error))
    answers = entrant.answers.filter(reply__status=Reply.Status.DONE)
    mean = answers.aggregate(mean=Avg("reply__output_tokens"))["mean"]
    usual = round(mean or (USUAL_REASONING_TOKENS if model.facts.reasoning else USUAL_ANSWER_TOKENS))
    return Share(entrant, model=model, usual_tokens=usual, problem="" if model.facts.price else NO_PRICE)
