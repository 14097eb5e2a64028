"""What a set's page shows."""

from typing import Any

from django.db.models import Count, Q

from arena.models import PromptSet
from arena.promptsets.estimate import estimate
from arena.promptsets.forms import AddModelForm, StartForm
from arena.promptsets.lines import lines_of
from arena.promptsets.report import Report
from arena.promptsets.specs import MAX_MODELS, MIN_MODELS
from providers.facts import to_usd
from streams.models import Reply
from streams.reasons import Fault


def progress(prompt_set: PromptSet) -> dict[str, Any]:
    """Counts only, since a running set's page asks every second."""
    run, size = prompt_set.last_run(), prompt_set.prompts.count()
    empty = Q(answers__reply__error_kind=Fault.EMPTY)
    entrants = prompt_set.entrants.order_by("pk").annotate(
        done=Count("answers", filter=Q(answers__reply__status=Reply.Status.DONE) | empty),
        failed=Count("answers", filter=Q(answers__reply__status=Reply.Status.FAILED) & ~empty),
    )
    return {
        "set": prompt_set,
        "run": run,
        "is_running": bool(run and run.is_live),
        "size": size,
        "entrants": entrants,
        "done": sum(entrant.done for entrant in entrants),
        "total": size * len(entrants),
        "spent": prompt_set.spent_nanos(),
    }


def results(prompt_set: PromptSet) -> dict[str, Any]:
    lines = lines_of(prompt_set, with_requests=True)
    return progress(prompt_set) | {
        "lines": lines,
        "report": Report(prompt_set.entrants.all(), lines),
        "to_judge": sum(line.needs_judging for line in lines),
        "checked": sum(bool(line.prompt.expected) for line in lines),
        "has_hidden": any(line.viewer.is_blind for line in lines),
    }


def whole(prompt_set: PromptSet) -> dict[str, Any]:
    context = results(prompt_set)
    return context | {
        "estimate": None if context["is_running"] else estimate(prompt_set, prompt_set.budget_nanos),
        "start_form": StartForm(initial={"budget_usd": f"{to_usd(prompt_set.budget_nanos):f}"}),
        "add_form": AddModelForm(user=prompt_set.owner),
        "can_add": len(context["entrants"]) < MAX_MODELS,
        "can_remove": len(context["entrants"]) > MIN_MODELS,
    }
