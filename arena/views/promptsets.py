from decimal import Decimal
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from accounts.http import UserRequest
from arena.locks import delete_with_room
from arena.models import PromptSet
from arena.promptsets import actions, exports, page
from arena.promptsets.chain import PAUSED
from arena.promptsets.estimate import estimate
from arena.promptsets.forms import AddModelForm, ColumnsForm, PromptSetForm, SettingsForm, StartForm
from arena.promptsets.lines import Terms
from arena.promptsets.marks import counts_of
from common.bodies import takes_uploads
from common.downloads import CSV, pieces_response
from common.http import posted, render_form
from notes.store import create_note
from providers.catalogue.suggestions import suggested_pair
from providers.facts import to_nanos
from streams.limits import MAX_BUDGET_USD
from streams.models import Run
from streams.reasons import Reason

SETS_A_PAGE = 30


def owned_set(request: UserRequest, set_id: UUID) -> PromptSet:
    return get_object_or_404(request.user.prompt_sets.select_related("room"), pk=set_id)


@require_safe
@login_required
def index(request: UserRequest) -> HttpResponse:
    runs = Run.objects.filter(room=OuterRef("room"))
    sets = request.user.prompt_sets.annotate(
        is_running=Exists(runs.live()), may_be_paused=Exists(runs.exclude(reason=Reason.DONE))
    )
    pages = Paginator(sets.order_by("-created_at").prefetch_related("entrants"), SETS_A_PAGE)
    listed = pages.get_page(request.GET.get("page"))
    paused = [each for each in listed if each.may_be_paused and page.progress(each)["status"] == PAUSED]
    return render(request, "arena/promptsets/index.html", {"page": listed, "paused": paused})


@takes_uploads
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def new(request: UserRequest) -> HttpResponse:
    models = list(dict.fromkeys(suggested_pair(request.user))) if request.method != "POST" else []
    form = PromptSetForm(posted(request), request.FILES or None, user=request.user, models=models)
    if form.is_valid():
        with form.showing_faults():
            return redirect(actions.create(request.user, form.spec()))
    form.keep_file()
    return render_form(request, "arena/promptsets/new.html", {"form": form})


@require_safe
@login_required
def detail(request: UserRequest, set_id: UUID) -> HttpResponse:
    return _show(request, owned_set(request, set_id))


@require_safe
@login_required
def progress(request: UserRequest, set_id: UUID) -> HttpResponse:
    context = page.progress(owned_set(request, set_id))
    if not context["is_running"]:
        return HttpResponseClientRefresh()
    return render(request, "arena/promptsets/detail.html#progress", context)


@require_safe
@login_required
def cost(request: UserRequest, set_id: UUID) -> HttpResponse:
    """The estimate under the budget that is being typed."""
    prompt_set, form = owned_set(request, set_id), StartForm(request.GET)
    typed = form.cleaned_data["budget_usd"] if form.is_valid() else None
    budget = (
        prompt_set.budget_nanos if typed is None else to_nanos(min(max(typed, Decimal(0)), MAX_BUDGET_USD))
    )
    terms = Terms.of(prompt_set)
    expected = estimate(terms, counts_of(terms), budget)
    return render(request, "arena/promptsets/parts.html#cost", {"estimate": expected})


@require_POST
@login_required
def start(request: UserRequest, set_id: UUID, trial: bool = False) -> HttpResponse:
    prompt_set, form = owned_set(request, set_id), StartForm(request.POST)
    if form.is_valid():
        with form.showing_faults():
            actions.start(prompt_set, form.cleaned_data["budget_usd"], trial=trial)
            return redirect(prompt_set)
    return _show(request, prompt_set, start_form=form)


@require_POST
@login_required
def columns(request: UserRequest, set_id: UUID) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    actions.require_columns(prompt_set)
    form = ColumnsForm(request.POST, prompt_set)
    if form.is_valid():
        with form.showing_faults():
            actions.lay_out(prompt_set, form.spec())
            return redirect(prompt_set)
    return _show(request, owned_set(request, set_id), columns_form=form)


@require_POST
@login_required
def change_settings(request: UserRequest, set_id: UUID) -> HttpResponse:
    prompt_set, form = owned_set(request, set_id), SettingsForm(request.POST)
    if form.is_valid():
        with form.showing_faults():
            actions.change_settings(prompt_set, form.settings())
            return redirect(prompt_set)
    return _show(request, prompt_set, settings_form=form)


@require_POST
@login_required
def rerun(request: UserRequest, set_id: UUID) -> HttpResponse:
    return redirect(actions.rerun(owned_set(request, set_id)))


@require_POST
@login_required
def stop(request: UserRequest, set_id: UUID) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    actions.stop(prompt_set)
    return redirect(prompt_set)


@require_POST
@login_required
def add_model(request: UserRequest, set_id: UUID) -> HttpResponse:
    prompt_set, form = (
        owned_set(request, set_id),
        AddModelForm(request.POST, user=request.user, auto_id="add_%s"),
    )
    if form.is_valid():
        with form.showing_faults():
            actions.add_model(prompt_set, form.spec())
            return redirect(prompt_set)
    return _show(request, prompt_set, add_form=form)


@require_POST
@login_required
def remove_model(request: UserRequest, set_id: UUID, entrant_id: int) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    actions.remove_model(prompt_set, get_object_or_404(prompt_set.entrants, pk=entrant_id))
    return redirect(prompt_set)


@require_POST
@login_required
def reveal(request: UserRequest, set_id: UUID) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    actions.reveal(prompt_set)
    return redirect(prompt_set)


@require_POST
@login_required
def rank(request: UserRequest, set_id: UUID, is_ranked: bool) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    actions.rank(prompt_set, is_ranked=is_ranked)
    return redirect(prompt_set)


@require_POST
@login_required
def save_as_note(request: UserRequest, set_id: UUID) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    text = render_to_string("arena/promptsets/note.md", page.for_note(prompt_set))
    return redirect(create_note(request.user, f"Prompt set: {prompt_set}", text, is_result=True))


@require_safe
@login_required
def export_json(request: UserRequest, set_id: UUID) -> HttpResponseBase:
    pieces = exports.json_pieces(owned_set(request, set_id), with_lines=request.GET.get("lines") != "off")
    return pieces_response(pieces, "application/json")


@require_safe
@login_required
def export_csv(request: UserRequest, set_id: UUID) -> HttpResponseBase:
    prompt_set = owned_set(request, set_id)
    name = f"{slugify(prompt_set.title, allow_unicode=True) or 'prompt-set'}.csv"
    return pieces_response(exports.csv_pieces(prompt_set), CSV, name)


@require_POST
@login_required
def delete(request: UserRequest, set_id: UUID) -> HttpResponse:
    prompt_set = owned_set(request, set_id)
    delete_with_room(prompt_set)
    messages.success(request, f"Deleted “{prompt_set}”.")
    return redirect("promptsets:index")


def _show(request: UserRequest, prompt_set: PromptSet, **refused_form: object) -> HttpResponse:
    return render_form(
        request, "arena/promptsets/detail.html", page.whole(prompt_set, request.GET) | refused_form
    )
