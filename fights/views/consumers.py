from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.template.loader import render_to_string

from fights.display.page import page_context
from fights.models import Fight
from fights.public import reveals
from streams.live.consumers import RoomConsumer
from streams.live.renderings import Audience, Update
from streams.viewers import Viewer


@dataclass(frozen=True)
class FightAudience(Audience):
    was_blind: bool  # The fight, when the socket opened. If that changes, so may a reader's rights.


class FightConsumer(RoomConsumer):
    def find_audience(self, object_id: UUID, user: Any) -> Audience | None:
        fight = Fight.objects.visible_to(user).filter(pk=object_id).first()
        if fight is None:
            return None
        viewer = reveals.viewer_of(fight, user, self.scope["session"])
        return FightAudience(fight.pk, fight.room_id, viewer, fight.blind and not viewer.is_owner)

    def render(self, audience: Audience, cursor: int) -> Update | None:
        fight = Fight.objects.select_related("run").filter(pk=audience.object_id).first()
        if fight is None or not (audience.viewer.is_owner or _is_as_published(fight, audience)):
            return None
        return update_of(fight, audience.viewer, cursor)


def update_of(fight: Fight, viewer: Viewer, cursor: int) -> Update:
    context = page_context(fight, viewer, from_round=cursor)
    html = render_to_string("fights/update.html", context)
    places = frozenset(reply.dom_id for each in context["rounds"] for reply in each.replies)
    is_text_only = context["history"].viewer.hides_reasoning
    return Update(html, context["latest_round"], fight.run.is_live, places, is_text_only=is_text_only)


def _is_as_published(fight: Fight, audience: Audience) -> bool:
    return fight.is_public and isinstance(audience, FightAudience) and audience.was_blind == fight.blind
