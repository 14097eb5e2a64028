"""The full test: what it will cost, its run, and what it corrects."""

from dataclasses import dataclass, replace
from uuid import UUID

from django.db import transaction

from common import locks
from providers.catalogue import observations, sources
from providers.catalogue.choices import Choice
from providers.errors import Failure
from providers.facts import ModelFacts
from providers.prompts import Prompt
from streams import commands
from streams.drivers import DONE, Driver, Outcome
from streams.limits import MAX_BUDGET_NANOS
from streams.models import FullTest, Reply, Run
from streams.money import caps
from streams.money.forecast import PlannedCall
from streams.reasons import Reason
from streams.trials import findings, steps
from streams.trials.steps import Step
from streams.trials.tiny_call import new_run, was_answered

MAX_SECONDS = 600
USUAL_ANSWER_TOKENS = 30
USUAL_THINKING_TOKENS = 300
# After one of these, every further call would end the same way.
HOPELESS = (Failure.BAD_KEY, Failure.NO_CREDIT, Failure.UNREACHABLE, Failure.TIMED_OUT)
ABILITIES = {
    "vision": "sees images",
    "tools": "calls tools",
    "reasoning": "reasons",
    "schema": "follows a schema",
}


@dataclass(frozen=True)
class Estimate:
    likely_nanos: int
    most_nanos: int  # The run's budget.


def estimate(model: Choice) -> Estimate | None:
    """None if the price is unknown. At worst it turns out to reason, and its first call is made twice."""
    if model.facts.price is None:
        return None

    def planned(step: Step, facts: ModelFacts) -> PlannedCall:
        usual = USUAL_ANSWER_TOKENS + (USUAL_THINKING_TOKENS if facts.reasoning else 0)
        return PlannedCall.of_prompt(model, steps.prompt_for(step, facts), usual)

    thinking = replace(model.facts, reasoning=True)
    likely = sum(planned(step, model.facts).cost.nanos or 0 for step in Step)
    most = sum(planned(step, thinking).worst_nanos for step in [Step.TEXT, *Step])
    return Estimate(min(likely, MAX_BUDGET_NANOS), min(most, MAX_BUDGET_NANOS))


@transaction.atomic
def start(model: Choice) -> FullTest:
    """While the model's last test is still going, that one is returned."""
    connection = model.connection
    with locks.locked(connection, "connection"):
        tests = FullTest.objects.filter(connection=connection, model_id=model.model_id)
        if going := tests.filter(run__status__in=Run.LIVE).first():
            return going
        cost = estimate(model)
        budget = cost.most_nanos if cost and cost.most_nanos else MAX_BUDGET_NANOS
        run = new_run(connection, FullTestDriver.kind, max_seconds=MAX_SECONDS, budget_nanos=budget)
        test = FullTest(run=run, dialect=connection.dialect_of(model.model_id), account=connection.account)
        test.known = {fact: getattr(model.facts, fact) for fact in ABILITIES}
        test.use_model(model)
        caps.require_prices_under_cap(run.owner_id, [test])
        commands.require_vault(run.room, [test])
        test.save()
        commands.start(run)
    return test


class FullTestDriver(Driver):
    """One call at a time, so that a free plan's rate limit is not what gets tested."""

    kind = "full_test"
    shows_text = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.stop_step_id: UUID | None = None

    def advance(self) -> Outcome | None:
        test = self._test()
        replies = test.replies()
        if test.connection is None or test.connection.account != test.account:
            return Outcome(Reason.FAILED, "The connection was removed or changed, so the test ended.")
        if (text := replies.get(Step.TEXT)) and not text.text.strip():
            facts = sources.facts_of(test.connection, test.model_id)
            room = steps.prompt_for(Step.TEXT, facts).max_tokens
            if self.run.replies.filter(pk=text.pk).starved_below(room).exists():
                return self._ask(test, Step.TEXT)
            if not was_answered(text):
                return Outcome(Reason.FAILED, "The first call failed, so the rest were not made.")
        if any(reply.error_kind in HOPELESS for reply in replies.values()):
            return Outcome(
                Reason.FAILED, "The rest would have failed in the same way, so they were not made."
            )
        for step in Step:
            is_moot = step == Step.TOOL_RESULT and not findings.calls_the_tool(replies[Step.TOOL_CALL])
            if step not in replies and not is_moot:
                return self._ask(test, step)
        return DONE

    def facts(self, reply: Reply, known: ModelFacts) -> ModelFacts:
        return steps.assumed(self._step_of(reply), known)

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        step = self._step_of(reply)
        if step == Step.STOP:
            self.stop_step_id = reply.pk
        return steps.prompt_for(step, model, self._test().replies().get(Step.TOOL_CALL))

    def stops_early(self, reply: Reply) -> bool:
        return reply.pk == self.stop_step_id

    def on_halt(self) -> None:
        test = self._test()
        connection, replies = test.connection, test.replies()
        if connection is None or connection.account != test.account:
            return
        text = replies.get(Step.TEXT)
        if text and text.error_kind in tuple(Failure):
            observations.mark(connection, f"{test.model_id}: {text.error}")
        shown = {line.fact: line.finding.shows for line in findings.lines(replies) if line.fact}
        if any(reply.reasoning.strip() for reply in replies.values()):
            shown["reasoning"] = True
        if shown := {fact: can for fact, can in shown.items() if can is not None}:
            observations.observe(connection, sources.spelling(connection, test.model_id), **shown)
        after = sources.facts_of(connection, test.model_id)
        test.corrected = [
            _in_words(fact, bool(can), is_overruled=getattr(after, fact) != can)
            for fact, can in shown.items()
            if test.known.get(fact) != can
        ]
        test.save(update_fields=["corrected"])

    def _test(self) -> FullTest:
        return FullTest.objects.select_related("connection").get(run=self.run)

    def _step_of(self, reply: Reply) -> Step:
        return next(Step(step) for step, reply_id in self._test().steps.items() if reply_id == str(reply.pk))

    def _ask(self, test: FullTest, step: Step) -> Outcome | None:
        test.steps[step] = str(commands.queue_reply(self.run, test, Reply.Purpose.TEST).pk)
        test.save(update_fields=["steps"])
        return None


def _in_words(fact: str, can: bool, *, is_overruled: bool) -> str:
    words = f"{ABILITIES[fact].capitalize()}: {'yes' if can else 'no'}."
    return f"{words} Your own correction says otherwise, and stays." if is_overruled else words
