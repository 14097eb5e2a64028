"""How far a running set has got, how long it has left, and what each model is waiting for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Length

from arena.models import Entrant, SetJudge
from arena.promptsets.counts import Counts
from arena.promptsets.driver import FAILURES_IN_A_ROW
from arena.promptsets.estimate import ANSWERING, JUDGING, TRIAL_ROWS
from arena.promptsets.lines import Terms
from providers.calling import retries
from providers.catalogue.choices import ModelUnavailable, choice_for
from providers.errors import Failure
from streams.backlog import key_of
from streams.models import Reply, Request, Run

FEWEST_TO_TIME = 3


@dataclass(frozen=True)
class Lane:
    name: str
    done: int
    total: int
    failed: int
    waiting: str
    seconds_left: float | None  # None until it can be told.


@dataclass(frozen=True)
class Progress:
    lanes: list[Lane]
    judge: Lane | None

    @property
    def minutes_left(self) -> int | None:
        """Of what it is doing now: answering, or judging."""
        times = [lane.seconds_left for lane in ([self.judge] if self.judge else self.lanes)]
        return None if None in times else round(max(each or 0 for each in times) / 60)


def answers_planned(terms: Terms) -> int:
    """For each entrant."""
    prompt_set = terms.prompt_set
    return prompt_set.size * prompt_set.repeats if prompt_set.started_at else min(prompt_set.size, TRIAL_ROWS)


def progress_of(terms: Terms, counts: Counts, at_start: dict[str, int], run: Run) -> Progress:
    refusals = Request.objects.filter(reply=OuterRef("pk"), is_last=False).order_by("-sent_at")
    live = run.replies.filter(status__in=Reply.LIVE).only(
        "connection_name", "model_id", "status", "waiting_for", "run"
    )
    replies = list(live.annotate(written=Length("text"), refusal=Subquery(refusals.values("error_kind")[:1])))

    def lane(caller: Entrant | SetJudge, name: str, key: str, done: int, total: int, failed: int) -> Lane:
        is_at_work = run.is_live and (run.kind == JUDGING) == (key == JUDGING) and done + failed < total
        if not is_at_work:
            return Lane(name, done, total, failed, "", 0)
        if caller.failures >= FAILURES_IN_A_ROW:
            return Lane(name, done, total, failed, f"Left out after {FAILURES_IN_A_ROW} failures in a row", 0)
        made = done - at_start.get(key, 0)
        left = (total - done - failed) * run.elapsed_ms / 1000 / made if made >= FEWEST_TO_TIME else None
        own = [reply for reply in replies if key_of(reply) == key_of(caller)]
        return Lane(
            name, done, total, failed, _why_waiting(terms, caller, own, run, has_begun=made > 0), left
        )

    names, total = terms.names(), answers_planned(terms)
    lanes = [
        lane(
            each, names[each.pk], str(each.pk), counts.answered(each.pk), total, counts.of("failed", each.pk)
        )
        for each in terms.entrants
    ]
    if run.kind == ANSWERING or not terms.judge:
        return Progress(lanes, None)
    read = counts.of("readings")
    judging = lane(
        terms.judge,
        terms.judge.model,
        JUDGING,
        read,
        read + counts.of("ungraded"),
        counts.of("failed_readings"),
    )
    return Progress(lanes, judging)


def _why_waiting(
    terms: Terms, caller: Entrant | SetJudge, live: Sequence[Reply], run: Run, *, has_begun: bool
) -> str:
    silent = [vars(reply)["refusal"] for reply in live if not vars(reply)["written"]]
    if refusal := next((kind for kind in silent if kind in retries.REASONS), None):
        return f"{retries.REASONS[Failure(refusal)]}, so it waits and tries again"
    if any(reply.status == Reply.Status.STREAMING for reply in live):
        with suppress(ModelUnavailable):
            if not has_begun and choice_for(caller, run.owner_id).download_bytes:
                return "Downloading the model"
        return ""
    if live:
        return live[0].get_waiting_for_display()
    is_held = terms.prompt_set.keeps_in_step and has_begun
    return "Waiting for the slower models, so that the money goes on whole rows" if is_held else ""
