"""Takes in the replies that have ended: what became of each answer, and its mark."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from django.db import transaction

from arena import ratings
from arena.models import Answer, Entrant, PromptSet, SetTally
from arena.promptsets.counting import Counting, counting
from arena.promptsets.counts import Counts
from arena.promptsets.lines import Terms
from arena.promptsets.prompts import max_tokens_for
from common import jobs
from judging.marking import Attempt, Mark, Verdict, marks_of
from providers.catalogue.choices import ModelUnavailable, choice_for
from streams.models import Reply
from streams.reasons import Fault

JOB = "arena.mark"
MARKED_AT_ONCE = 200
CHECKS_AT_ONCE = 20  # Each distinct pattern or schema takes a process.
State = Answer.State


def tally_of(terms: Terms) -> SetTally:
    """A set from before there were tallies is marked and counted for its first reader."""
    tally = SetTally.objects.get(prompt_set=terms.prompt_set)
    if tally.counts is not None:
        return tally
    with transaction.atomic():
        terms.prompt_set.room.runs.lock_live()
        with counting(terms) as counter:
            take_in(counter, ended_answers(terms.entrants))
            counter.recount_where()
            counter.note_speeds()
    return counter.tally


def counts_of(terms: Terms) -> Counts:
    return Counts(tally_of(terms).counts or {})


def ended_answers(entrants: Collection[Entrant]) -> list[Answer]:
    asked = Answer.objects.filter(entrant__in=entrants, state=State.ASKED).exclude(
        reply__status__in=Reply.LIVE
    )
    unread = ["reply__html", "reply__reasoning", "prompt__counts", "prompt__history", "prompt__reference"]
    return list(asked.select_related("reply", "prompt").defer(*unread).order_by("reply__created_at"))


def take_in(counter: Counting, ended: Sequence[Answer]) -> None:
    for answer in ended:
        answer.state = _state_of(counter.terms, answer)
        if answer.reply.status == Reply.Status.DONE:
            answer.characters += len(answer.reply.text)
    quick = [answer for answer in ended if answer.state == State.WHOLE and answer.prompt.keys]
    for answer, mark in zip(quick, marks_of(list(map(attempt_of, quick))), strict=True):
        answer.mark, answer.taken, answer.reason = mark.verdict, mark.taken, mark.reason
    for answer in ended:
        answer.save(update_fields=["state", "characters", "mark", "taken", "reason"])
    # These will never be judged, and while concealed they are left out of statements.
    if lost := [
        each.reply_id for each in ended if each.reply.concealed and each.reply.status != Reply.Status.DONE
    ]:
        Reply.objects.filter(pk__in=lost).update(concealed=False)
    before = counter.counts["marking"]
    counter.recount({answer.prompt_id for answer in ended})
    if counter.counts["marking"] // MARKED_AT_ONCE > before // MARKED_AT_ONCE:
        jobs.request_after_commit(JOB, counter.terms.prompt_set.pk)


def _state_of(terms: Terms, answer: Answer) -> Answer.State:
    reply, prompt = answer.reply, answer.prompt
    if reply.is_empty:
        if reply.finish != "length":
            return State.EMPTY
        return State.DUE if _has_higher_limit(terms, reply) else State.STARVED
    if reply.status == Reply.Status.FAILED or reply.error_kind == Fault.PAST_HOLD:
        return State.FAILED
    if reply.status != Reply.Status.DONE:
        return State.DUE
    if reply.was_cut:
        return State.UNREAD if reply.prompt_was_cut else State.CUT
    if prompt.follow_ups and answer.turns.count() < len(prompt.follow_ups):
        return State.DUE
    return State.MARKING if any(key.may_be_slow for key in prompt.answer_keys) else State.WHOLE


def _has_higher_limit(terms: Terms, reply: Reply) -> bool:
    """A model that turned out to reason is asked again, and does not lose for our guess at its limit."""
    with suppress(ModelUnavailable):
        model = choice_for(reply, terms.prompt_set.owner_id).facts
        return bool(reply.prompt) and reply.prompt["max_tokens"] < max_tokens_for(terms.prompt_set, model)
    return False


def attempt_of(answer: Answer) -> Attempt:
    prompt = answer.prompt
    return Attempt(
        answer.reply.text, prompt.answer_keys, [prompt.text, *prompt.follow_ups][-1], prompt.options
    )


def mark_waiting(set_id: str) -> bool:
    """A job, since a pattern or a schema may take seconds, and no lock may be held for so long."""
    terms, waiting = _waiting(set_id)
    keys: set[str] = set()
    batch = [answer for answer in waiting if len(keys := keys | {str(answer.prompt.keys)}) <= CHECKS_AT_ONCE]
    return _save(terms, batch, marks_of(list(map(attempt_of, batch))))


def give_up(set_id: str) -> bool:
    terms, waiting = _waiting(set_id)
    return _save(terms, waiting, [Mark(Verdict.UNCHECKED, reason="The check kept failing.")] * len(waiting))


def _waiting(set_id: str) -> tuple[Terms | None, list[Answer]]:
    if not (prompt_set := PromptSet.objects.filter(pk=set_id).first()):
        return None, []
    terms = Terms.of(prompt_set)
    waiting = Answer.objects.filter(entrant__in=terms.entrants, state=State.MARKING).order_by("prompt")
    return terms, list(waiting.select_related("reply", "prompt")[:MARKED_AT_ONCE])


def _save(terms: Terms | None, answers: list[Answer], marks: list[Mark]) -> bool:
    """Whether there may be more."""
    if not (terms and answers):
        return False
    with transaction.atomic():
        if not PromptSet.objects.select_for_update(no_key=True).filter(pk=terms.prompt_set.pk).first():
            return False
        terms.prompt_set.room.runs.lock_live()
        with counting(Terms.of(terms.prompt_set)) as counter:
            for answer, mark in zip(answers, marks, strict=True):
                marked = {
                    "state": State.WHOLE,
                    "mark": mark.verdict,
                    "taken": mark.taken,
                    "reason": mark.reason,
                }
                Answer.objects.filter(pk=answer.pk, state=State.MARKING).update(**marked)
            counter.recount({answer.prompt_id for answer in answers})
        if not counter.counts["marking"] and not terms.prompt_set.room.runs.live().exists():
            ratings.refit(terms.prompt_set.owner_id)
    return counter.counts["marking"] > 0
