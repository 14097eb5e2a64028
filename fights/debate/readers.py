"""Who will read a fight's exhibits, and how much of them all can hold."""

from dataclasses import dataclass

from common.refusals import Conflict
from fights import orders
from fights.exhibits.evidence import Evidence, allowance
from fights.models import Exhibit, Fight, Fighter
from fights.verdicts.judge import answer_tokens
from providers.calling.context import SUPPOSED_CONTEXT, share_context
from providers.catalogue.choices import Choice, ModelUnavailable, choice_for
from providers.models import UsesModel
from streams.models import Run


@dataclass(frozen=True)
class Reader:
    model: Choice
    allowance: int  # In tokens.


def readers_of(fight: Fight) -> list[Reader]:
    ordered = [each for each in orders.ordered_with(fight) if each.reads_exhibits]
    rows: list[UsesModel] = [*fight.cast(), *orders.models_of(ordered)]
    readers, count = [], fight.fighters.count()
    for row in rows:
        try:
            model = choice_for(row, fight.owner_id)
        except ModelUnavailable:
            continue
        writes = (
            row.token_limit(model.facts) if isinstance(row, Fighter) else answer_tokens(model.facts, count)
        )
        room = share_context(model.facts, writes)[1] if model.facts.context_length else SUPPOSED_CONTEXT
        readers.append(Reader(model, allowance(room)))
    return readers


def smallest_reader(fight: Fight) -> Reader | None:
    return min(readers_of(fight), key=lambda each: each.allowance, default=None)


def choose_passages(draft: Fight) -> None:
    """For the models as they are now. What it chooses at Start stays."""
    evidence = Evidence(draft)
    if not evidence or not (smallest := smallest_reader(draft)):
        return
    if draft.rematch_of_id and evidence.tokens <= smallest.allowance:
        return  # It is only fair on the same passages.
    unstarted = Exhibit.objects.filter(fight__run__status=Run.Status.DRAFT)
    for exhibit, excerpt in zip(evidence.exhibits, evidence.excerpts_within(smallest.allowance), strict=True):
        if excerpt != exhibit.excerpt:
            unstarted.filter(pk=exhibit.pk).update(excerpt=excerpt)


def lack_of_room(draft: Fight) -> str:
    evidence = Evidence(draft)
    if evidence and (smallest := smallest_reader(draft)) and smallest.allowance < evidence.fewest_tokens:
        return (
            f"{smallest.model} is too small to hold even a few lines of each exhibit beside the debate. "
            "Use fewer exhibits, or a model with a longer context."
        )
    return ""


def require_room(draft: Fight, **link: str) -> None:
    if problem := lack_of_room(draft):
        raise Conflict("exhibits_too_long", problem, **link)
