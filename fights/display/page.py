"""What the fight page shows. The view and the socket both render from this."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from fights.debate import controls
from fights.debate.estimate import estimate
from fights.debate.failures import failures_of
from fights.debate.forms import QuestionForm
from fights.display import charts
from fights.display.exhibits import receivers_of
from fights.display.history import History
from fights.display.rematches import pair_of
from fights.display.taking_part import taking_part
from fights.exhibits import pasted
from fights.models import Fight, Fighter, MemoWriter
from fights.setup import proposals
from providers.catalogue.identity import is_same_model
from providers.vendors import BUILTIN
from streams.models import Run
from streams.viewers import Viewer
from vault import unlock_lease

INDEXED_FROM_ROUNDS = 7
TURNS_A_PAGE = 240
SHOWN_OF_A_QUESTION, SHOWN_OF_A_SIDE, SIDES_SHOWN_WHOLE = 240, 110, 2  # In fights/poster.html.


def page_context(
    fight: Fight, viewer: Viewer, *, from_round: int = 0, page_of_round: int | None = None
) -> dict[str, Any]:
    """With `page_of_round`, a long fight shows only the rounds near that one, and its latest."""
    history = History(fight, viewer)
    run, mode, fighters, latest_round = fight.run, fight.rules, history.fighters, history.latest_round
    total_rounds = mode.total_rounds(history.progress)
    numbers = history.numbers_from(from_round)
    page_size = TURNS_A_PAGE * mode.lap(len(fighters)) // len(fighters)
    page = None if page_of_round is None else max(min(page_of_round, latest_round) - 1, 0) // page_size
    shown = [each for each in numbers if page in (None, (each - 1) // page_size) or each >= latest_round - 1]
    context = {
        "fight": fight,
        "run": run,
        "mode": mode,
        "viewer": viewer,
        "fighters": fighters,
        "history": history,
        "latest_round": latest_round,
        "total_rounds": total_rounds,
        "can_ask": viewer.is_owner
        and run.status not in controls.UNQUESTIONABLE
        and latest_round < total_rounds,
        "has_more_to_tell": _has_more_to_tell(history),
        "has_index": total_rounds >= INDEXED_FROM_ROUNDS,
        "rounds": history.some_rounds(numbers, shown),
        "rounds_a_page": page_size,
        "pair": None if run.is_live else pair_of(fight, viewer),
    }
    if history.stages:
        context["bracket"] = charts.bracket_chart(history.stages, fighters)
    elif history.is_judged:
        context["score_chart"] = charts.score_chart(fight, fighters)
    if history.is_judged:
        judge = fight.referee.model_id
        context["also_fighting"] = [each for each in fighters if is_same_model(each.model_id, judge)]
    return context | (_owner_context(fight, fighters) if viewer.is_owner else {})


def _has_more_to_tell(history: History) -> bool:
    """Than the head of the page has room for."""
    return (
        len(history.fight.topic) > SHOWN_OF_A_QUESTION
        or len(history.fighters) > SIDES_SHOWN_WHOLE
        or any(each.persona for each in history.lineup)
        or any(len(each.side) > SHOWN_OF_A_SIDE for each in history.lineup)
    )


def _owner_context(fight: Fight, fighters: list[Fighter]) -> dict[str, Any]:
    status = fight.run.status
    context: dict[str, Any] = {
        "question_form": QuestionForm(),
        "can_have_more": controls.can_have_more_rounds(fight),
        "has_one_model": len({each.model for each in fighters}) == 1,
        **taking_part(fight, fighters),
    }
    if status == Run.Status.PAUSED:
        context["failures"] = failures_of(fight)
    elif status == Run.Status.DRAFT:
        context["sides"] = proposals.standing(fight)
        context["estimate"] = expected = estimate(fight, fight.max_rounds)
        context["receivers"] = receivers_of(fight)
        context["has_builtin_memo"] = MemoWriter.objects.filter(fight=fight, vendor=BUILTIN).exists()
        context["has_pasted"] = pasted.is_a_document(fight.topic)
        context["turns"] = list(
            zip(fighters, fight.rules.turn_counts(len(fighters), fight.max_rounds), strict=True)
        )
        vault = unlock_lease.vault_of(fight.owner_id)
        if (
            vault
            and vault.locks_at
            and any(choice.connection.needs_vault for choice in expected.choices.values())
        ):
            time_left = vault.locks_at - timezone.now()
            context["vault_locks_at"] = (
                vault.locks_at if timedelta(0) < time_left < timedelta(hours=1) else None
            )
    return context
