"""Everything that changes a prompt set. Each takes its row lock, so that two tabs cannot interleave."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from decimal import Decimal
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from accounts.storage import check_quota
from arena import ratings
from arena.models import Answer, Entrant, Grade, PromptSet, SetJudge, SetTally
from arena.promptsets import chain, drafts, verdicts
from arena.promptsets.counting import counting
from arena.promptsets.estimate import ANSWERING, JUDGING, Estimate, estimate
from arena.promptsets.lines import Line, Terms, lines_of
from arena.promptsets.marks import counts_of, tally_of
from arena.promptsets.reading.layouts import Layout
from arena.promptsets.reading.rows import read_rows
from arena.promptsets.reading.uploads import Upload
from arena.promptsets.specs import MAX_MODELS, EntrySpec, JudgeSpec, PromptSetSpec, SettingsSpec
from arena.titles import title_from
from common import locks
from common.refusals import Conflict
from common.specs import Checks
from common.text import storable
from providers.catalogue.required_prices import require_prices
from providers.facts import to_nanos
from streams import commands
from streams.limits import check_budget
from streams.models import Reply, Room, Run
from streams.money.budgets import money_left


@transaction.atomic
def create(owner: User, spec: PromptSetSpec) -> PromptSet:
    upload = spec.prompts if isinstance(spec.prompts, Upload) else None
    named = upload.path.stem if upload else ""
    first = spec.reading.rows[0].text if spec.reading.rows else "A set"
    prompt_set = PromptSet.objects.create(
        owner=owner,
        room=Room.objects.create(owner=owner),
        title=spec.title or title_from(named or first),
        budget_nanos=spec.budget_nanos,
        reading={"file": storable(upload.name)[:255] if upload else "", "format": spec.format},
        **asdict(spec.settings),
    )
    SetTally.objects.create(prompt_set=prompt_set, counts={})
    drafts.store_records(prompt_set, spec.table)
    drafts.store_rows(prompt_set, spec.table, spec.reading)
    prompt_set.save()
    for entry in spec.models:
        _enter(prompt_set, entry)
    if spec.judge:
        _judge_for(prompt_set, spec.judge).save()
    check_quota(owner.pk, prompt_set)
    return prompt_set


def lay_out(prompt_set: PromptSet, layout: Layout) -> None:
    """Gives a draft's columns their parts, and with that answers its questions."""
    require_columns(prompt_set)
    table = drafts.table_of(prompt_set)
    reading = read_rows(table, layout)
    with _at_rest(prompt_set):
        _require_draft(prompt_set)
        if asdict(reading.layout) != prompt_set.layout:
            drafts.store_rows(prompt_set, table, reading)


def require_columns(prompt_set: PromptSet) -> None:
    _require_draft(prompt_set)
    if not prompt_set.layout:
        raise Conflict(
            "no_columns", "This set was made before files were kept. Make a new one from its file."
        )


def change_settings(prompt_set: PromptSet, spec: SettingsSpec) -> None:
    with _at_rest(prompt_set):
        _require_draft(prompt_set)
        if (spec.system_prompt, spec.max_tokens) != (prompt_set.system_prompt, prompt_set.max_tokens):
            drafts.forget_answers(prompt_set)
        vars(prompt_set).update(asdict(spec))


def start(prompt_set: PromptSet, budget_usd: Decimal | None = None, *, trial: bool = False) -> None:
    """Starts or resumes it, with what its earlier runs have left of the budget. A trial leaves it a draft."""
    _set_budget(prompt_set, budget_usd)
    with _locked(prompt_set) as terms:
        if going := prompt_set.room.runs.live().first():
            if going.wanted == Run.Wanted.STOP or not (trial or prompt_set.started_at):
                what = "stopping" if going.wanted == Run.Wanted.STOP else "running its trial"
                raise Conflict("still_running", f"This set is still {what}. Try again in a moment.")
            return
        if trial:
            _require_draft(prompt_set)
        if questions := prompt_set.reading.get("questions"):
            raise Conflict(
                "needs_your_word",
                f"Answer this before you start. {' '.join(questions[:5])}",
                link=prompt_set.get_absolute_url(),
                link_text="See its columns",
            )
        expected = estimate(terms, counts_of(terms), prompt_set.budget_nanos)
        if not (expected.calls or prompt_set.started_at or trial):  # Its trial has done it all.
            prompt_set.started_at = timezone.now()
            return
        if not expected.calls:
            raise Conflict("nothing_to_do", "Every prompt has all its answers. Add a model to run it again.")
        if not trial:
            prompt_set.started_at = prompt_set.started_at or timezone.now()
        Answer.objects.filter(entrant__in=terms.entrants, state=Answer.State.FAILED).update(
            state=Answer.State.AGAIN
        )
        _launch(terms, expected)


def grade(prompt_set: PromptSet, spec: JudgeSpec, budget_usd: Decimal | None = None) -> None:
    """Has a model judge the answers. Another judge or rubric replaces the verdicts. A draft only notes it."""
    _set_budget(prompt_set, budget_usd)
    with _locked(prompt_set) as terms:
        if terms.judge and is_same_judge(terms.judge, spec) and prompt_set.room.runs.live().exists():
            return
        _require_rest(prompt_set)
        if not prompt_set.open_rows:
            raise Conflict(
                "nothing_to_judge",
                "Every prompt of this set has an expected answer, so a judge has nothing to read.",
            )
        if terms.judge and is_same_judge(terms.judge, spec):
            terms.judge.rows = spec.rows
        else:
            SetJudge.objects.filter(prompt_set=prompt_set).delete()
            terms.judge = _judge_for(prompt_set, spec)
        terms.judge.save()
        _recount_answered(terms, draw__isnull=False)
        expected = estimate(terms, counts_of(terms), prompt_set.budget_nanos, only_judge=True)
        if prompt_set.started_at and expected.calls:
            _launch(terms, expected)


def is_same_judge(judge: SetJudge, spec: JudgeSpec) -> bool:
    return (judge.model, judge.connection_id, judge.rubric) == (
        str(spec.model),
        spec.model.connection_id,
        spec.rubric,
    )


def judge_estimate(prompt_set: PromptSet, spec: JudgeSpec, budget_usd: Decimal | None = None) -> Estimate:
    """What `grade` would cost."""
    with Checks() as checks:
        check_budget(checks, budget_usd)
    budget = prompt_set.budget_nanos if budget_usd is None else to_nanos(budget_usd)
    terms = Terms.of(prompt_set)
    counts, known = counts_of(terms), terms.judge
    is_new = not (known and is_same_judge(known, spec) and known.rows == spec.rows)
    terms.judge = _judge_for(prompt_set, spec) if is_new else known
    return estimate(terms, counts, budget, only_judge=True, is_new_judge=is_new)


def dismiss_judge(prompt_set: PromptSet) -> None:
    with _at_rest(prompt_set) as terms:
        SetJudge.objects.filter(prompt_set=prompt_set).delete()
        terms.judge = None
        _recount_answered(terms, draw__isnull=False)


def stop(prompt_set: PromptSet) -> None:
    """Again if a run of its chain began just as the one before was stopped."""
    commands.stop_all(prompt_set.room)
    if prompt_set.room.runs.live().exclude(wanted=Run.Wanted.STOP).exists():
        commands.stop_all(prompt_set.room)


def rerun(prompt_set: PromptSet) -> PromptSet:
    """A draft of the same rows and models, whose report says what has changed since this one."""
    with _locked(prompt_set) as terms:
        _require_rest(prompt_set)
        if not prompt_set.started_at:
            raise Conflict("not_started", "This set has not run yet, so there is nothing to compare with.")
        return drafts.copy_for_rerun(terms)


def reveal(prompt_set: PromptSet) -> None:
    with _locked(prompt_set) as terms:
        prompt_set.is_revealed = True
        prompt_set.save()
        prompt_set.room.runs.lock_live()
        Reply.objects.filter(run__room=prompt_set.room_id, concealed=True).update(concealed=False)
        with counting(terms) as counter:
            counter.recount_where(is_hidden=True)


def rank(prompt_set: PromptSet, *, is_ranked: bool) -> None:
    with _locked(prompt_set):
        prompt_set.is_ranked = is_ranked


def add_model(prompt_set: PromptSet, entry: EntrySpec) -> None:
    with Checks() as checks:
        entry.check(checks, "model")
    with _at_rest(prompt_set) as terms:
        if entry.identity in [
            (each.model, each.system_prompt, each.temperature, each.effort) for each in terms.entrants
        ]:
            return
        if len(terms.entrants) >= MAX_MODELS:
            raise Conflict("too_many_models", f"A set takes {MAX_MODELS} models. Remove one first.")
        terms.entrants.append(_enter(prompt_set, entry))
        _recount_answered(terms)  # Each lacks this one's answer, which leaves its duels in doubt.


def remove_model(prompt_set: PromptSet, entrant: Entrant) -> None:
    with _at_rest(prompt_set) as terms:
        if entrant not in terms.entrants:
            return
        if len(terms.entrants) == 1:
            raise Conflict("too_few_models", "A set needs a model. Add another first.")
        answers = Answer.objects.filter(entrant__in=terms.entrants)
        # Where it alone was preferred, the verdict says nothing about the others.
        shared = answers.exclude(entrant=entrant).filter(preferred=True).values("prompt")
        alone = entrant.answers.filter(preferred=True).exclude(prompt__in=shared)
        answers.filter(prompt__in=list(alone.values_list("prompt", flat=True))).update(preferred=None)
        if entrant.pk == terms.baseline:
            answers.exclude(against_baseline="").update(against_baseline="")
        replies = Q(set_answer__entrant=entrant) | Q(pk__in=entrant.answers.values("turns__reply"))
        Reply.objects.filter(replies, run__room=prompt_set.room_id).update(concealed=False)
        terms.entrants.remove(entrant)
        entrant.delete()
        _recount_answered(terms)


def line_numbered(terms: Terms, number: int) -> Line | None:
    tally_of(terms)
    prompts = terms.prompt_set.prompts.filter(number=number) if 1 <= number <= terms.prompt_set.size else []
    return next(iter(lines_of(terms, list(prompts))), None)


def can_be_judged(line: Line) -> bool:
    """Not while more of its answers are on their way."""
    return bool(line.sittings) and (line.is_complete or not line.terms.prompt_set.room.runs.live().exists())


def require_judgeable(line: Line | None, prompt_set: PromptSet) -> Line:
    if not line or not can_be_judged(line):
        raise Conflict(
            "cannot_be_judged",
            "This prompt cannot be judged: it is checked against its expected answer, or it lacks answers.",
            link=prompt_set.get_absolute_url(),
            link_text="See the set",
        )
    return line


def judge(prompt_set: PromptSet, number: int, shown_ids: Collection[str], best: str) -> None:
    """The owner's verdict, which replaces any earlier one. `best` is an answer's id, "tie" or "all_bad".

    An answer that was not shown is not judged. One that is shown alone passes if it is `best`.
    """
    with _changing_answers(prompt_set) as terms, counting(terms) as counter:
        line = require_judgeable(line_numbered(terms, number), prompt_set)
        verdicts.give(line, shown_ids, best)
        counter.recount([line.prompt.pk])


def overrule(prompt_set: PromptSet, answer_id: UUID, is_right: bool | None) -> None:
    """The owner's mark for one answer. None leaves it to its keys or the judge again."""
    with _changing_answers(prompt_set) as terms, counting(terms) as counter:
        answer = (
            Answer.objects.filter(entrant__in=terms.entrants, pk=answer_id).select_related("prompt").first()
        )
        line = answer and line_numbered(terms, answer.prompt.number)
        if not (answer and line) or line.is_compared or not answer.is_whole:
            raise Conflict("cannot_be_marked", "Only a whole answer that is checked or graded has a mark.")
        Answer.objects.filter(pk=answer.pk).update(own_mark=is_right)
        counter.recount([answer.prompt_id])


def _launch(terms: Terms, expected: Estimate) -> None:
    prompt_set, called = terms.prompt_set, [share.row for share in expected.shares]
    require_prices(called, prompt_set.owner_id)
    expected.forecast.require_start()
    commands.require_vault(prompt_set.room, called)
    prompt_set.keeps_in_step = expected.forecast.limit is not None
    prompt_set.entrants.update(failures=0)
    SetJudge.objects.filter(prompt_set=prompt_set).update(failures=0)
    failed = (
        Grade.objects.filter(judge=terms.judge, state=Grade.State.FAILED)
        if terms.judge
        else Grade.objects.none()
    )
    reopened = set(failed.values_list("answer__prompt", flat=True))
    failed.update(state=Grade.State.DUE, wasted=0, reason="")
    at_start = chain.progress_marks(terms, counts_of(terms))
    with counting(terms) as counter:
        counter.recount(reopened)
        counter.tally.at_start = at_start
    left = money_left(prompt_set.room_id, prompt_set.budget_nanos) - expected.judge_nanos
    kind = ANSWERING if expected.answering else JUDGING
    commands.start_new(Run(room=prompt_set.room, owner_id=prompt_set.owner_id, kind=kind, budget_nanos=left))


def _set_budget(prompt_set: PromptSet, budget_usd: Decimal | None) -> None:
    """On its own, so that the budget holds if starting is refused."""
    with Checks() as checks:
        check_budget(checks, budget_usd)
    if budget_usd is not None:
        with _locked(prompt_set):
            if not prompt_set.room.runs.live().exists():
                prompt_set.budget_nanos = to_nanos(budget_usd)


def _enter(prompt_set: PromptSet, entry: EntrySpec) -> Entrant:
    _, system_prompt, temperature, effort = entry.identity
    entrant = Entrant(
        prompt_set=prompt_set, system_prompt=system_prompt, temperature=temperature, effort=effort
    )
    entrant.use_model(entry.model)
    entrant.save()
    return entrant


def _judge_for(prompt_set: PromptSet, spec: JudgeSpec) -> SetJudge:
    chosen = SetJudge(prompt_set=prompt_set, rubric=spec.rubric, rows=spec.rows)
    chosen.use_model(spec.model)
    return chosen


def _recount_answered(terms: Terms, **fields: object) -> None:
    with counting(terms) as counter:
        counter.recount_where(~Q(counts={}), **fields)


def _require_draft(prompt_set: PromptSet) -> None:
    if prompt_set.started_at:
        raise Conflict(
            "already_started", "This set has started. Press Run again for a draft that can be changed."
        )


def _require_rest(prompt_set: PromptSet) -> None:
    if prompt_set.room.runs.live().exists():
        raise Conflict("still_running", "This set is running. Wait for it or stop it, and then try again.")


@contextmanager
def _locked(prompt_set: PromptSet) -> Iterator[Terms]:
    with locks.locked(prompt_set, "set"):
        terms = Terms.of(prompt_set)
        tally_of(terms)
        yield terms
        prompt_set.save()
        ratings.refit_at_leisure(prompt_set.owner_id)


@contextmanager
def _at_rest(prompt_set: PromptSet) -> Iterator[Terms]:
    with _locked(prompt_set) as terms:
        _require_rest(prompt_set)
        yield terms


@contextmanager
def _changing_answers(prompt_set: PromptSet) -> Iterator[Terms]:
    with _locked(prompt_set) as terms:
        prompt_set.room.runs.lock_live()
        yield terms
