from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import HttpResponse
from ninja import Query, Router

from accounts.models import User
from api.access import ApiRequest
from api.answers import Export, answer, deleted, identity, in_room, page_of, paged, polled
from api.picking import pick
from api.schemas import sets as schemas
from api.schemas.base import Page, Paging
from arena.locks import delete_with_room
from arena.models import PromptSet
from arena.promptsets import actions, exports
from arena.promptsets.lines import Terms
from arena.promptsets.marks import counts_of, tally_of
from arena.promptsets.progress import progress_of
from arena.promptsets.reading.layouts import Layout
from arena.promptsets.reading.uploads import Upload
from arena.promptsets.specs import EntrySpec, JudgeSpec, PromptSetSpec, SettingsSpec
from arena.views.promptsets import owned_set
from common.refusals import Invalid

router = Router(tags=["Prompt sets"])

SAME_BUDGET = schemas.Budget()


@router.post("prompt-sets", response={201: schemas.PromptSet})
def create_set(request: ApiRequest, body: schemas.SetInput) -> HttpResponse:
    """Reads many prompts, and with `start` puts each to every model."""
    spec = _spec(request.user, body)
    with transaction.atomic():
        prompt_set = actions.create(request.user, spec)
        if body.start:
            actions.start(prompt_set)
    return answer(_export(request, prompt_set), 201)


@router.get("prompt-sets", response=Page[schemas.ListedSet])
def list_sets(request: ApiRequest, query: Query[Paging]) -> HttpResponse:
    """Your prompt sets, newest first."""

    def show(each: PromptSet) -> Export:
        facts = {"title": each.title, "prompts": each.size, "created_at": each.created_at}
        return identity(request, each) | facts

    return page_of(request, request.user.prompt_sets.all(), query, show)


@router.get("prompt-sets/{uuid:set_id}", response={200: schemas.PromptSet, 304: None})
def get_set(request: ApiRequest, set_id: UUID) -> HttpResponse:
    """The export, without its `lines`."""
    prompt_set = owned_set(request, set_id)
    return polled(request, prompt_set.room_id, lambda: _export(request, prompt_set))


@router.get("prompt-sets/{uuid:set_id}/lines", response=Page[schemas.Line])
def list_lines(request: ApiRequest, set_id: UUID, query: Query[Paging]) -> HttpResponse:
    """Each prompt with its answers. Those that you have yet to judge do not name their models."""
    prompt_set = owned_set(request, set_id)
    start, end = (min(each, prompt_set.size) for each in (query.offset, query.offset + query.limit))
    return paged(request, prompt_set.size, query, list(exports.lines(prompt_set, start=start, end=end)))


@router.delete("prompt-sets/{uuid:set_id}", response={204: None})
def delete_set(request: ApiRequest, set_id: UUID) -> HttpResponse:
    """Deletes a set. 409 while it is running."""
    delete_with_room(owned_set(request, set_id))
    return deleted()


@router.post("prompt-sets/{uuid:set_id}/start", response=schemas.PromptSet)
def start_set(request: ApiRequest, set_id: UUID, body: schemas.Budget = SAME_BUDGET) -> HttpResponse:
    """Starts a draft, or asks for the answers that a set still lacks."""
    actions.start(prompt_set := owned_set(request, set_id), body.budget_usd)
    return answer(_export(request, prompt_set))


@router.post("prompt-sets/{uuid:set_id}/stop", response=schemas.PromptSet)
def stop_set(request: ApiRequest, set_id: UUID) -> HttpResponse:
    """Stops the spending. The answers so far are kept, and `start` goes on from them."""
    actions.stop(prompt_set := owned_set(request, set_id))
    return answer(_export(request, prompt_set))


@router.post("prompt-sets/{uuid:set_id}/grade", response={202: schemas.PromptSet})
def grade_set(request: ApiRequest, set_id: UUID, body: schemas.GradeInput) -> HttpResponse:
    """Has a model judge the answers. Another judge or rubric replaces the earlier verdicts."""
    prompt_set = owned_set(request, set_id)
    actions.grade(prompt_set, _judge(request.user, body), body.budget_usd)
    return answer(_export(request, prompt_set), 202)


@router.post("prompt-sets/{uuid:set_id}/reveal", response=schemas.PromptSet)
def reveal_set(request: ApiRequest, set_id: UUID) -> HttpResponse:
    """Names the model of every answer. What you judge afterwards is no longer blind."""
    actions.reveal(prompt_set := owned_set(request, set_id))
    return answer(_export(request, prompt_set))


@router.post("prompt-sets/{uuid:set_id}/rerun", response={201: schemas.PromptSet})
def rerun_set(request: ApiRequest, set_id: UUID) -> HttpResponse:
    """Makes a draft of the same prompts and models, whose entries will say what has changed."""
    return answer(_export(request, actions.rerun(owned_set(request, set_id))), 201)


def _export(request: ApiRequest, prompt_set: PromptSet) -> Export:
    head = in_room(request, prompt_set, prompt_set.room_id)
    prompt_set = owned_set(request, prompt_set.pk)
    summary = exports.summary(prompt_set)
    # Slow checks go on after the last call.
    is_busy = head["busy"] or summary["status"] == "running"
    more = {"open_prompts": prompt_set.open_rows, "progress": _progress(prompt_set) if is_busy else []}
    return head | summary | more | {"busy": is_busy}


def _progress(prompt_set: PromptSet) -> list[Export]:
    terms = Terms.of(prompt_set)
    if not (run := prompt_set.last_run()):
        return []
    progress = progress_of(terms, counts_of(terms), tally_of(terms).at_start, run)
    return [
        {name: getattr(lane, name) for name in schemas.Lane.model_fields}
        for lane in ([progress.judge] if progress.judge else progress.lanes)
    ]


def _spec(user: User, body: schemas.SetInput) -> PromptSetSpec:
    if body.file and body.prompts.strip():
        raise Invalid("both", "Give prompts or a file, not both.", field="prompts")
    entries = [
        EntrySpec(pick(user, f"models.{index}.model", each.model), **each.model_dump(exclude={"model"}))
        for index, each in enumerate(body.models)
    ]
    layout = Layout(
        **_given(body, "roles", "template", "match", "numbering", "check", "check_text"),
        skips_unreadable=body.skip_unreadable,
        is_confirmed=body.confirmed,
    )
    return PromptSetSpec(
        prompts=Upload(body.file.name, body.file.data, user.pk) if body.file else body.prompts,
        models=entries,
        format=body.format,
        layout=layout,
        settings=SettingsSpec(**_given(body, "system_prompt", "max_tokens", "repeats", "margin")),
        judge=_judge(user, body) if body.judge_model or body.rubric else None,
        budget_usd=body.budget_usd,
        title=body.title,
    )


def _judge(user: User, body: schemas.GradeInput) -> JudgeSpec:
    rows = {} if body.judge_rows is None else {"rows": body.judge_rows}
    return JudgeSpec(pick(user, "judge_model", body.judge_model), body.rubric, **rows)


def _given(body: schemas.SetInput, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(body, name)) is not None}
