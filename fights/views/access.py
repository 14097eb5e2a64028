"""Finding the fight that a request names. One that its user may not have is a 404.

A view that uses `visible_fight` and `viewer_of` also works below a private link: see `home.links.pages`.
"""

from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from fights.display.memo.sheet import sheet_of
from fights.models import Fight
from fights.public import reveals
from streams.models import Run, ShareLink
from streams.viewers import Viewer


def owned_fight(request: HttpRequest, fight_id: UUID) -> Fight:
    return get_object_or_404(Fight.objects.owned_by(request.user).select_related("run", "room"), pk=fight_id)


def visible_fight(request: HttpRequest, fight_id: UUID) -> Fight:
    link = _link_of(request)
    fights = Fight.objects.filter(room=link.room_id) if link else Fight.objects.visible_to(request.user)
    return get_object_or_404(fights.select_related("run"), pk=fight_id)


def viewer_of(request: HttpRequest, fight: Fight) -> Viewer:
    if _link_of(request):
        return reveals.link_visitor(fight)
    return reveals.viewer_of(fight, request.user, request.session)


def opening_page(request: HttpRequest, fight: Fight) -> str:
    """What a link opens on, as an address below the fight's."""
    return (
        "memo/"
        if fight.run.status == Run.Status.FINISHED and sheet_of(fight, viewer_of(request, fight))
        else ""
    )


def _link_of(request: HttpRequest) -> ShareLink | None:
    return getattr(request, "link", None)
