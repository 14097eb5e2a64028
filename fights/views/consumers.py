from typing import Any
from uuid import UUID

from django.template.loader import render_to_string

from fights.display.page import page_context
from fights.models import Fight
from streams.live.consumers import RoomConsumer
from streams.live.renderings import Audience, Update
from streams.viewers import Viewer


class FightConsumer(RoomConsumer):
    def find_audience(self, object_id: UUID, user: Any) -> Audience | None:
        fight = Fight.objects.visible_to(user).filter(pk=object_id).first()
        return Audience(fight.pk, fight.room_id, Viewer.of(user, fight.owner_id)) if fight else None

    def render(self, audience: Audience, cursor: int) -> Update | None:
        fight = Fight.objects.select_related("run").filter(pk=audience.object_id).first()
        if fight is None or not (audience.viewer.is_owner or fight.is_public):
            return None
        context = page_context(fight, audience.viewer, from_round=cursor)
        html = render_to_string("fights/update.html", context)
        places = frozenset(reply.dom_id for each in context["rounds"] for reply in each.replies)
        return Update(html, context["latest_round"], fight.run.is_live, places)
