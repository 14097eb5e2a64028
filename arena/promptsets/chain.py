"""A set's work is a chain of runs: answers for as many hours as they take, and then its judge."""

from typing import Any

from accounts.storage import Full, check_quota
from arena.promptsets.counts import Counts
from arena.promptsets.estimate import ANSWERING, JUDGING, answers_left
from arena.promptsets.lines import Terms
from streams import commands
from streams.models import Reply, Run
from streams.money.budgets import money_left
from streams.reasons import Reason

DRAFT, RUNNING, PAUSED, FINISHED = "draft", "running", "paused", "finished"


def follow(run: Run, terms: Terms, counts: Counts) -> None:
    """Queues whatever comes after a run that has just finished."""
    # Without the first test, a call that takes over an hour would be made for ever.
    if run.reason == Reason.TIME and run.replies.filter(status=Reply.Status.DONE).exists():
        kind, budget = run.kind, max(run.budget_nanos - run.spent_nanos, 0)
    elif run.kind == ANSWERING and run.reason in (Reason.DONE, Reason.BUDGET) and _has_grading(counts):
        kind, budget = JUDGING, money_left(run.room_id, terms.prompt_set.budget_nanos)
    else:
        return
    try:
        check_quota(run.owner_id)
    except Full as refusal:
        run.reason, run.detail = Reason.FAILED, str(refusal)
        run.save(update_fields=["reason", "detail"])
    else:
        commands.follow_on(run, kind, budget)


def _has_grading(counts: Counts) -> bool:
    return counts.of("ungraded") > counts.of("failed_readings")


def progress_marks(terms: Terms, counts: Counts) -> dict[str, Any]:
    """How much is done, by entrant and for the judge."""
    return {str(each.pk): counts.answered(each.pk) for each in terms.entrants} | {
        JUDGING: counts.of("readings")
    }


def standing(terms: Terms, counts: Counts) -> tuple[str, Run | None]:
    """Its status, and the run that is going or that says why it paused."""
    runs = terms.prompt_set.room.runs.order_by("-created_at")
    last = runs.first()
    if (last and last.is_live) or counts.of("marking"):
        return RUNNING, last
    if not last or not terms.prompt_set.started_at:
        return DRAFT, last
    if any(answers_left(terms, counts, entrant) for entrant in terms.entrants):
        answering = last if last.kind == ANSWERING else runs.filter(kind=ANSWERING).first()
        if answering and answering.reason != Reason.DONE:
            return PAUSED, answering
    return PAUSED if counts.of("ungraded") and last.reason != Reason.DONE else FINISHED, last
