"""The pages that show one prompt's answers: blind to judge them, and named afterwards."""

from string import ascii_uppercase
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from accounts.http import UserRequest
from arena.models import PromptSet
from arena.promptsets import actions
from arena.promptsets.exports import result_of
from arena.promptsets.lines import Line, lines_of
from arena.views.promptsets import owned_set


@require_safe
@login_required
def next_prompt(request: UserRequest, set_id: UUID) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    return _go_to(request, prompt_set, _next(lines_of(prompt_set), after=0))


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def judge(request: UserRequest, set_id: UUID, number: int) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    lines = lines_of(prompt_set)
    line, following = _numbered(lines, number), _next(lines, after=number)
    if request.method == "POST":
        actions.judge(line, request.POST.getlist("shown"), request.POST.get("best", ""))
        return _go_to(request, prompt_set, following)
    actions.require_judgeable(line)
    judgeable = [each for each in lines if each.can_be_judged]
    context = {
        "set": prompt_set,
        "line": line,
        "columns": list(zip(ascii_uppercase, line.whole, strict=False)),
        "viewer": line.viewer.blinded(),  # Even if it was judged before.
        "following": following,
        "previous": prompt_set.prompts.exclude(judged_at=None)
        .exclude(number=number)
        .order_by("judged_at")
        .last(),
        "judged": sum(not each.needs_judging for each in judgeable),
        "total": len(judgeable),
    }
    return render(request, "arena/promptsets/judge.html", context)


@require_safe
@login_required
def prompt(request: UserRequest, set_id: UUID, number: int) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    lines = lines_of(prompt_set)
    line = _numbered(lines, number)
    if line.viewer.is_blind and line.can_be_judged:
        return redirect("promptsets:judge", set_id, number)
    answers = [] if line.viewer.is_blind else sorted(line.answers, key=lambda answer: answer.entrant_id)
    context = {
        "set": prompt_set,
        "line": line,
        "columns": [(line.see(answer), result_of(line, answer), answer.fuller_try) for answer in answers],
        "size": len(lines),
    }
    return render(request, "arena/promptsets/prompt.html", context)


def _numbered(lines: list[Line], number: int) -> Line:
    if not 1 <= number <= len(lines):
        raise Http404
    return lines[number - 1]


def _next(lines: list[Line], after: int) -> Line | None:
    """Goes round to those that were skipped."""
    others = (line for line in lines[after:] + lines[:after] if line.prompt.number != after)
    return next((line for line in others if line.needs_judging), None)


def _go_to(request: UserRequest, prompt_set: PromptSet, line: Line | None) -> HttpResponse:
    if line:
        return redirect("promptsets:judge", prompt_set.pk, line.prompt.number)
    messages.success(request, "You have judged every prompt that has its answers.")
    return redirect(prompt_set)
