"""A shared fight's socket."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from fights.models import Fight
from fights.public import reveals
from fights.views.consumers import update_of
from home.links.visits import Visit
from streams.live.consumers import RoomConsumer
from streams.live.renderings import Audience, Update


@dataclass(frozen=True)
class LinkAudience(Audience):
    address: str


class LinkConsumer(RoomConsumer):
    def __init__(self, find_visit: Callable[..., Visit | None]) -> None:
        super().__init__()
        self.find_visit = find_visit

    def find_audience(self, object_id: UUID, user: Any) -> Audience | None:
        visit = self._visit()
        return _audience_of(visit) if visit else None

    def render(self, audience: Audience, cursor: int) -> Update | None:
        visit = self._visit()
        if visit is None or _audience_of(visit) != audience:
            return None
        update = update_of(visit.link.subject, audience.viewer, cursor)
        return replace(update, html=visit.readdress(update.html))

    def _visit(self) -> Visit | None:
        visit = self.find_visit(self.scope["user"], **self.scope["url_route"]["kwargs"])
        return visit if visit and isinstance(visit.link.subject, Fight) else None


def _audience_of(visit: Visit) -> Audience:
    fight = visit.link.subject
    return LinkAudience(fight.pk, fight.room_id, reveals.link_visitor(fight), visit.address)
