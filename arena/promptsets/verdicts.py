"""Stores the owner's verdict on the answers that they were shown."""

from collections.abc import Collection

from django.utils import timezone

from arena.models import Answer
from arena.promptsets.lines import Line
from common.refusals import Invalid

TIE, ALL_BAD = "tie", "all_bad"
# By whether an answer was preferred, and whether the baseline's was.
AGAINST_BASELINE = {
    (True, False): Answer.Result.WON,
    (False, True): Answer.Result.LOST,
    (True, True): Answer.Result.TIE,
    (False, False): "",  # A third was best, so these two are shown again.
}


def give(line: Line, shown_ids: Collection[str], best: str) -> None:
    """The caller holds the set's locks, and recounts the prompt."""
    shown = [answer for answer in line.whole if str(answer.pk) in shown_ids]
    is_sitting = shown in line.sittings or (line.is_compared and len(shown) > 1)
    allowed = [ALL_BAD, *[TIE] * line.is_compared, *(str(answer.pk) for answer in shown)]
    if not is_sitting or len(shown) < len(set(shown_ids)) or best not in allowed:
        raise Invalid(
            "unknown_choice", "Those are not this prompt's answers. Reload the page and judge it again."
        )
    _note_sight(line, shown)
    # Answers that are word for word the same cannot lose to each other.
    texts = {_text_of(answer) for answer in shown if best in (TIE, str(answer.pk))}
    _record(line, {answer: _text_of(answer) in texts for answer in shown})


def _text_of(answer: Answer) -> tuple[str, ...]:
    return (*answer.turns.values_list("reply__text", flat=True), answer.reply.text.strip())


def _note_sight(line: Line, shown: list[Answer]) -> None:
    prompt, prompt_set = line.prompt, line.terms.prompt_set
    latest = (
        prompt_set.prompts.filter(judged_at__isnull=False).order_by("judged_at").only("prompt_set").last()
    )
    # The last verdict can be changed, in case of a wrong key. Older ones have had their models shown.
    is_slip = prompt == latest and prompt.judged_blind
    prompt.judged_blind = not prompt_set.is_revealed and (
        is_slip or any(answer.reply.concealed for answer in shown)
    )
    prompt.judged_at = timezone.now()
    prompt.save(update_fields=["judged_blind", "judged_at"])


def _record(line: Line, verdict: dict[Answer, bool]) -> None:
    answers = line.prompt.answers
    if line.is_graded:
        [(answer, passes)] = verdict.items()
        answers.filter(pk=answer.pk).update(own_mark=passes)
    elif line.terms.judge and line.rival in verdict and len(line.terms.entrants) > 2:
        rivals = verdict.pop(line.rival)
        is_all_bad = not (rivals or any(verdict.values()))
        for answer, is_preferred in verdict.items():
            result = Answer.Result.ALL_BAD if is_all_bad else AGAINST_BASELINE[is_preferred, rivals]
            answers.filter(pk=answer.pk).update(against_baseline=result)
    else:
        answers.update(preferred=None, against_baseline="")
        for answer, is_preferred in verdict.items():
            answers.filter(pk=answer.pk).update(preferred=is_preferred)
