"""Everything that changes a prompt set. Each takes its row lock, so that two tabs cannot interleave."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from decimal import Decimal

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from accounts.storage import check_quota
from arena import ratings
from arena.models import Answer, Entrant, PromptSet, SetPrompt
from arena.promptsets.driver import PromptSetDriver, gaps_in
from arena.promptsets.estimate import estimate
from arena.promptsets.lines import Line
from arena.promptsets.specs import MAX_MODELS, MIN_MODELS, PromptSetSpec
from arena.runs import launch
from arena.titles import title_from
from common import locks
from common.refusals import Conflict, Invalid
from common.specs import Checks
from providers.catalogue.choices import Choice, require_price, require_prices
from providers.facts import to_nanos
from streams import commands
from streams.limits import check_budget
from streams.models import Reply, Room, Run
from streams.money.budgets import money_left


@transaction.atomic
def create(owner: User, spec: PromptSetSpec) -> PromptSet:
    prompt_set = PromptSet.objects.create(
        owner=owner,
        room=Room.objects.create(owner=owner),
        title=spec.title or title_from(spec.rows[0].text),
        system_prompt=spec.system_prompt,
        max_tokens=spec.max_tokens,
        budget_nanos=spec.budget_nanos,
    )
    prompts = SetPrompt.objects.bulk_create(
        SetPrompt(prompt_set=prompt_set, number=number, **asdict(row))
        for number, row in enumerate(spec.rows, 1)
    )
    for model in spec.models:
        _enter(prompt_set, model)
    check_quota(owner.pk, prompt_set, *prompts)
    return prompt_set


def start(prompt_set: PromptSet, budget_usd: Decimal | None = None) -> None:
    """Starts or resumes it, with what its earlier runs have left of the budget."""
    with Checks() as checks:
        check_budget(checks, budget_usd)
    with _locked(prompt_set):  # On its own, so that the budget holds if starting is refused.
        if budget_usd is not None and not prompt_set.room.runs.live().exists():
            prompt_set.budget_nanos = to_nanos(budget_usd)
    with _locked(prompt_set):
        if going := prompt_set.room.runs.live().first():
            if going.wanted == Run.Wanted.STOP:
                raise Conflict("still_running", "This set is still stopping. Try again in a moment.")
            return
        gaps = gaps_in(prompt_set)
        if not gaps:
            raise Conflict("nothing_to_do", "Every prompt has all its answers. Add a model to run it again.")
        require_prices({gap.entrant for gap in gaps}, prompt_set.owner_id)
        estimate(prompt_set, prompt_set.budget_nanos).forecast.require_start()
        commands.require_vault(prompt_set.room, {gap.entrant for gap in gaps})
        left = money_left(prompt_set.room_id, prompt_set.budget_nanos)
        room, kind = prompt_set.room, PromptSetDriver.kind
        launch(Run(room=room, owner=room.owner, kind=kind, exclusive=True, budget_nanos=left))


def stop(prompt_set: PromptSet) -> None:
    commands.stop_all(prompt_set.room)


def reveal(prompt_set: PromptSet) -> None:
    with _locked(prompt_set):
        prompt_set.is_revealed = True
        prompt_set.room.runs.lock_live()
        Reply.objects.filter(run__room=prompt_set.room_id).update(concealed=False)


def rank(prompt_set: PromptSet, *, is_ranked: bool) -> None:
    with _locked(prompt_set):
        prompt_set.is_ranked = is_ranked


def add_model(prompt_set: PromptSet, model: Choice) -> None:
    with Checks() as checks, checks.on("model"):
        require_price(model)
    with _at_rest(prompt_set):
        entered = [entrant.model for entrant in prompt_set.entrants.all()]
        if len(entered) >= MAX_MODELS:
            raise Conflict("too_many_models", f"A set takes {MAX_MODELS} models. Remove one first.")
        if str(model) not in entered:
            _enter(prompt_set, model)


def remove_model(prompt_set: PromptSet, entrant: Entrant) -> None:
    with _at_rest(prompt_set):
        if prompt_set.entrants.count() <= MIN_MODELS:
            raise Conflict("too_few_models", f"A set needs {MIN_MODELS} models. Add another first.")
        # Where it alone was preferred, the verdict says nothing about the others.
        for prompt in prompt_set.prompts.filter(answers__entrant=entrant, answers__preferred=True):
            if prompt.answers.filter(preferred=True).count() == 1:
                prompt.answers.update(preferred=None)
        Reply.objects.filter(set_answer__entrant=entrant).update(concealed=False)
        entrant.delete()


def require_judgeable(line: Line) -> None:
    if not line.can_be_judged:
        raise Conflict(
            "cannot_be_judged",
            "This prompt cannot be judged: it is checked against its expected answer, or it lacks answers.",
            link=line.prompt.prompt_set.get_absolute_url(),
            link_text="See the set",
        )


def judge(line: Line, shown_ids: Collection[str], best: str) -> None:
    """`best` is an answer's id, "tie" or "all_bad". An answer that was not shown is not judged."""
    require_judgeable(line)
    shown = {str(answer.pk): answer for answer in line.whole if str(answer.pk) in shown_ids}
    if len(shown) < max(2, len(set(shown_ids))) or best not in (*shown, "tie", "all_bad"):
        raise Invalid(
            "unknown_choice", "Those are not this prompt's answers. Reload the page and judge it again."
        )
    preferred = [answer for pk, answer in shown.items() if best in ("tie", pk)]
    _record_verdict(line.prompt, list(shown.values()), preferred)


def _record_verdict(prompt: SetPrompt, shown: Sequence[Answer], preferred: Collection[Answer]) -> None:
    """Replaces any earlier verdict. Answers that are word for word the same cannot lose to each other."""
    prompt_set = prompt.prompt_set
    with _locked(prompt_set):
        latest = prompt_set.prompts.exclude(judged_at=None).order_by("judged_at").last()
        is_first_sight = prompt.answers.filter(preferred=None, pk__in=[each.pk for each in shown]).exists()
        # The last verdict can be changed, in case of a wrong key. Older ones have had their models shown.
        is_slip = prompt == latest and prompt.judged_blind
        prompt.judged_blind = not prompt_set.is_revealed and (is_first_sight or is_slip)
        prompt.judged_at = timezone.now()
        prompt.save(update_fields=["judged_blind", "judged_at"])
        texts = {answer.reply.text.strip() for answer in preferred}
        prompt.answers.update(preferred=None)
        for answer in shown:
            prompt.answers.filter(pk=answer.pk).update(preferred=answer.reply.text.strip() in texts)
        Reply.objects.filter(set_answer__in=shown).update(concealed=False)


def _enter(prompt_set: PromptSet, model: Choice) -> None:
    entrant = Entrant(prompt_set=prompt_set)
    entrant.use_model(model)
    entrant.save()


@contextmanager
def _locked(prompt_set: PromptSet) -> Iterator[None]:
    with locks.locked(prompt_set, "set"):
        yield
        prompt_set.save()
        ratings.refit(prompt_set.owner_id)


@contextmanager
def _at_rest(prompt_set: PromptSet) -> Iterator[None]:
    with _locked(prompt_set):
        if prompt_set.room.runs.live().exists():
            raise Conflict(
                "still_running", "This set is running. Wait for it or stop it, and then change its models."
            )
        yield
