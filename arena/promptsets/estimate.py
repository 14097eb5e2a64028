"""What the answers that a set still lacks will cost."""

from dataclasses import dataclass

from django.db.models import Avg

from arena.models import Entrant, PromptSet
from arena.promptsets.driver import gaps_in, request_for
from providers.calling.tokens import likely_prompt_tokens, most_prompt_tokens
from providers.catalogue.choices import ModelUnavailable, choice_for
from providers.events import Usage
from streams.models import Reply

USUAL_ANSWER_TOKENS = 400
USUAL_REASONING_TOKENS = 1500
NO_PRICE = "This model's price is unknown, so a budget could not be kept. Enter it under Providers."


@dataclass
class Share:
    entrant: Entrant
    calls: int
    likely: int = 0
    worst: int = 0
    download_bytes: int = 0
    problem: str = ""


@dataclass(frozen=True)
class Estimate:
    shares: list[Share]

    @property
    def calls(self) -> int:
        return sum(share.calls for share in self.shares)

    @property
    def likely(self) -> int:
        return sum(share.likely for share in self.shares)

    @property
    def worst(self) -> int:
        return sum(share.worst for share in self.shares)


def estimate(prompt_set: PromptSet) -> Estimate:
    lacking: dict[Entrant, list[int]] = {entrant: [] for entrant in prompt_set.entrants.all()}
    for gap in gaps_in(prompt_set):
        lacking[gap.entrant].append(gap.prompt_id)
    return Estimate([_share(prompt_set, entrant, ids) for entrant, ids in lacking.items() if ids])


def _share(prompt_set: PromptSet, entrant: Entrant, prompt_ids: list[int]) -> Share:
    share = Share(entrant, len(prompt_ids))
    try:
        choice = choice_for(entrant, prompt_set.owner_id)
    except ModelUnavailable as error:
        share.problem = str(error)
        return share
    price = choice.facts.price
    if price is None:
        share.problem = NO_PRICE
        return share
    share.download_bytes = choice.download_bytes
    so_far = entrant.answers.filter(reply__status=Reply.Status.DONE).aggregate(
        mean=Avg("reply__output_tokens")
    )
    usual = round(
        so_far["mean"] or (USUAL_REASONING_TOKENS if choice.facts.reasoning else USUAL_ANSWER_TOKENS)
    )
    for prompt in prompt_set.prompts.filter(pk__in=prompt_ids):
        request = request_for(prompt_set, prompt, choice.facts)
        share.likely += price.cost(Usage(likely_prompt_tokens(request), min(usual, request.max_tokens)))
        share.worst += price.worst_case(most_prompt_tokens(request), request.max_tokens)
    return share
