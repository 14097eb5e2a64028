from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from arena import ratings
from arena.models import ANSWERED, Answer, Entrant, PromptSet, SetPrompt
from arena.promptsets.lines import lines_of
from providers.catalogue.choices import ModelUnavailable, choice_for
from providers.facts import DEFAULT_REASONING_MAX_TOKENS, ModelFacts
from providers.prompts import Message, Prompt
from streams import commands
from streams.drivers import DONE, Driver, Outcome
from streams.models import Reply, Request

PROMPTS_A_BATCH = 3
FAILURES_IN_A_ROW = 6  # Then the model is asked no more in this run: its key or address is at fault.


@dataclass(frozen=True)
class Gap:
    """An answer that the set still lacks."""

    prompt_id: int
    entrant: Entrant
    last_run_id: UUID | None
    has_failed: bool


def gaps_in(prompt_set: PromptSet) -> list[Gap]:
    """In the order of the prompts, so that a set that is cut short has whole rows. Failures come last."""
    rows = Answer.objects.filter(prompt__prompt_set=prompt_set).order_by()
    tried = {
        (prompt_id, entrant_id): (run_id, status)
        for prompt_id, entrant_id, run_id, status in rows.values_list(
            "prompt", "entrant", "reply__run", "reply__status"
        )
    }
    answered = set(rows.filter(ANSWERED).values_list("prompt", "entrant"))
    entrants = list(prompt_set.entrants.all())
    gaps = []
    for prompt_id in prompt_set.prompts.values_list("pk", flat=True):
        for entrant in entrants:
            run_id, status = tried.get((prompt_id, entrant.pk), (None, ""))
            if (prompt_id, entrant.pk) not in answered:
                gaps.append(Gap(prompt_id, entrant, run_id, status == Reply.Status.FAILED))
    return sorted(gaps, key=lambda gap: gap.has_failed)


def _give(gap: Gap, reply: Reply) -> None:
    answer, is_new = Answer.objects.get_or_create(
        prompt_id=gap.prompt_id, entrant=gap.entrant, defaults={"reply": reply}
    )
    if is_new:
        return
    Request.objects.filter(reply=answer.reply_id).update(reply=reply)  # Its failures still count.
    if answer.reply.text.strip() and not answer.fuller_try:
        answer.earlier = answer.reply
    answer.replaced_nanos += answer.reply.cost_nanos or 0
    answer.reply = reply
    answer.save(update_fields=["reply", "earlier", "replaced_nanos"])


def request_for(prompt_set: PromptSet, prompt: SetPrompt, model: ModelFacts) -> Prompt:
    return Prompt(
        messages=(Message("user", prompt.text),),
        system=prompt_set.system_prompt,
        max_tokens=_max_tokens(prompt_set, model),
    )


def _max_tokens(prompt_set: PromptSet, model: ModelFacts) -> int:
    wanted = prompt_set.max_tokens or model.default_max_tokens
    return min(wanted, model.max_output or wanted)


class PromptSetDriver(Driver):
    """Asks for each missing answer once. Asking again after a failure is the owner's decision: Resume."""

    kind = "prompt_set"
    needs_price = True
    shows_text = False

    def advance(self) -> Outcome | None:
        self._name_failures()
        prompt_set = PromptSet.objects.get(room=self.run.room_id)
        failing = [entrant for entrant in prompt_set.entrants.all() if self._keeps_failing(entrant)]
        gaps = self._starved(prompt_set) or [
            gap
            for gap in gaps_in(prompt_set)
            if gap.last_run_id != self.run.pk and gap.entrant not in failing
        ]
        if not gaps:
            return DONE
        batch = list(dict.fromkeys(gap.prompt_id for gap in gaps))[:PROMPTS_A_BATCH]
        prompts = prompt_set.prompts.in_bulk(batch)
        for gap in gaps:
            if prompt := prompts.get(gap.prompt_id):
                is_blind = not (prompt.expected or prompt_set.is_revealed)
                reply = commands.queue_reply(
                    self.run, gap.entrant, Reply.Purpose.SET_ANSWER, concealed=is_blind
                )
                _give(gap, reply)
        return None

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        prompt = SetPrompt.objects.select_related("prompt_set").get(answers__reply=reply)
        return request_for(prompt.prompt_set, prompt, model)

    def on_halt(self) -> None:
        ratings.refit(self.run.owner_id)
        self._name_failures()
        lines = lines_of(PromptSet.objects.get(room=self.run.room_id))
        named = [each.reply_id for line in lines for each in line.answers if not line.see(each).is_blind]
        Reply.objects.filter(pk__in=named, concealed=True).update(concealed=False)

    def _starved(self, prompt_set: PromptSet) -> list[Gap]:
        """A model that turned out to reason is asked again, and does not lose for our guess at its limit."""
        gaps = []
        starved = self.run.replies.starved_below(DEFAULT_REASONING_MAX_TOKENS)
        for entrant in prompt_set.entrants.filter(answers__reply__in=starved).distinct():
            with suppress(ModelUnavailable):
                limit = _max_tokens(prompt_set, choice_for(entrant, self.run.owner_id).facts)
                answers = entrant.answers.filter(reply__in=starved.starved_below(limit))
                gaps += [Gap(each.prompt_id, entrant, self.run.pk, has_failed=True) for each in answers]
        return gaps

    def _name_failures(self) -> None:
        # These will never be judged, and while concealed they are left out of statements.
        self.run.replies.filter(concealed=True).exclude(status=Reply.Status.DONE).update(concealed=False)

    def _keeps_failing(self, entrant: Entrant) -> bool:
        latest = entrant.answers.filter(reply__run=self.run).order_by("-reply__created_at")
        last = latest.select_related("reply").only("entrant", "reply__status", "reply__error_kind")
        return sum(not answer.is_answered for answer in last[:FAILURES_IN_A_ROW]) == FAILURES_IN_A_ROW
