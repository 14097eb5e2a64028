from typing import Any
from uuid import UUID

from django.template.loader import render_to_string

from arena.chats.page import page_context
from arena.models import Chat
from streams.live.consumers import RoomConsumer
from streams.live.renderings import Audience, Update
from streams.viewers import OWNER


class ChatConsumer(RoomConsumer):
    def find_audience(self, object_id: UUID, user: Any) -> Audience | None:
        chat = user.chats.filter(pk=object_id).first() if user.is_authenticated else None
        return Audience(chat.pk, chat.room_id, OWNER) if chat else None

    def render(self, audience: Audience, cursor: int) -> Update | None:
        chat = Chat.objects.select_related("room", "owner").filter(pk=audience.object_id).first()
        if chat is None:
            return None
        context = page_context(chat, audience.viewer, from_exchange=cursor)
        html = render_to_string("arena/update.html", context)
        places = frozenset(reply.dom_id for reply in context["replies"])
        layout = "arena" if context["contenders"] else ""
        return Update(html, context["cursor"], context["is_live"], places, layout)
