"""A refused message is rolled back, where a page would leave it waiting in the composer."""

from functools import partial
from uuid import UUID

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Query, Router

from accounts.models import User
from api.access import ApiRequest
from api.answers import Export, answer, deleted, identity, in_room, page_of, polled
from api.picking import pick
from api.schemas import chats as schemas
from api.schemas.base import Page, Paging, Search
from arena.chats import conversation
from arena.chats.exports import chat_export, column_export
from arena.chats.images import read_images
from arena.chats.merge_offer import checked_offer
from arena.chats.search import chats_matching
from arena.chats.specs import MessageSpec, SettingsSpec
from arena.comparisons import comparing, merging
from arena.comparisons.checking import check_and_show
from arena.comparisons.specs import ArenaSpec, CheckSpec, ColumnSpec
from arena.models import Chat, Column, Comparison
from arena.views.lookups import owned_chat, owned_comparisons
from providers.catalogue.choices import Choice
from streams import commands
from streams.figures import exact_dollars
from streams.models import Reply
from streams.viewers import OWNER

router = Router(tags=["Chats and comparisons"])


@router.post("comparisons", response={201: schemas.Comparison})
def compare(request: ApiRequest, body: schemas.ComparisonInput) -> HttpResponse:
    """Sends one prompt to several models, in a new chat. You can have one comparison streaming at a time."""
    user = request.user
    columns = [
        ColumnSpec(
            pick(user, f"columns.{index}.model", each.model),
            **each.model_dump(by_alias=True, exclude={"model"}),
        )
        for index, each in enumerate(body.columns)
    ]
    arena, message = ArenaSpec(columns, blind=body.blind, threads=body.threads), _message(user, body)
    with transaction.atomic():
        chat = conversation.start_arena(user, arena, _settings(body))
        conversation.send(chat, message)
    return answer(_comparison(request, chat.comparisons.get()), 201)


@router.get("comparisons", response=Page[schemas.ListedComparison])
def list_comparisons(request: ApiRequest, query: Query[Paging]) -> HttpResponse:
    """Your comparisons, newest first."""
    comparisons = _comparisons(request).select_related("question").order_by("-created_at", "pk")
    return page_of(request, comparisons, query, partial(_listed_comparison, request))


@router.get("comparisons/{uuid:comparison_id}", response={200: schemas.Comparison, 304: None})
def get_comparison(request: ApiRequest, comparison_id: UUID) -> HttpResponse:
    """Its latest prompt and answers. A blind column's model, cost and counts are null."""
    comparison = get_object_or_404(_comparisons(request), pk=comparison_id)
    return polled(request, comparison.chat.room_id, lambda: _comparison(request, comparison))


@router.post("comparisons/{uuid:comparison_id}/judge", response=schemas.Comparison)
def judge_comparison(request: ApiRequest, comparison_id: UUID, body: schemas.Judging) -> HttpResponse:
    """Calls it a tie or all bad, which also names a blind comparison's models."""
    comparison = get_object_or_404(_comparisons(request), pk=comparison_id)
    comparing.judge(comparison, body.verdict)
    return answer(_comparison(request, comparison))


@router.post("chats", response={201: schemas.Chat})
def create_chat(request: ApiRequest, body: schemas.ChatInput) -> HttpResponse:
    """Sends a first prompt to one model."""
    settings, message = _settings(body, pick(request.user, "model", body.model)), _message(request.user, body)
    with transaction.atomic():
        chat = conversation.start_chat(request.user, settings, message)
    return answer(_chat(request, chat), 201)


@router.get("chats", response=Page[schemas.ListedChat])
def list_chats(request: ApiRequest, query: Query[Search]) -> HttpResponse:
    """Your chats, latest first."""

    def show(chat: Chat) -> Export:
        return identity(request, chat) | {"title": chat.title, "updated_at": chat.updated_at}

    return page_of(request, chats_matching(request.user, query.q), query, show)


@router.get("chats/{uuid:chat_id}", response={200: schemas.Chat, 304: None})
def get_chat(request: ApiRequest, chat_id: UUID) -> HttpResponse:
    """The export: the conversation, and the open comparison."""
    chat = owned_chat(request, chat_id)
    return polled(request, chat.room_id, lambda: _chat(request, chat))


@router.delete("chats/{uuid:chat_id}", response={204: None})
def delete_chat(request: ApiRequest, chat_id: UUID) -> HttpResponse:
    """Deletes a chat with its comparisons. 409 while a model is answering."""
    conversation.delete_chat(owned_chat(request, chat_id))
    return deleted()


@router.post("chats/{uuid:chat_id}/send", response={202: schemas.Chat})
def send(request: ApiRequest, chat_id: UUID, body: schemas.Message) -> HttpResponse:
    """Sends another prompt: to the chat's model or, in the arena, to every column."""
    chat = owned_chat(request, chat_id)
    message = _message(request.user, body)
    conversation.send(chat, message, from_composer=False)
    return answer(_chat(request, chat), 202)


@router.post("chats/{uuid:chat_id}/stop", response=schemas.Chat)
def stop_chat(request: ApiRequest, chat_id: UUID) -> HttpResponse:
    """Stops every answer. What was written is kept."""
    chat = owned_chat(request, chat_id)
    commands.stop_all(chat.room)
    return answer(_chat(request, chat))


@router.post("chats/{uuid:chat_id}/retry", response={202: schemas.Chat})
def retry_column(request: ApiRequest, chat_id: UUID, body: schemas.OneColumn) -> HttpResponse:
    """Asks one column again."""
    chat = owned_chat(request, chat_id)
    comparing.retry(chat, _column(chat, body))
    return answer(_chat(request, chat), 202)


@router.post("chats/{uuid:chat_id}/merge", response={202: schemas.Chat})
def merge_columns(request: ApiRequest, chat_id: UUID, body: schemas.Merging) -> HttpResponse:
    """Has a model read the columns and write the best answer, which becomes one more column."""
    chat = owned_chat(request, chat_id)
    offer = checked_offer(chat, pick(request.user, "model", body.model), body.column)
    merging.merge(chat, offer.model, body.column)
    return answer(_chat(request, chat), 202)


@router.post("chats/{uuid:chat_id}/promote", response=schemas.Chat)
def promote_column(request: ApiRequest, chat_id: UUID, body: schemas.OneColumn) -> HttpResponse:
    """Picks a column as the winner. The chat goes on with its model."""
    chat = owned_chat(request, chat_id)
    comparing.promote(chat, _column(chat, body))
    return answer(_chat(request, chat))


def _settings(body: schemas.Opening, model: Choice | None = None) -> SettingsSpec:
    return SettingsSpec(
        title=body.title,
        model=model,
        system_prompt=body.system_prompt,
        temperature=body.temperature,
        effort=body.effort,
        max_tokens=body.max_tokens,
        use_notes=body.use_notes,
        is_remembered=False,
    )


def _message(user: User, body: schemas.Message) -> MessageSpec:
    images = read_images([SimpleUploadedFile(each.name, each.data) for each in body.images], user.pk)
    return MessageSpec(
        body.prompt,
        images,
        stored=body.files,
        notes=body.notes,
        samples=body.samples,
        check=CheckSpec(body.check, body.check_text),
        budget_usd=body.budget_usd,
    )


def _column(chat: Chat, body: schemas.OneColumn) -> Column:
    return get_object_or_404(Column, comparison__chat=chat, pk=body.column)


def _chat(request: ApiRequest, chat: Chat) -> Export:
    head = in_room(request, chat, chat.room_id)
    chat = owned_chat(request, chat.pk)
    spent = chat.room.runs.aggregate(nanos=Sum("spent_nanos", default=0))["nanos"]
    # A sum that grew as one column ended would tell what that column cost.
    is_blind = Reply.objects.filter(run__room=chat.room_id, concealed=True).exists()
    return head | chat_export(chat, OWNER) | {"cost_usd": None if is_blind else exact_dollars(spent)}


def _comparisons(request: ApiRequest) -> QuerySet[Comparison]:
    return Comparison.objects.filter(chat__owner=request.user)


def _listed_comparison(request: ApiRequest, comparison: Comparison) -> Export:
    return identity(request, comparison) | {
        "chat_id": comparison.chat_id,
        "prompt": comparison.question.text,
        "verdict": comparison.verdict or None,
        "created_at": comparison.created_at,
    }


def _comparison(request: ApiRequest, comparison: Comparison) -> Export:
    head = in_room(request, comparison, comparison.chat.room_id)
    comparison = get_object_or_404(owned_comparisons(request), pk=comparison.pk)
    board = check_and_show(comparison, OWNER)
    columns = [column_export(entry, board.viewer) for entry in board.turns[-1].entries]
    return (
        head | _listed_comparison(request, comparison) | {"winner": comparison.winner_id, "columns": columns}
    )
