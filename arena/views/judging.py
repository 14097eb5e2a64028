"""The pages that show one prompt's answers, blind to judge them and named afterwards, and the judge's."""

from string import ascii_uppercase
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.http import UserRequest
from arena.models import Answer, PromptSet, SetPrompt
from arena.promptsets import actions, page, sittings
from arena.promptsets.forms import GradeForm
from arena.promptsets.lines import Line, Terms
from arena.promptsets.marks import counts_of
from arena.views.promptsets import owned_set
from common.http import render_form
from common.refusals import Conflict, Invalid
from providers.facts import to_usd
from streams.engine.prompt_store import load_prompt
from streams.models import Reply
from vault.typed import keeps_typing, typed_before_unlock

MARKS = {"right": True, "wrong": False, "": None}


@require_safe
@login_required
def next_prompt(request: UserRequest, set_id: UUID) -> HttpResponse:
    terms = Terms.of(owned_set(request, set_id))
    counts_of(terms)
    return _go_to(request, terms.prompt_set, sittings.next_prompt(terms))


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def judge(request: UserRequest, set_id: UUID, number: int) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    terms = Terms.of(prompt_set)
    line, counts = _numbered(terms, number), counts_of(terms)
    if request.method == "POST":
        actions.judge(prompt_set, number, request.POST.getlist("shown"), request.POST.get("best", ""))
        if terms.judge and counts.of("to_sample") and not counts_of(terms).of("to_sample"):
            messages.success(request, "That is enough. The report now compares the judge with you.")
            return redirect(prompt_set)
        return _go_to(request, prompt_set, sittings.next_prompt(terms, after=line.prompt))
    actions.require_judgeable(line, prompt_set)
    shown = sittings.to_show(line, request.GET.get("again", ""))
    judged = counts.of("owners_verdicts")
    context = {
        "set": prompt_set,
        "line": line,
        # Blind even if it was judged before.
        "columns": list(zip(ascii_uppercase, page.cards(line, shown, blind=True), strict=False)),
        "is_the_rest": shown not in line.sittings,
        "rubric": "\n".join(filter(None, [terms.judge.rubric if terms.judge else "", line.prompt.rubric])),
        # Skipping would make the sample the easy prompts, and not random ones.
        "following": None if terms.judge else sittings.next_prompt(terms, after=line.prompt, skipping=True),
        "previous": sittings.last_judged(line, shown),
        "judged": judged,
        "total": judged + ((terms.judge and counts.of("to_sample")) or counts.of("to_judge")),
    }
    return render(request, "arena/promptsets/judge.html", context)


@require_safe
@login_required
def prompt(request: UserRequest, set_id: UUID, number: int) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    line = _numbered(Terms.of(prompt_set), number)
    can_be_judged = actions.can_be_judged(line)
    if line.is_hidden and can_be_judged:
        return redirect("promptsets:judge", set_id, number)
    answers = [] if line.is_hidden else sorted(line.answers, key=lambda each: (each.entrant_id, each.repeat))
    context = {
        "set": prompt_set,
        "line": line,
        "cards": page.cards(line, answers),
        "can_be_judged": can_be_judged,
    }
    return render(request, "arena/promptsets/prompt.html", context)


@require_POST
@login_required
def overrule(request: UserRequest, set_id: UUID) -> HttpResponse:
    prompt_set, mark = owned_set(request, set_id), request.POST.get("mark", "")
    try:
        answer_id, is_right = forms.UUIDField().clean(request.POST.get("answer")), MARKS[mark]
    except (forms.ValidationError, KeyError):
        raise Invalid("unknown_choice", "Name an answer, and mark it as right or wrong.") from None
    answer = get_object_or_404(
        Answer.objects.select_related("prompt"), pk=answer_id, entrant__prompt_set=prompt_set
    )
    actions.overrule(prompt_set, answer.pk, is_right)
    return redirect(answer.prompt)


@require_safe
@login_required
def sent(request: UserRequest, set_id: UUID, reply_id: UUID) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    reply = get_object_or_404(Reply, run__room=prompt_set.room_id, pk=reply_id)
    if reply.concealed or SetPrompt.objects.filter(answers__grades__reply=reply, is_hidden=True).exists():
        raise Conflict("still_blind", "This could give a model or a verdict away. Judge its prompt first.")
    return render(
        request, "arena/promptsets/sent.html", {"set": prompt_set, "reply": reply, "sent": load_prompt(reply)}
    )


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@keeps_typing
def grade(request: UserRequest, set_id: UUID) -> HttpResponse:
    """With `preview`, it only shows what the judge would cost."""
    prompt_set = owned_set(request, set_id)
    known = Terms.of(prompt_set).judge
    initial = {"judge_model": known.model, "rubric": known.rubric, "judge_rows": known.rows} if known else {}
    initial["budget_usd"] = f"{to_usd(prompt_set.budget_nanos):f}"
    data = request.POST if request.method == "POST" else typed_before_unlock(request) or None
    form, expected = GradeForm(data, user=request.user, initial=initial), None
    if form.is_valid():
        with form.showing_faults():
            budget = form.cleaned_data["budget_usd"]
            if request.method == "POST" and "preview" not in request.POST:
                actions.grade(prompt_set, form.judge(), budget)
                return redirect(prompt_set)
            expected = actions.judge_estimate(prompt_set, form.judge(), budget)
    context = {"set": prompt_set, "judge": known, "form": form, "estimate": expected}
    return (render if expected else render_form)(request, "arena/promptsets/grade.html", context)


@require_POST
@login_required
def dismiss_judge(request: UserRequest, set_id: UUID) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    actions.dismiss_judge(prompt_set)
    return redirect(prompt_set)


def _numbered(terms: Terms, number: int) -> Line:
    if line := actions.line_numbered(terms, number):
        return line
    raise Http404


def _go_to(request: UserRequest, prompt_set: PromptSet, number: int | None) -> HttpResponse:
    if number:
        return redirect("promptsets:judge", prompt_set.pk, number)
    messages.success(request, "You have judged every prompt that has its answers.")
    return redirect(prompt_set)
