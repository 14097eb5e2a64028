"""Everything is looked up through its owner, so that a stranger gets a 404."""

from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from accounts.http import UserRequest
from arena.chats.page import with_columns
from arena.models import Chat, Column, Comparison
from common.refusals import Invalid


def owned_chat(request: UserRequest, chat_id: UUID) -> Chat:
    return get_object_or_404(request.user.chats.select_related("room"), pk=chat_id)


def owned_comparisons(request: UserRequest) -> QuerySet[Comparison]:
    return with_columns(Comparison.objects.filter(chat__owner=request.user))


def posted_column(request: UserRequest, chat: Chat) -> Column:
    try:
        column_id = UUID(request.POST.get("column", ""))
    except ValueError:
        raise Invalid("unknown_choice", "Name a column by its id.") from None
    return get_object_or_404(Column, comparison__chat=chat, pk=column_id)
